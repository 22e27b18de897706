//! The request that a relay is given.

use agent_core::ModelRequest;
use agent_protocol::{Block, Message, Origin, Part, ToolCall};
use serde_json::{Map, Value, json};

use crate::wire::portable::{self, Piece};

pub(super) fn encode(origin: &Origin, limit: Option<u64>, request: ModelRequest<'_>) -> String {
    let messages = request.messages.iter().map(|it| message(it, origin));
    let tools = request.all_tools().map(|tool| {
        json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters })
    });
    let mut body = json!({
        "model": origin.model,
        "system": request.system,
        "messages": Value::from_iter(messages),
        "tools": Value::from_iter(tools),
    });
    if let Some(limit) = limit {
        body["max_output_tokens"] = limit.into();
    }
    if let Some(effort) = request.effort {
        body["effort"] = effort.name().into();
    }
    body.to_string()
}

fn message(message: &Message, origin: &Origin) -> Value {
    let parts = || Value::from_iter(message.parts().iter().map(part));
    match message {
        Message::User { .. } => json!({ "role": "user", "content": parts() }),
        Message::Tool(result) => json!({
            "role": "tool",
            "call_id": portable::id(&result.call_id),
            "content": parts(),
            "is_error": result.is_error,
        }),
        Message::Assistant(reply) => {
            let is_own = reply.origin.provider == origin.provider;
            let blocks = reply.content.iter().filter_map(|it| block(it, is_own));
            json!({ "role": "assistant", "content": Vec::from_iter(blocks) })
        }
    }
}

fn part(part: &Part) -> Value {
    match Piece::from(part) {
        Piece::Text(text) => json!({ "type": "text", "text": text }),
        Piece::Image { media_type, data } => {
            json!({ "type": "image", "media_type": media_type, "data": data })
        }
    }
}

fn block(block: &Block, is_own: bool) -> Option<Block> {
    match block {
        Block::Reasoning { .. } if !is_own => None,
        Block::ToolCall(call) => Some(Block::ToolCall(
            ToolCall::new(
                portable::id(&call.id).into_owned(),
                portable::name(&call.name).into_owned(),
                portable::input(call).clone(),
            )
            .with_opaque(if is_own {
                call.opaque.clone()
            } else {
                Map::new()
            }),
        )),
        _ => Some(block.clone()),
    }
}
