//! The wire protocols, one module each, and what the client needs of one.

mod body;
mod chat;
mod messages;
mod portable;
#[cfg(test)]
mod tests;

use agent_core::{Completion, ModelRequest, OnDelta};
use agent_protocol::{Block, Origin, Reply};
use serde_json::{Map, Value};

use crate::{
    config::{Api, Key},
    fault::Fault,
};

/// More blocks or calls than this in one reply come from a server that is stuck in a loop.
const MAX_BLOCKS: usize = 4096;

pub(crate) fn protocol(api: Api) -> &'static dyn Protocol {
    match api {
        Api::Chat | Api::Responses | Api::Gemini | Api::Ollama => &chat::Chat,
        Api::Messages => &messages::Messages,
    }
}

/// What shapes a request, apart from the conversation.
pub(crate) struct Model {
    pub(crate) origin: Origin,
    /// The built-in provider whose own servers answer. Any other server is only compatible.
    pub(crate) vendor: Option<&'static str>,
    pub(crate) context_window: u64,
    pub(crate) max_output_tokens: Option<u64>,
    pub(crate) extra_fields: Map<String, Value>,
}

impl Model {
    /// Whether the reasoning and the opaque data of `reply` may be sent to this model.
    fn may_replay(&self, reply: &Reply) -> bool {
        reply.origin.provider == self.origin.provider
    }
}

pub(crate) trait Protocol: Send + Sync {
    /// What follows the base URL.
    fn path(&self) -> &'static str;

    /// The whole path of a request for `model`, given the path of the base URL.
    fn route(&self, base: &str, _model: &str) -> String {
        format!("{base}{}", self.path())
    }

    fn headers(&self, model: &Model, key: Option<&Key>) -> Vec<(&'static str, String)>;

    fn encode(&self, model: &Model, request: ModelRequest<'_>) -> serde_json::Result<Vec<u8>>;

    fn decoder(&self) -> Box<dyn Decoder>;

    /// Notes in a reply what its replay will need to know about the request that it answers.
    fn seal(
        &self,
        _model: &Model,
        _request: ModelRequest<'_>,
        _reply: &mut [Block],
    ) -> serde_json::Result<()> {
        Ok(())
    }
}

/// Builds one reply from its events.
///
/// Events are untyped because servers differ in what they leave out, set to null or add.
pub(crate) trait Decoder: Send {
    fn event(&mut self, event: &Value, on_delta: OnDelta<'_>) -> Result<Progress, Fault>;

    /// What `[DONE]` means at this point.
    fn done(&self) -> Progress;

    /// Whether the model has given a reason for stopping.
    fn has_stopped(&self) -> bool;

    fn finish(self: Box<Self>) -> Completion;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Progress {
    Continues,
    Ended,
}

/// A string field, for which null, absent and blank are all the same.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Replaces a token count, unless the event has none. Some servers write zero for none.
fn update(count: &mut u64, value: &Value) {
    *count = value.as_u64().filter(|&new| new > 0).unwrap_or(*count);
}

/// A call's input: an object, or else the raw text, which no tool accepts.
fn parse_arguments(raw: String) -> Value {
    if raw.trim().is_empty() {
        return Map::new().into();
    }
    serde_json::from_str(&raw).map_or(Value::String(raw), Value::Object)
}
