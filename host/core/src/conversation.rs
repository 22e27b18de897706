//! What can be said of a list of messages: its size, and whether providers would take it.

use std::{collections::HashSet, sync::Arc};

use agent_protocol::{Block, Message, Part};

/// Fewer than most text has, so that estimates err on the side of fitting.
pub(crate) const BYTES_PER_TOKEN: u64 = 3;
/// For the framing of each message and each call.
const OVERHEAD_TOKENS: u64 = 10;
const IMAGE_TOKENS: u64 = 1500;

pub(crate) fn text_tokens(text: &str) -> u64 {
    text.len() as u64 / BYTES_PER_TOKEN
}

pub(crate) fn message_tokens(message: &Message) -> u64 {
    let parts = message.parts().iter().map(|part| match part {
        Part::Text { text } | Part::Context { text, .. } => text_tokens(text),
        _ => IMAGE_TOKENS,
    });
    let blocks = match message {
        Message::Assistant(reply) => &reply.content[..],
        _ => &[],
    };
    let blocks = blocks.iter().map(|block| match block {
        Block::Text { text } | Block::Reasoning { text, .. } => text_tokens(text),
        Block::ToolCall(call) => OVERHEAD_TOKENS + text_tokens(&call.input.to_string()),
        _ => OVERHEAD_TOKENS,
    });
    OVERHEAD_TOKENS + parts.chain(blocks).sum::<u64>()
}

pub(crate) fn tokens(messages: &[Arc<Message>]) -> u64 {
    messages.iter().map(|message| message_tokens(message)).sum()
}

fn is_blank(part: &Part) -> bool {
    matches!(part, Part::Text { text } | Part::Context { text, .. } if text.trim().is_empty())
}

/// Checks the messages that a plugin would put in the place of `original`.
pub(crate) fn check_replacement(
    original: &[Arc<Message>],
    messages: &[Arc<Message>],
) -> Result<(), String> {
    if !matches!(
        messages.first().map(Arc::as_ref),
        Some(Message::User { .. })
    ) {
        return Err("the messages must start with a user's".to_owned());
    }
    let ends_in_reply =
        |list: &[Arc<Message>]| matches!(list.last().map(Arc::as_ref), Some(Message::Assistant(_)));
    if ends_in_reply(messages) && !ends_in_reply(original) {
        return Err(
            "the messages must not end with a reply while the model is due to write one".to_owned(),
        );
    }
    let (mut seen, mut open) = (HashSet::new(), HashSet::new());
    for message in messages {
        match &**message {
            Message::Tool(result) if open.remove(&result.call_id) => {}
            Message::Tool(result) => {
                return Err(format!(
                    "the result for {:?} follows no such call",
                    result.call_id
                ));
            }
            _ if !open.is_empty() => break,
            Message::User { content } if content.iter().all(is_blank) => {
                return Err("a user's message is empty".to_owned());
            }
            Message::User { .. } => {}
            Message::Assistant(reply) => {
                for call in reply.calls() {
                    if !seen.insert(&call.id) {
                        return Err(format!("two calls have the id {:?}", call.id));
                    }
                    open.insert(&call.id);
                }
            }
        }
    }
    open.iter().min().map_or(Ok(()), |id| {
        Err(format!("the call {id:?} is not followed by its result"))
    })
}
