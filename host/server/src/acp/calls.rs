//! Tool calls as an editor shows them: a title, a kind, places in files, and diffs.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::SystemTime,
};

use agent_client_protocol::v1::schema::{
    self as acp, PlanEntryStatus, SessionUpdate, ToolCallContent, ToolCallStatus,
    ToolCallUpdateFields as Fields, ToolKind,
};
use agent_protocol::{
    Approval, Part, Preview, ToolResult,
    text::{call_summary, fenced, printable, spelled_out},
};
use agent_runtime::Place;
use serde_json::Value;

use super::{diffs, editor::literal};

/// The subagent that makes a call, if one does, and the id that its model gave.
pub(super) type Key = (Option<u32>, String);

struct Call {
    id: acp::ToolCallId,
    name: String,
    input: Value,
}

pub(super) struct Calls {
    place: Place,
    running: HashMap<Key, Call>,
    /// Models repeat ids, and an editor needs each to be unique, also after a restart.
    last_id: u128,
}

impl Calls {
    pub(super) fn new(place: Place) -> Self {
        Self {
            place,
            running: HashMap::new(),
            last_id: SystemTime::UNIX_EPOCH
                .elapsed()
                .unwrap_or_default()
                .as_micros(),
        }
    }

    pub(super) fn new_id(&mut self) -> String {
        self.last_id += 1;
        format!("{:x}", self.last_id)
    }

    pub(super) fn start(&mut self, key: Key, name: String, input: Value) -> SessionUpdate {
        let id = acp::ToolCallId::from(self.new_id());
        let shown = acp::ToolCall::new(id.clone(), title(&key, &name, &input))
            .name(name.clone())
            .kind(kind(&name))
            .status(ToolCallStatus::InProgress)
            .locations(self.locations(&name, &input))
            .raw_input(input.clone());
        self.running.insert(key, Call { id, name, input });
        SessionUpdate::ToolCall(shown)
    }

    pub(super) fn rewrite(&mut self, key: &Key, input: Value) -> Option<SessionUpdate> {
        self.running.get_mut(key)?.input = input;
        let call = self.running.get(key)?;
        let fields = Fields::new()
            .title(title(key, &call.name, &call.input))
            .locations(self.locations(&call.name, &call.input))
            .raw_input(call.input.clone());
        Some(update(call.id.clone(), fields))
    }

    pub(super) fn progress(&self, key: &Key, text: &str) -> Option<SessionUpdate> {
        let fields = Fields::new().content(vec![output(text)]);
        Some(update(self.running.get(key)?.id.clone(), fields))
    }

    pub(super) fn finish(
        &mut self,
        subagent: Option<u32>,
        result: &ToolResult,
    ) -> Vec<SessionUpdate> {
        let Some(call) = self.running.remove(&(subagent, result.call_id.clone())) else {
            return Vec::new();
        };
        let mut fields = Fields::new().status(match result.is_error {
            true => ToolCallStatus::Failed,
            false => ToolCallStatus::Completed,
        });
        let mut content = Vec::new();
        if let Some(diff) = &result.diff {
            let (diffs, location) = diffs::show(self.path(&call.input).as_deref(), diff);
            content = diffs;
            fields.locations = location.map(|location| vec![location]);
        }
        content.extend(result.content.iter().filter_map(|part| match part {
            Part::Text { text } => Some(output(text)),
            Part::Image { media_type, data } => Some(image(media_type, data).into()),
            _ => None,
        }));
        let mut updates = vec![update(call.id, fields.content(content))];
        if call.name == "todo" && subagent.is_none() && !result.is_error {
            updates.extend(plan(&call.input));
        }
        updates
    }

    /// Fails the calls whose end will not be reported: those of a subagent that has ended, or
    /// those that a stored conversation has no result for.
    pub(super) fn abandon(&mut self, subagent: Option<u32>) -> Vec<SessionUpdate> {
        let left = self.running.extract_if(|key, _| key.0 == subagent);
        let failed = || Fields::new().status(ToolCallStatus::Failed);
        left.map(|(_, call)| update(call.id, failed())).collect()
    }

    /// All that the user must see to approve, and the running call that it is about. A subagent's
    /// approval does not say which of its calls that is.
    pub(super) fn to_approve(&self, approval: &Approval) -> (Option<acp::ToolCallId>, Fields) {
        let call = self.running.get(&(None, approval.call_id.clone()));
        let call = call.filter(|it| approval.subagent.is_none() && it.name == approval.tool);
        let who = match &approval.subagent {
            Some(subagent) => format!("The subagent {subagent} needs"),
            None => "This needs".to_owned(),
        };
        let reason = format!("{who} approval, since {}.", approval.reason);
        let mut content = vec![ToolCallContent::from(literal(&reason))];
        let verbatim = |language: &str, text: &str| -> ToolCallContent {
            fenced(language, &spelled_out(text)).into()
        };
        match &approval.preview {
            Some(Preview::Command(command)) => content.push(verbatim("sh", command)),
            Some(Preview::Arguments(arguments)) => content.push(verbatim("json", arguments)),
            Some(Preview::Diff(diff)) => {
                let path = call.and_then(|call| self.path(&call.input));
                let path = path.unwrap_or_else(|| self.place.root().join(&approval.subject));
                content.extend(diffs::show(Some(&path), &spelled_out(diff)).0);
            }
            Some(Preview::Plugin { description, files }) => {
                content.push(verbatim("", description));
                for file in files {
                    content.push(literal(&spelled_out(&file.path)).into());
                    content.push(verbatim("", file.text.as_deref().unwrap_or("(not shown)")));
                }
            }
            _ => content.push(verbatim("", &approval.subject)),
        }
        let subject = call_summary(&serde_json::json!({ "path": approval.subject }));
        let fields = Fields::new()
            .title(format!("{} {subject}", approval.tool))
            .kind(kind(&approval.tool))
            .raw_input(call.map(|call| call.input.clone()))
            .content(content);
        (call.map(|call| call.id.clone()), fields)
    }

    fn path(&self, input: &Value) -> Option<PathBuf> {
        self.place.resolve(Path::new(input["path"].as_str()?)).ok()
    }

    fn locations(&self, name: &str, input: &Value) -> Vec<acp::ToolCallLocation> {
        let is_about_a_file = matches!(name, "read" | "edit" | "write" | "lsp");
        let line = input["offset"].as_u64().or(input["line"].as_u64());
        let line = line.and_then(|line| u32::try_from(line).ok());
        let path = is_about_a_file.then(|| self.path(input)).flatten();
        Vec::from_iter(path.map(|path| acp::ToolCallLocation::new(path).line(line)))
    }
}

pub(super) fn update(id: acp::ToolCallId, fields: Fields) -> SessionUpdate {
    SessionUpdate::ToolCallUpdate(acp::ToolCallUpdate::new(id, fields))
}

pub(super) fn image(media_type: &str, data: &str) -> acp::ContentBlock {
    acp::ContentBlock::Image(acp::ImageContent::new(data, media_type))
}

fn output(text: &str) -> ToolCallContent {
    fenced("", &printable(text)).into()
}

fn title((subagent, _): &Key, name: &str, input: &Value) -> String {
    let who = subagent.map(|id| format!("Subagent {id}: "));
    let title = format!("{}{name} {}", who.unwrap_or_default(), call_summary(input));
    spelled_out(title.trim_end())
}

fn kind(tool: &str) -> ToolKind {
    match tool {
        "read" | "skill" | "recall" => ToolKind::Read,
        "edit" | "write" => ToolKind::Edit,
        "grep" | "glob" | "lsp" | "tool_search" => ToolKind::Search,
        "bash" | "job" => ToolKind::Execute,
        "web_fetch" | "web_search" => ToolKind::Fetch,
        "todo" | "subagent" => ToolKind::Think,
        _ => ToolKind::Other,
    }
}

/// The list that the bundled `todo` tool was given.
fn plan(input: &Value) -> Option<SessionUpdate> {
    let entries = input["items"].as_array()?.iter().filter_map(|item| {
        let status = match item["status"].as_str()? {
            "done" => PlanEntryStatus::Completed,
            "active" => PlanEntryStatus::InProgress,
            _ => PlanEntryStatus::Pending,
        };
        let text = printable(item["text"].as_str()?);
        Some(acp::PlanEntry::new(
            text,
            acp::PlanEntryPriority::Medium,
            status,
        ))
    });
    Some(SessionUpdate::Plan(acp::Plan::new(entries.collect())))
}
