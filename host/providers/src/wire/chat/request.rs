//! A conversation as a Chat Completions request.

use std::{borrow::Cow, mem, sync::Arc};

use agent_core::ModelRequest;
use agent_protocol::{Block, Effort, Message, Reply, ToolCall, ToolResult};
use serde::Serialize;
use serde_json::{Value, json};

use super::{EXTRA_CONTENT, FIELD, REASONING, REASONING_CONTENT, REASONING_DETAILS};
use crate::wire::{
    Model,
    body::Body,
    earlier::{Earlier, items},
    openai_effort,
    portable::{self, Piece, join},
    tools::ChatTool,
};

pub(super) fn encode(
    earlier: &mut Earlier,
    model: &Model,
    request: ModelRequest<'_>,
) -> serde_json::Result<Vec<u8>> {
    let is_openai = model.vendor == Some("openai");
    let mut body = Body::new(&model.extra_fields);
    body.field("model", &model.origin.model)?;
    body.field("stream", true)?;
    body.field("stream_options", json!({ "include_usage": true }))?;
    match model.max_output_tokens {
        Some(limit) if is_openai => body.field("max_completion_tokens", limit)?,
        Some(limit) => body.field("max_tokens", limit)?,
        None => {}
    }
    if is_openai {
        body.field("prompt_cache_key", request.session_id)?;
    }
    let has_tools = request.all_tools().next().is_some();
    // Over this protocol, OpenAI's recent models refuse tools while they reason.
    let cannot_reason = is_openai && model.is_recent_gpt() && has_tools;
    if model.is_from("openrouter") {
        add_routing(&mut body, model, request)?;
    } else if let Some(effort) = cannot_reason.then_some(Effort::Off).or(request.effort) {
        body.field("reasoning_effort", openai_effort(model, effort))?;
    }
    if has_tools {
        let found = items(request.found.iter().map(|found| ChatTool::new(found.spec)))?;
        body.list(
            "tools",
            &[earlier.tools(request.tools, ChatTool::new)?, &found],
        )?;
    }
    let system = Some(request.system).filter(|system| !system.is_empty());
    let system = items(system.map(|content| Turn::System { content }))?;
    // Nothing that follows a reply changes the turns up to it.
    let is_reply = |message: &Arc<Message>| matches!(**message, Message::Assistant(_));
    let last_reply = request.messages.iter().rposition(is_reply);
    let (settled, open) = request.messages.split_at(last_reply.map_or(0, |at| at + 1));
    let settled = earlier.messages(settled, |messages| turns(model, messages))?;
    body.list("messages", &[&system, settled, &items(turns(model, open))?])?;
    body.finish()
}

/// What OpenRouter adds to the protocol.
fn add_routing(
    body: &mut Body,
    model: &Model,
    request: ModelRequest<'_>,
) -> serde_json::Result<()> {
    // This keeps a session with the one upstream provider that has its cache.
    body.field("session_id", request.session_id)?;
    if model.origin.model.contains("anthropic/") {
        body.field("cache_control", json!({ "type": "ephemeral" }))?;
    }
    // For a model with a small window it would drop the middle of the conversation.
    let compression = json!({ "id": "context-compression", "enabled": false });
    body.field("plugins", [compression])?;
    request.effort.map_or(Ok(()), |effort| {
        let effort = openai_effort(model, effort);
        body.field("reasoning", json!({ "effort": effort }))
    })
}

fn turns<'a>(model: &Model, messages: &'a [Arc<Message>]) -> Vec<Turn<'a>> {
    let mut turns = Vec::with_capacity(messages.len());
    // All that comes before a reply makes one user message, since many chat templates insist that
    // roles alternate. It also carries the images of tool results, which can hold only text.
    let mut from_user = Vec::new();
    let needs_reasoning = model.origin.model.to_lowercase().contains("deepseek");
    for message in messages {
        match &**message {
            Message::User { content } => from_user.extend(content.iter().map(Piece::from)),
            Message::Tool(result) => turns.push(Turn::tool(result, &mut from_user)),
            Message::Assistant(reply) => {
                turns.extend(Turn::user(mem::take(&mut from_user)));
                let mut assistant = Assistant::new(reply, model.may_replay(reply));
                // DeepSeek refuses calls that come without this field, even another model's.
                if needs_reasoning && !assistant.tool_calls.is_empty() {
                    assistant.reasoning_content.get_or_insert("");
                }
                turns.push(Turn::Assistant(assistant));
            }
        }
    }
    turns.extend(Turn::user(from_user));
    turns
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Turn<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Content<'a>,
    },
    Assistant(Assistant<'a>),
    Tool {
        tool_call_id: Cow<'a, str>,
        content: Cow<'a, str>,
    },
}

impl<'a> Turn<'a> {
    fn user(pieces: Vec<Piece<'a>>) -> Option<Self> {
        let content = if pieces.iter().any(Piece::is_image) {
            Content::Parts(pieces.into_iter().map(ContentPart::from).collect())
        } else {
            Content::Text(portable::text_of(pieces)?)
        };
        Some(Self::User { content })
    }

    fn tool(result: &'a ToolResult, from_user: &mut Vec<Piece<'a>>) -> Self {
        Self::Tool {
            tool_call_id: portable::id(&result.call_id),
            content: portable::result_text(result, from_user),
        }
    }
}

/// Plain text wherever that will do, since not every server takes a list.
#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<ContentPart<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ContentPart<'a> {
    Text { text: Cow<'a, str> },
    ImageUrl { image_url: ImageUrl },
}

#[derive(Serialize)]
struct ImageUrl {
    url: String,
}

impl<'a> From<Piece<'a>> for ContentPart<'a> {
    fn from(piece: Piece<'a>) -> Self {
        match piece {
            Piece::Text(text) => Self::Text { text },
            Piece::Image { media_type, data } => {
                let url = portable::data_url(media_type, data);
                let image_url = ImageUrl { url };
                Self::ImageUrl { image_url }
            }
        }
    }
}

#[derive(Default, Serialize)]
struct Assistant<'a> {
    content: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_details: Option<&'a Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
}

impl<'a> Assistant<'a> {
    fn new(reply: &'a Reply, is_own: bool) -> Self {
        let mut assistant = Self::default();
        for block in &reply.content {
            match block {
                Block::Text { text } => {
                    assistant.content = join(assistant.content.into_iter().chain([text.into()]));
                }
                Block::Reasoning { text, opaque } if is_own => {
                    match opaque.get(FIELD).and_then(Value::as_str) {
                        Some(REASONING_CONTENT) => assistant.reasoning_content = Some(text),
                        Some(REASONING) => assistant.reasoning = Some(text),
                        _ => {}
                    }
                    assistant.reasoning_details = opaque.get(REASONING_DETAILS);
                }
                Block::ToolCall(call) => assistant.tool_calls.push(Call::new(call, is_own)),
                _ => {}
            }
        }
        assistant
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: Cow<'a, str>,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: Cow<'a, str>,
    #[serde(serialize_with = "portable::as_string")]
    arguments: &'a Value,
}

impl<'a> Call<'a> {
    fn new(call: &'a ToolCall, is_own: bool) -> Self {
        Self {
            id: portable::id(&call.id),
            function: Function {
                name: portable::name(&call.name),
                arguments: portable::input(call),
            },
            extra_content: call.opaque.get(EXTRA_CONTENT).filter(|_| is_own),
        }
    }
}
