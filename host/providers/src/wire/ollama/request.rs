//! A conversation as a request to `/api/chat`.

use std::{borrow::Cow, mem};

use agent_core::ModelRequest;
use agent_protocol::{Block, Effort, Message, Reply};
use serde::Serialize;
use serde_json::{Value, json};

use crate::wire::{
    Model,
    body::Body,
    portable::{self, Piece},
    tools::ChatTool,
};

pub(super) fn encode(model: &Model, request: ModelRequest<'_>) -> serde_json::Result<Vec<u8>> {
    let mut body = Body::new(&model.extra_fields);
    body.field("model", &model.origin.model)?;
    body.field("stream", true)?;
    // By default the server drops what does not fit its window, and does not say so.
    body.field("truncate", false)?;
    body.field("shift", false)?;
    let mut options = json!({ "num_ctx": model.context_window });
    if let Some(limit) = model.max_output_tokens {
        options["num_predict"] = limit.into();
    }
    body.field("options", options)?;
    if let Some(effort) = request.effort {
        body.field("think", think(&model.origin.model, effort))?;
    }
    let tools = Vec::from_iter(request.all_tools().map(ChatTool::new));
    if !tools.is_empty() {
        body.field("tools", tools)?;
    }
    body.field("messages", turns(model, request))?;
    body.finish()
}

/// gpt-oss has three levels and cannot stop thinking. Other models have a switch.
fn think(id: &str, effort: Effort) -> Value {
    match effort {
        _ if !id.contains("gpt-oss") => (effort != Effort::Off).into(),
        Effort::Off | Effort::Low => "low".into(),
        Effort::Medium => "medium".into(),
        _ => "high".into(),
    }
}

fn turns<'a>(model: &Model, request: ModelRequest<'a>) -> Vec<Turn<'a>> {
    let mut turns = Vec::with_capacity(request.messages.len() + 1);
    if !request.system.is_empty() {
        turns.push(Turn::new("system", request.system.into()));
    }
    // Many chat templates insist that roles alternate, and show only a user's images.
    let mut from_user = Vec::new();
    for (place, message) in request.messages.iter().enumerate() {
        match &**message {
            Message::User { content } => from_user.extend(content.iter().map(Piece::from)),
            Message::Tool(result) => {
                let name = portable::name_of_call(&request.messages[..place], &result.call_id);
                turns.push(Turn {
                    tool_call_id: Some(portable::id(&result.call_id)),
                    tool_name: Some(name),
                    ..Turn::new("tool", portable::result_text(result, &mut from_user))
                });
            }
            Message::Assistant(reply) => {
                turns.extend(Turn::user(mem::take(&mut from_user)));
                turns.push(Turn::assistant(reply, model.may_replay(reply)));
            }
        }
    }
    turns.extend(Turn::user(from_user));
    turns
}

#[derive(Default, Serialize)]
struct Turn<'a> {
    role: &'static str,
    content: Cow<'a, str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_name: Option<Cow<'a, str>>,
}

impl<'a> Turn<'a> {
    fn new(role: &'static str, content: Cow<'a, str>) -> Self {
        Self {
            role,
            content,
            ..Self::default()
        }
    }

    fn user(pieces: Vec<Piece<'a>>) -> Option<Self> {
        let images = pieces.iter().filter_map(|piece| match piece {
            Piece::Image { data, .. } => Some(*data),
            Piece::Text(_) => None,
        });
        let images = images.collect();
        (!pieces.is_empty()).then(|| Self {
            images,
            ..Self::new("user", portable::text_of(pieces).unwrap_or_default())
        })
    }

    fn assistant(reply: &'a Reply, is_own: bool) -> Self {
        let thoughts = reply.content.iter().filter_map(|block| match block {
            Block::Reasoning { text, .. } if is_own && !text.is_empty() => Some(text.into()),
            _ => None,
        });
        let calls = reply.calls().map(|call| Call {
            id: portable::id(&call.id),
            function: Function {
                name: portable::name(&call.name),
                arguments: portable::input(call),
            },
        });
        Self {
            thinking: portable::join(thoughts),
            tool_calls: calls.collect(),
            ..Self::new("assistant", reply.text().into())
        }
    }
}

#[derive(Serialize)]
struct Call<'a> {
    id: Cow<'a, str>,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: Cow<'a, str>,
    arguments: &'a Value,
}
