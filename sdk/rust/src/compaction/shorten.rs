//! Makes messages smaller without removing any.

use serde_json::Value;

use super::tokens;
use crate::message::{BYTES_PER_TOKEN, Block, IMAGE_TOKENS, Message, Part};

const GAP: &str = "\n[... shortened ...]\n";
/// Less than this tells the model nothing.
const LEAST_BYTES: usize = 120;

/// Takes out the middle of a text that has more than `max_bytes`, and marks the place.
pub fn cut(text: &mut String, max_bytes: usize) {
    if text.len() <= max_bytes {
        return;
    }
    let Some(kept) = max_bytes.checked_sub(GAP.len()) else {
        return text.truncate(text.floor_char_boundary(max_bytes));
    };
    let start = text.floor_char_boundary(kept - kept / 3);
    let end = text.ceil_char_boundary(text.len() - kept / 3);
    text.replace_range(start..end, GAP);
}

/// [Cuts](cut) each tool output, call argument and piece of context to `max_bytes`, and removes
/// images if they count for more. What the user typed and what the model said stay whole.
pub fn shorten(message: &mut Message, max_bytes: usize) {
    let is_typed = matches!(message, Message::User { .. });
    match message {
        Message::User { content, .. } | Message::Tool { content, .. } => {
            for part in content {
                match part {
                    Part::Text { text, .. } if !is_typed => cut(text, max_bytes),
                    Part::Context { text, .. } => cut(text, max_bytes),
                    Part::Image { .. } if max_bytes < IMAGE_TOKENS * BYTES_PER_TOKEN => {
                        *part = Part::text("[image removed]");
                    }
                    _ => {}
                }
            }
        }
        Message::Assistant { content, .. } => {
            for block in content {
                if let Block::ToolCall { input, .. } = block {
                    shorten_input(input, max_bytes);
                }
            }
        }
        Message::Other(_) => {}
    }
}

/// [Shortens](shorten) the messages as little as brings them within `budget` tokens, the longest
/// pieces first. As a last resort it also cuts the model's text and removes its reasoning.
///
/// The result can still be too large, since it cuts neither what the user typed nor anything to
/// less than a line or two.
pub fn fit(messages: &mut [Message], budget: usize) {
    for shrink in [shorten, shorten_prose] {
        let size = tokens(messages);
        if size <= budget {
            return;
        }
        let size_at = |max_bytes| -> usize {
            let shrunk = messages.iter().cloned().map(|mut message| {
                shrink(&mut message, max_bytes);
                message.tokens()
            });
            shrunk.sum()
        };
        let (mut low, mut high) = (LEAST_BYTES, budget.saturating_mul(BYTES_PER_TOKEN));
        while low < high {
            let middle = low + (high - low).div_ceil(2);
            if size_at(middle) <= budget {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        messages.iter_mut().for_each(|message| shrink(message, low));
    }
}

/// The fewest tokens that [`shorten`] is asked to leave.
pub(super) fn least_tokens(message: &Message) -> usize {
    let mut message = message.clone();
    shorten(&mut message, LEAST_BYTES);
    message.tokens()
}

/// The input stays an object with the same keys, since providers require one.
fn shorten_input(input: &mut Value, max_bytes: usize) {
    let values = match input {
        Value::Object(object) => Vec::from_iter(object.values_mut()),
        other => vec![other],
    };
    for value in values {
        if value.is_array() || value.is_object() {
            let text = value.to_string();
            if text.len() > max_bytes {
                *value = Value::String(text);
            }
        }
        if let Value::String(text) = value {
            cut(text, max_bytes);
        }
    }
}

fn shorten_prose(message: &mut Message, max_bytes: usize) {
    let Message::Assistant { content, .. } = message else {
        return;
    };
    let is_reasoning = |block: &Block| matches!(block, Block::Reasoning { .. });
    // Providers refuse an empty message.
    if !content.iter().all(is_reasoning) {
        content.retain(|block| !is_reasoning(block));
    }
    for block in content {
        if let Block::Text { text, .. } = block {
            cut(text, max_bytes);
        }
    }
}
