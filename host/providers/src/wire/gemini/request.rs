//! A conversation as an Interactions request.

use std::borrow::Cow;

use agent_core::ModelRequest;
use agent_protocol::{Block, Effort, Message, Part, Reply};
use serde::Serialize;
use serde_json::{Map, Value};

use super::SIGNATURE;
use crate::wire::{
    Model,
    body::Body,
    portable::{self, Piece},
    tools::Function,
};

/// What Google accepts as the signature before calls that no Gemini model made.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub(super) fn encode(model: &Model, request: ModelRequest<'_>) -> serde_json::Result<Vec<u8>> {
    let mut body = Body::new(&model.extra_fields);
    body.field("model", model.origin.model.trim_start_matches("models/"))?;
    body.field("stream", true)?;
    body.field("store", false)?;
    let mut config = Map::new();
    if let Some(limit) = model.max_output_tokens {
        config.insert("max_output_tokens".into(), limit.into());
    }
    if let Some(effort) = request.effort {
        config.insert("thinking_level".into(), thinking_level(effort).into());
        config.insert("thinking_summaries".into(), "auto".into());
    }
    if !config.is_empty() {
        body.field("generation_config", config)?;
    }
    if !request.system.is_empty() {
        body.field("system_instruction", request.system)?;
    }
    let tools = request.all_tools().map(Function::new).map(Tool::Function);
    let tools = Vec::from_iter(tools);
    if !tools.is_empty() {
        body.field("tools", tools)?;
    }
    body.field("input", steps(model, request))?;
    body.finish()
}

fn thinking_level(effort: Effort) -> &'static str {
    match effort {
        Effort::Off => "minimal",
        Effort::Max => Effort::XHigh.name(),
        other => other.name(),
    }
}

fn steps<'a>(model: &Model, request: ModelRequest<'a>) -> Vec<Step<'a>> {
    let mut steps = Vec::with_capacity(request.messages.len());
    for (place, message) in request.messages.iter().enumerate() {
        match (&**message, steps.last_mut()) {
            (Message::User { content }, Some(Step::UserInput { content: earlier })) => {
                earlier.extend(Content::of_parts(content));
            }
            (Message::User { content }, _) => steps.push(Step::UserInput {
                content: Content::of_parts(content),
            }),
            (Message::Assistant(reply), _) => add_reply(&mut steps, reply, model.may_replay(reply)),
            (Message::Tool(result), _) => steps.push(Step::FunctionResult {
                call_id: portable::id(&result.call_id),
                name: portable::name_of_call(&request.messages[..place], &result.call_id),
                result: Content::of_parts(&result.content),
                is_error: result.is_error,
            }),
        }
    }
    steps
}

fn add_reply<'a>(steps: &mut Vec<Step<'a>>, reply: &'a Reply, is_own: bool) {
    let start = steps.len();
    steps.extend(reply.content.iter().filter_map(|block| match block {
        Block::Text { text } => Some(Step::ModelOutput {
            content: [Content::text(text.into())?],
        }),
        Block::Reasoning { text, opaque } => Some(Step::Thought {
            signature: opaque.get(SIGNATURE).filter(|_| is_own)?.as_str()?,
            summary: Vec::from_iter(Content::text(text.into())),
        }),
        Block::ToolCall(call) => Some(Step::FunctionCall {
            id: portable::id(&call.id),
            name: portable::name(&call.name),
            arguments: portable::input(call),
        }),
        _ => None,
    }));
    let is_signed = |steps: &[Step<'_>]| steps.iter().any(|s| matches!(s, Step::Thought { .. }));
    let is_call = |step: &Step<'_>| matches!(step, Step::FunctionCall { .. });
    if let Some(first_call) = steps[start..].iter().position(is_call)
        && !is_signed(&steps[start..][..first_call])
    {
        let thought = Step::Thought {
            signature: UNSIGNED,
            summary: Vec::new(),
        };
        steps.insert(start + first_call, thought);
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Tool<'a> {
    Function(Function<'a>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Step<'a> {
    UserInput {
        content: Vec<Content<'a>>,
    },
    ModelOutput {
        content: [Content<'a>; 1],
    },
    Thought {
        signature: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        summary: Vec<Content<'a>>,
    },
    FunctionCall {
        id: Cow<'a, str>,
        name: Cow<'a, str>,
        arguments: &'a Value,
    },
    FunctionResult {
        call_id: Cow<'a, str>,
        name: Cow<'a, str>,
        result: Vec<Content<'a>>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Content<'a> {
    Text { text: Cow<'a, str> },
    Image { mime_type: &'a str, data: &'a str },
}

impl<'a> Content<'a> {
    /// None for blank text, which the server refuses.
    fn text(text: Cow<'a, str>) -> Option<Self> {
        (!text.trim().is_empty()).then_some(Self::Text { text })
    }

    /// Never empty, for the same reason.
    fn of_parts(parts: &'a [Part]) -> Vec<Self> {
        let content = parts.iter().filter_map(|part| match part.into() {
            Piece::Text(text) => Self::text(text),
            Piece::Image { media_type, data } => Some(Self::Image {
                mime_type: media_type,
                data,
            }),
        });
        let mut content = Vec::from_iter(content);
        if content.is_empty() {
            content.extend(Self::text(portable::EMPTY.into()));
        }
        content
    }
}
