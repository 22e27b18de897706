//! Where in a request each tool is declared, and the declarations that protocols share.

use std::{borrow::Cow, sync::Arc};

use agent_core::{FoundTool, ModelRequest, ToolSpec};
use agent_protocol::Message;
use serde::Serialize;
use serde_json::Value;

use super::schema;

pub(super) struct Tools<'a> {
    /// Those that precede the conversation, so that adding one costs the whole cache.
    pub(super) first: Vec<&'a ToolSpec>,
    /// Those that are declared at the result which named them.
    pub(super) in_place: Vec<FoundTool<'a>>,
}

impl<'a> Tools<'a> {
    pub(super) fn new(request: ModelRequest<'a>, can_declare_in_place: bool) -> Self {
        let has_place = |found: &FoundTool<'_>| {
            let mut messages = request.messages.iter();
            can_declare_in_place
                && messages.any(|m| matches!(&**m, Message::Tool(r) if r.call_id == found.call_id))
        };
        let (in_place, rest): (_, Vec<_>) = request.found.iter().copied().partition(has_place);
        let rest = rest.into_iter().map(|found| found.spec);
        Self {
            first: request.tools.iter().map(Arc::as_ref).chain(rest).collect(),
            in_place,
        }
    }

    pub(super) fn found_by(&self, call_id: &str) -> impl Iterator<Item = &'a ToolSpec> {
        let found = self.in_place.iter().filter(move |f| f.call_id == call_id);
        found.map(|found| found.spec)
    }
}

#[derive(Serialize)]
pub(super) struct Function<'a> {
    name: &'a str,
    description: &'a str,
    parameters: Cow<'a, Value>,
}

impl<'a> Function<'a> {
    pub(super) fn new(spec: &'a ToolSpec) -> Self {
        Self {
            name: &spec.name,
            description: &spec.description,
            parameters: schema::portable(&spec.parameters),
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(super) struct ChatTool<'a> {
    function: Function<'a>,
}

impl<'a> ChatTool<'a> {
    pub(super) fn new(spec: &'a ToolSpec) -> Self {
        let function = Function::new(spec);
        Self { function }
    }
}
