//! Each protocol as its vendor speaks it: what a request says, what is refused, how replies stream.

mod chat;
mod gemini;
mod messages;
mod ollama;
mod responses;

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::Value;

use super::Reply;

const OUTPUT_TOKENS: u64 = 5;
const SIGNED: &str = "signed:";

pub(super) trait Api {
    /// The conversation in a request, with its system prompt.
    fn steps(&self, body: &Value) -> Vec<Step>;

    /// The rules that only this vendor has.
    fn check(&self, body: &Value) -> Result<(), String>;

    /// The events that carry content, and those that close the stream.
    /// `serial` makes the ids unique.
    fn events(&self, reply: &Reply, body: &Value, serial: usize) -> [Vec<String>; 2];

    fn longest_id(&self) -> usize {
        64
    }

    fn media_type(&self) -> &'static str {
        "text/event-stream"
    }
}

pub(super) fn at(path: &str) -> Option<&'static dyn Api> {
    let routes: [(_, &dyn Api); 6] = [
        ("/v1/chat/completions", &chat::Chat),
        ("/v1/responses", &responses::Responses),
        ("/v1/messages", &messages::Messages),
        ("/v1/interactions", &gemini::Gemini),
        ("/v1beta/interactions", &gemini::Gemini),
        ("/api/chat", &ollama::Ollama),
    ];
    let route = routes.into_iter().find(|(end, _)| path.ends_with(end));
    route.map(|(_, api)| api)
}

/// A piece of a conversation, whatever the protocol.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    System(String),
    User(String),
    /// As base64, from the user or in a result.
    Image(String),
    Thought(String),
    Answer(String),
    Call {
        id: String,
        name: String,
        input: Value,
    },
    Result {
        id: String,
        text: String,
    },
}

impl Step {
    fn call(id: &Value, name: &Value, input: Value) -> Self {
        let (id, name) = (text_of(id), text_of(name));
        Self::Call { id, name, input }
    }

    fn result(id: &Value, content: &Value) -> Self {
        let (id, text) = (text_of(id), text_of(content));
        Self::Result { id, text }
    }

    /// None if there is no text.
    fn said(role: &str, content: &Value) -> Option<Self> {
        let step = match role {
            "system" => Self::System,
            "user" => Self::User,
            _ => Self::Answer,
        };
        Some(text_of(content))
            .filter(|text| !text.is_empty())
            .map(step)
    }

    /// From a data URL or from bare base64.
    fn image(source: &Value) -> Option<Self> {
        Some(Self::Image(source.as_str()?.rsplit(',').next()?.into()))
    }
}

/// Every call has a valid id and name, an object as its input, and its result before anything else.
pub(super) fn check_calls(api: &dyn Api, steps: &[Step]) -> Result<(), String> {
    let (mut open, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut is_answering = false;
    for step in steps {
        match step {
            Step::Result { id, .. } => {
                require(
                    open.remove(id),
                    format!("the result for {id:?} follows no such call"),
                )?;
                is_answering = !open.is_empty();
            }
            Step::Image(_) => {}
            Step::User(_) if !open.is_empty() => break,
            _ if is_answering => break,
            Step::Call { id, name, input } => {
                let is_valid = is_word(id, api.longest_id()) && is_name(name) && input.is_object();
                let fault = format!("the call {id:?} of {name:?} is not valid");
                require(is_valid && seen.insert(id), fault)?;
                open.insert(id);
            }
            _ => {}
        }
    }
    let unanswered = open.first();
    unanswered.map_or(Ok(()), |id| Err(format!("the call {id:?} has no result")))
}

pub(super) fn check_tool(tool: &Value) -> Result<(), String> {
    let name = text_of(&tool["name"]);
    require(
        is_name(&name),
        format!("the tool name {name:?} is not valid"),
    )?;
    let schema = tool.get("input_schema").unwrap_or(&tool["parameters"]);
    let has_union = ["anyOf", "oneOf", "allOf"]
        .iter()
        .any(|key| schema.get(key).is_some());
    let fault = format!("the schema of {name:?} is not one object");
    require(schema["type"] == "object" && !has_union, fault)
}

/// Only the protocol that made it accepts a signature, and only for the same content.
fn sign(api: &str, content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{SIGNED}{api}:{:x}", hasher.finish())
}

/// One in another form passes, since a test wrote it into a raw reply.
fn check_signature(signature: &Value, expected: &str) -> Result<(), String> {
    let signature = text_of(signature);
    let is_scripted = !signature.is_empty() && !signature.starts_with(SIGNED);
    require(
        is_scripted || signature == expected,
        "the signature is not valid",
    )
}

/// Hosted APIs refuse what they do not know.
fn check_fields(object: &Value, known: &str) -> Result<(), String> {
    let mut fields = object.as_object().into_iter().flatten();
    let unknown = fields.find(|(field, _)| !known.split(' ').any(|name| name == *field));
    unknown.map_or(Ok(()), |(field, _)| Err(format!("unknown field {field:?}")))
}

fn require(rule: bool, fault: impl Into<String>) -> Result<(), String> {
    rule.then_some(()).ok_or_else(|| fault.into())
}

fn has_empty_text(content: &Value) -> bool {
    let is_empty = |block: &Value| has_empty_text(block.get("text").unwrap_or(&block["content"]));
    match content {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(blocks) => blocks.is_empty() || blocks.iter().any(is_empty),
        _ => false,
    }
}

fn is_word(word: &str, longest: usize) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    (1..=longest).contains(&word.len()) && word.chars().all(allowed)
}

fn is_name(name: &str) -> bool {
    is_word(name, 64) && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or the text in a list of blocks.
pub(super) fn text_of(content: &Value) -> String {
    let blocks = items(content).iter().map(|block| &block["text"]);
    let texts = blocks.chain([content]).filter_map(Value::as_str);
    Vec::from_iter(texts).join("\n")
}

/// JSON that travels as a string. Null if it does not.
fn parsed(arguments: &Value) -> Value {
    serde_json::from_str(&text_of(arguments)).unwrap_or_default()
}

/// An event that also has its name in the field `key`.
fn named_event(key: &str, name: &str, mut data: Value) -> String {
    data[key] = name.into();
    format!("event: {name}\ndata: {data}\n\n")
}

/// Two pieces, so that a client has to join them.
fn halves(text: &str) -> impl Iterator<Item = &str> {
    let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
    [first, second].into_iter().filter(|half| !half.is_empty())
}
