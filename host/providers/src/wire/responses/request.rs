//! A conversation as a Responses request.

use std::{borrow::Cow, mem};

use agent_core::{ModelRequest, ToolSpec};
use agent_protocol::{Block, Effort, Message, Reply, ToolResult};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{ITEM, ITEM_ID, PHASE};
use crate::wire::{
    Model,
    body::Body,
    openai_effort,
    portable::{self, Piece},
    schema,
    tools::Tools,
};

pub(super) fn encode(model: &Model, request: ModelRequest<'_>) -> serde_json::Result<Vec<u8>> {
    let tools = Tools::new(request, model.is_from("openai") && model.is_recent_gpt());
    let mut body = Body::new(&model.extra_fields);
    body.field("model", &model.origin.model)?;
    body.field("stream", true)?;
    body.field("store", false)?;
    body.field("include", ["reasoning.encrypted_content"])?;
    body.field("prompt_cache_key", request.session_id)?;
    if let Some(limit) = model.max_output_tokens {
        body.field("max_output_tokens", limit)?;
    }
    if let Some(effort) = request.effort {
        let mut reasoning = json!({ "effort": openai_effort(model, effort) });
        if effort != Effort::Off {
            reasoning["summary"] = "auto".into();
        }
        body.field("reasoning", reasoning)?;
    }
    if !request.system.is_empty() {
        body.field("instructions", request.system)?;
    }
    if !tools.first.is_empty() {
        let first = tools.first.iter().copied().map(Tool::new);
        body.field("tools", Vec::from_iter(first))?;
    }
    body.field("input", items(model, request, &tools))?;
    body.finish()
}

fn items<'a>(model: &Model, request: ModelRequest<'a>, tools: &Tools<'a>) -> Vec<Item<'a>> {
    let mut items = Vec::with_capacity(request.messages.len());
    // Other servers take only text in a result, and turn the items into a chat, in which roles
    // must alternate.
    let results_hold_images = model.is_from("openai");
    let mut from_user = Vec::new();
    let mut found = Vec::new();
    for message in request.messages {
        match &**message {
            Message::User { content } => from_user.extend(content.iter().map(Piece::from)),
            Message::Tool(result) => {
                let output = match results_hold_images {
                    true => Content::of_result(result),
                    false => Content::Text(portable::result_text(result, &mut from_user)),
                };
                let call_id = portable::id(&result.call_id);
                items.push(Item::FunctionCallOutput { call_id, output });
                found.extend(tools.found_by(&result.call_id).map(Tool::new));
            }
            Message::Assistant(reply) => {
                items.extend(Item::tools(mem::take(&mut found)));
                items.extend(Item::user(mem::take(&mut from_user)));
                add_reply(&mut items, reply, model.may_replay(reply));
            }
        }
    }
    items.extend(Item::tools(found));
    items.extend(Item::user(from_user));
    items
}

/// The server refuses reasoning that nothing follows, and an item's id without that reasoning.
fn add_reply<'a>(items: &mut Vec<Item<'a>>, reply: &'a Reply, is_own: bool) {
    let is_reasoning = |block: &Block| matches!(block, Block::Reasoning { .. });
    let last = reply.content.iter().rposition(|block| !is_reasoning(block));
    let mut has_reasoned = false;
    let mut label: Option<&Map<String, Value>> = None;
    for block in &reply.content[..last.map_or(0, |last| last + 1)] {
        match block {
            Block::Reasoning { .. } if !is_own => {}
            Block::Reasoning { opaque, .. } => match opaque.get(ITEM) {
                Some(item) => {
                    has_reasoned = true;
                    items.push(Item::Verbatim(item));
                }
                None => label = Some(opaque),
            },
            Block::Text { text } => {
                let label = label.take();
                let field = |key| label?.get(key);
                items.push(Item::Answer {
                    role: "assistant",
                    id: field(ITEM_ID).filter(|_| has_reasoned),
                    phase: field(PHASE),
                    status: "completed",
                    content: [Part::OutputText {
                        text,
                        annotations: [],
                    }],
                });
            }
            Block::ToolCall(call) => items.push(Item::FunctionCall {
                id: call.opaque.get(ITEM_ID).filter(|_| has_reasoned),
                call_id: portable::id(&call.id),
                name: portable::name(&call.name),
                arguments: portable::input(call),
            }),
            _ => {}
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    parameters: Cow<'a, Value>,
    /// Left out, it would make the server treat optional parameters as required.
    strict: bool,
}

impl<'a> Tool<'a> {
    fn new(spec: &'a ToolSpec) -> Self {
        Self {
            name: &spec.name,
            description: &spec.description,
            parameters: schema::portable(&spec.parameters),
            strict: false,
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    #[serde(rename = "message")]
    Prompt {
        role: &'static str,
        content: Vec<Part<'a>>,
    },
    #[serde(rename = "message")]
    Answer {
        role: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a Value>,
        status: &'static str,
        content: [Part<'a>; 1],
    },
    FunctionCall {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a Value>,
        call_id: Cow<'a, str>,
        name: Cow<'a, str>,
        #[serde(serialize_with = "portable::as_string")]
        arguments: &'a Value,
    },
    FunctionCallOutput {
        call_id: Cow<'a, str>,
        output: Content<'a>,
    },
    AdditionalTools {
        role: &'static str,
        tools: Vec<Tool<'a>>,
    },
    #[serde(untagged)]
    Verbatim(&'a Value),
}

impl<'a> Item<'a> {
    fn user(pieces: Vec<Piece<'a>>) -> Option<Self> {
        (!pieces.is_empty()).then(|| Self::Prompt {
            role: "user",
            content: pieces.into_iter().map(Part::from).collect(),
        })
    }

    fn tools(tools: Vec<Tool<'a>>) -> Option<Self> {
        let role = "developer";
        (!tools.is_empty()).then_some(Self::AdditionalTools { role, tools })
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Part<'a>>),
}

impl<'a> Content<'a> {
    fn of_result(result: &'a ToolResult) -> Self {
        let pieces = || result.content.iter().map(Piece::from);
        match pieces().any(|piece| piece.is_image()) {
            true => Self::Parts(pieces().map(Part::from).collect()),
            false => Self::Text(portable::text_of(pieces()).unwrap_or_default()),
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    InputText {
        text: Cow<'a, str>,
    },
    InputImage {
        image_url: String,
        detail: &'static str,
    },
    OutputText {
        text: &'a str,
        annotations: [(); 0],
    },
}

impl<'a> From<Piece<'a>> for Part<'a> {
    fn from(piece: Piece<'a>) -> Self {
        match piece {
            Piece::Text(text) => Self::InputText { text },
            Piece::Image { media_type, data } => Self::InputImage {
                image_url: portable::data_url(media_type, data),
                detail: "auto",
            },
        }
    }
}
