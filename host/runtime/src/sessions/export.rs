//! A conversation as a document.

use std::sync::Arc;

use agent_protocol::{Block, Message, Part, text::fenced};
use serde::Serialize;

use super::format::VERSION;

/// Serializes as the JSON form of an export.
#[derive(Serialize)]
pub struct Export {
    version: u32,
    id: String,
    workspace: String,
    messages: Vec<Arc<Message>>,
}

impl Export {
    pub(crate) fn new(id: &str, workspace: &str, messages: Vec<Arc<Message>>) -> Self {
        Self {
            version: VERSION,
            id: id.to_owned(),
            workspace: workspace.to_owned(),
            messages,
        }
    }

    pub fn markdown(&self) -> String {
        let mut paragraphs = vec![format!("# Session {}", self.id)];
        for message in &self.messages {
            match &**message {
                Message::User { content } => {
                    let shown: Vec<_> = content.iter().filter_map(part).collect();
                    if !shown.is_empty() {
                        paragraphs.push("## User".to_owned());
                        paragraphs.extend(shown);
                    }
                }
                Message::Assistant(reply) => {
                    paragraphs.push(format!("## Assistant ({})", reply.origin));
                    paragraphs.extend(reply.content.iter().filter_map(block));
                }
                Message::Tool(result) => {
                    paragraphs.push(if result.is_error { "Error:" } else { "Result:" }.to_owned());
                    let shown: Vec<_> = result.content.iter().filter_map(part).collect();
                    paragraphs.push(fenced("", &shown.join("\n")));
                    paragraphs.extend(result.diff.as_ref().map(|diff| fenced("diff", diff)));
                }
            }
        }
        paragraphs.join("\n\n")
    }
}

fn part(part: &Part) -> Option<String> {
    match part {
        Part::Text { text } => Some(text.clone()),
        Part::Image { media_type, .. } => Some(format!("[{media_type}]")),
        Part::Context { .. } => {
            let (command, output) = part.as_shell()?;
            Some(fenced("console", &format!("$ {command}\n{output}")))
        }
        _ => None,
    }
}

fn block(block: &Block) -> Option<String> {
    match block {
        Block::Text { text } => Some(text.clone()),
        Block::Reasoning { text, .. } if text.trim().is_empty() => None,
        Block::Reasoning { text, .. } => Some(format!("> {}", text.trim().replace('\n', "\n> "))),
        Block::ToolCall(call) => Some(format!(
            "Call to `{}`:\n\n{}",
            call.name,
            fenced("json", &format!("{:#}", call.input))
        )),
        _ => None,
    }
}
