//! The wire protocols, one module each, and what the client needs of one.

mod body;
mod chat;
mod earlier;
#[cfg(test)]
mod fuzz;
mod gemini;
mod messages;
mod ollama;
mod portable;
pub(crate) mod relay;
mod responses;
mod schema;
#[cfg(test)]
pub(crate) mod tests;
mod tools;

use agent_core::{Completion, Delta, ModelRequest, OnDelta};
use agent_protocol::{Block, Effort, Origin, Reply};
use serde_json::{Map, Value};

pub(crate) use self::earlier::Earlier;
use crate::{
    config::{Api, Key},
    fault::Fault,
};

/// More blocks or calls than this in one reply come from a server that is stuck in a loop.
const MAX_BLOCKS: usize = 4096;

pub(crate) fn protocol(api: Api) -> &'static dyn Protocol {
    match api {
        Api::Chat => &chat::Chat,
        Api::Responses => &responses::Responses,
        Api::Messages => &messages::Messages,
        Api::Gemini => &gemini::Gemini,
        Api::Ollama => &ollama::Ollama,
    }
}

/// What shapes a request, apart from the conversation.
#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) origin: Origin,
    /// The built-in provider whose own servers answer. Any other server is only compatible.
    pub(crate) vendor: Option<&'static str>,
    pub(crate) context_window: u64,
    pub(crate) max_output_tokens: Option<u64>,
    pub(crate) facts: crate::Facts,
    pub(crate) extra_fields: Map<String, Value>,
}

impl Model {
    /// Whether the reasoning and the opaque data of `reply` may be sent to this model.
    fn may_replay(&self, reply: &Reply) -> bool {
        // A router's ids start with the maker, and one maker cannot read another's signatures.
        fn maker(origin: &Origin) -> Option<&str> {
            origin.model.split_once('/').map(|(maker, _)| maker)
        }
        reply.origin.provider == self.origin.provider && maker(&reply.origin) == maker(&self.origin)
    }

    /// Whether the server takes all of a vendor's extensions: it is the vendor's own, or the
    /// built-in provider was pointed at it.
    fn is_from(&self, vendor: &str) -> bool {
        self.vendor == Some(vendor) || self.origin.provider == vendor
    }

    /// Whether it is GPT-5.4 or later.
    fn is_recent_gpt(&self) -> bool {
        version(&self.origin.model, "gpt-").is_some_and(|version| version >= (5, 4))
    }
}

pub(crate) trait Protocol: Send + Sync {
    /// What follows the base URL.
    fn path(&self) -> &'static str;

    /// The whole path of a request for `model`, given the path of the base URL.
    fn route(&self, base: &str, _model: &str) -> String {
        format!("{base}{}", self.path())
    }

    fn headers(&self, _model: &Model, key: Option<&Key>) -> Vec<(&'static str, String)> {
        Vec::from_iter(key.map(bearer))
    }

    fn framing(&self) -> Framing {
        Framing::ServerSentEvents
    }

    /// `earlier` may spare some of the work, and never changes the result.
    fn encode(
        &self,
        earlier: &mut Earlier,
        model: &Model,
        request: ModelRequest<'_>,
    ) -> serde_json::Result<Vec<u8>>;

    fn decoder(&self, model: &Model) -> Box<dyn Decoder>;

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

    /// What `[DONE]` means at this point. Gateways add it to streams that broke off too.
    fn done(&self) -> Progress {
        match self.has_stopped() {
            true => Progress::Ended,
            false => Progress::Continues,
        }
    }

    /// Whether the model has given a reason for stopping.
    fn has_stopped(&self) -> bool;

    fn finish(self: Box<Self>) -> Completion;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Progress {
    Continues,
    Ended,
}

/// How the body of a reply is divided into events.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Framing {
    ServerSentEvents,
    Lines,
}

fn bearer(key: &Key) -> (&'static str, String) {
    ("authorization", format!("Bearer {}", key.value))
}

/// The major and minor version that follow `family` in a model's id. Zero where it has none.
fn version(id: &str, family: &str) -> Option<(u8, u8)> {
    let (_, rest) = id.split_once(family)?;
    // One word may name the line, as in `claude-opus-5`. A date is too large to parse.
    let rest = rest
        .trim_start_matches(char::is_alphabetic)
        .trim_start_matches('-');
    let mut numbers = rest.split(['-', '.', '@']).map_while(|n| n.parse().ok());
    Some((numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)))
}

/// An effort on OpenAI's two protocols. Compatible servers know no level above `high`.
fn openai_effort(model: &Model, effort: Effort) -> &'static str {
    let knows_all = model.is_recent_gpt() || model.is_from("openrouter");
    match effort {
        Effort::Off => "none",
        Effort::XHigh | Effort::Max if !knows_all => Effort::High.name(),
        other => other.name(),
    }
}

/// What a router charged. With the user's own key that is its fee, and the maker bills the rest.
fn cost(usage: &Value) -> Option<f64> {
    let upstream = usage["cost_details"]["upstream_inference_cost"].as_f64();
    let upstream = upstream.filter(|_| usage["is_byok"] == true);
    let total = usage["cost"].as_f64()? + upstream.unwrap_or(0.0);
    Some(total).filter(|total| total.is_finite() && *total >= 0.0)
}

/// Adds a piece to a text, and reports it.
fn grow(whole: &mut String, piece: &str, news: fn(String) -> Delta, on_delta: OnDelta<'_>) {
    if !piece.is_empty() {
        *whole += piece;
        on_delta(news(piece.to_owned()));
    }
}

/// A list field, for which null, absent and empty are all the same.
fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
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

/// Likewise, for arguments that come in one piece, as JSON or as its text.
fn whole_arguments(given: Value) -> Value {
    match given {
        Value::Object(_) => given,
        Value::Null => Map::new().into(),
        Value::String(raw) => parse_arguments(raw),
        other => other.to_string().into(),
    }
}
