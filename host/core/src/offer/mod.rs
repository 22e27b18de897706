//! Which tools' schemas a request has. The rest are found with `tool_search`, and any tool can be
//! called by name.

mod search;
mod topics;

use std::{collections::HashMap, sync::Arc};

use agent_protocol::Message;
use serde_json::json;

use self::topics::{Catalogue, encoded_size};
pub use self::{
    search::{TOOL_SEARCH, tool_search},
    topics::Topic,
};
use crate::{Call, History, Offered, Setup, Tier, Tool, ToolSpec, conversation::BYTES_PER_TOKEN};

/// The owner, in the session's data, of the names of the tools that each call found.
const FOUND: &str = "found tools";
/// What a protocol puts around each schema.
const FRAME_BYTES: usize = 32;

/// The tools that every request has. They depend on the setup alone, so they stay in the
/// provider's cache.
pub(crate) struct Offer {
    pub(crate) tools: Vec<Arc<ToolSpec>>,
    bytes: usize,
}

impl Offer {
    pub(crate) fn new(setup: &Setup) -> Self {
        let Division {
            listed,
            left_out,
            mut room,
        } = divide(setup);
        let (mut is_abridged, mut bytes) = (false, 0);
        let mut tools = Vec::from_iter(listed.into_iter().map(|offered| {
            let tool = offered.tool();
            bytes += offered.size();
            let mut spec = tool.spec().clone();
            if !tool.topics().is_empty() {
                let catalogue = Catalogue::new(tool.topics(), room);
                let size = encoded_size(&catalogue.text);
                room = room.saturating_sub(size);
                bytes += size;
                is_abridged |= catalogue.is_abridged;
                spec.description += &catalogue.text;
            }
            Arc::new(spec)
        }));
        if let Some(search) = setup.tool(TOOL_SEARCH)
            && (is_abridged || !left_out.is_empty())
        {
            let search = search::advertise(search.tool().spec(), &left_out, setup.tier());
            bytes += size(&search);
            tools.push(Arc::new(search));
        }
        Self { tools, bytes }
    }

    /// With those that searches have added.
    pub(crate) fn tokens(&self, found: &[Find<'_>]) -> u64 {
        let found: usize = found.iter().map(|(_, spec)| size(spec)).sum();
        (self.bytes + found) as u64 / BYTES_PER_TOKEN
    }
}

/// A tool, after the id of the call that found it.
pub(crate) type Find<'a> = (String, &'a ToolSpec);

impl Call {
    /// Puts these tools' schemas in the next requests, if they were left out. The best comes first.
    pub fn offer_tools(&self, names: &[String]) {
        if !names.is_empty() {
            let mut history = self.session.history();
            history.set_data(FOUND, &self.id, json!(names));
        }
    }
}

struct Division<'a> {
    listed: Vec<&'a Offered>,
    left_out: Vec<&'a ToolSpec>,
    /// The bytes that are left for the listed tools' topics.
    room: usize,
}

/// Earlier tools get the room first.
fn divide(setup: &Setup) -> Division<'_> {
    let tools = setup.tools.iter().map(|offered| &**offered);
    let tools = Vec::from_iter(tools.filter(|it| it.tool().spec().name != TOOL_SEARCH));
    // Nothing is hidden that could not be found.
    if setup.tool(TOOL_SEARCH).is_none() {
        return Division {
            listed: tools,
            left_out: Vec::new(),
            room: usize::MAX,
        };
    }
    let (limits, is_small) = (setup.limits(), setup.tier() == Tier::Small);
    let topics = tools.iter().flat_map(|offered| offered.tool().topics());
    let kept = topics.map(Topic::size).sum::<usize>().min(limits.topics);
    let (mut listed, mut left_out, mut room) = (Vec::new(), Vec::new(), limits.schemas - kept);
    // With half of a server's tools in view, a model would not look for the others.
    for members in tools.chunk_by(|a, b| family(a.tool().spec()) == family(b.tool().spec())) {
        let kin = members.iter().map(|offered| offered.tool());
        let distracts =
            |tool: &dyn Tool| tool.is_deferred() || (is_small && tool.is_seldom_needed());
        match room.checked_sub(members.iter().map(|offered| offered.size()).sum()) {
            Some(rest) if !kin.clone().all(distracts) => {
                room = rest;
                listed.extend_from_slice(members);
            }
            _ => left_out.extend(kin.map(Tool::spec)),
        }
    }
    Division {
        listed,
        left_out,
        room: room + kept,
    }
}

/// A tool stays found while the call that found it is in the conversation, and later finds leave
/// it room.
pub(crate) fn found<'a>(setup: &'a Setup, history: &History) -> Vec<Find<'a>> {
    if !history.has_data(FOUND) {
        return Vec::new();
    }
    let (left_out, room) = (divide(setup).left_out, setup.limits().found_schemas);
    let by_name: HashMap<_, _> = left_out.into_iter().map(|it| (&*it.name, it)).collect();
    let mut finds = Vec::new();
    for message in history.messages() {
        if let Message::Tool(result) = &**message
            && let Some(names) = history.data(FOUND, &result.call_id)
        {
            let names = names.as_array().into_iter().flatten();
            let specs = names.filter_map(|name| by_name.get(name.as_str()?).copied());
            finds.push((&result.call_id, Vec::from_iter(specs)));
        }
    }
    let mut kept = HashMap::new();
    let mut bytes = 0;
    for spec in finds.iter().rev().flat_map(|(_, specs)| specs) {
        if !kept.contains_key(&spec.name) && (kept.is_empty() || bytes + size(spec) <= room) {
            bytes += size(spec);
            kept.insert(&spec.name, *spec);
        }
    }
    // Each is declared where it was first found, so finding it again changes no earlier message.
    let mut found = Vec::new();
    for (call_id, specs) in finds {
        let first = specs.into_iter().filter_map(|spec| kept.remove(&spec.name));
        found.extend(first.map(|spec| (call_id.clone(), spec)));
    }
    found
}

/// `mcp__github` for `mcp__github__get_issue`, and the name itself for most tools.
fn family(spec: &ToolSpec) -> &str {
    let name = &spec.name;
    name.rsplit_once("__").map_or(name, |(family, _)| family)
}

pub(crate) fn size(spec: &ToolSpec) -> usize {
    FRAME_BYTES + serde_json::to_vec(spec).map_or(0, |json| json.len())
}
