//! Writes messages out as text for the model to read.

use agent_plugin::{
    compaction::shorten,
    message::{Block, Message, Part},
};

/// Tool output is trimmed to each of these in turn, until the transcript fits one request.
const OUTPUT_BYTES: [usize; 4] = [16_000, 4_000, 1_000, 400];

/// The result has more than `max_bytes` only if trimming tool output was not enough.
pub(crate) fn write(mut messages: Vec<Message>, max_bytes: usize) -> String {
    let mut text = entries(&messages);
    for output_bytes in OUTPUT_BYTES {
        if text.len() <= max_bytes {
            break;
        }
        for message in &mut messages {
            shorten(message, output_bytes);
        }
        text = entries(&messages);
    }
    text
}

fn entries(messages: &[Message]) -> String {
    let mut entries = Vec::new();
    for message in messages {
        let speaker = match message {
            Message::Assistant { content, .. } => {
                entries.extend(content.iter().filter_map(block));
                continue;
            }
            Message::Tool { is_error: true, .. } => "error",
            Message::Tool { .. } => "result",
            _ => "user",
        };
        entries.extend(message.parts().iter().filter_map(|it| part(speaker, it)));
    }
    entries.join("\n")
}

fn block(block: &Block) -> Option<String> {
    match block {
        Block::Text { text, .. } => Some(format!("[agent] {text}")),
        Block::ToolCall { name, input, .. } => Some(format!("[call] {name} {input}")),
        _ => None,
    }
}

fn part(speaker: &str, part: &Part) -> Option<String> {
    match part {
        Part::Text { text, .. } => Some(format!("[{speaker}] {text}")),
        Part::Context { source, text, .. } => Some(format!("[context from {source}] {text}")),
        Part::Image { .. } => Some(format!("[{speaker}] (an image)")),
        _ => None,
    }
}
