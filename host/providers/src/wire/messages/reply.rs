//! A stream of Messages events as a reply.

use agent_core::{Completion, Delta, Finish, OnDelta};
use agent_protocol::{Block, ToolCall, Usage};
use serde_json::{Map, Value};

use super::{REDACTED, SIGNATURE};
use crate::{
    fault::Fault,
    wire::{Decoder, MAX_BLOCKS, Progress, cost, grow, parse_arguments, text, update},
};

#[derive(Default)]
pub(super) struct Draft {
    /// Under their indexes, since some servers interleave them.
    blocks: Vec<(Option<u64>, Open)>,
    /// As the protocol counts: `input_tokens` leaves out the cache.
    usage: Usage,
    finish: Option<Finish>,
}

impl Decoder for Draft {
    fn event(&mut self, event: &Value, on_delta: OnDelta<'_>) -> Result<Progress, Fault> {
        let index = event["index"].as_u64();
        match text(&event["type"]) {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" => self.start(index, &event["content_block"], on_delta)?,
            "content_block_delta" => match self.blocks.iter_mut().rfind(|(i, _)| *i == index) {
                Some((_, block)) => block.extend(&event["delta"], on_delta),
                None => return Err(Fault::Malformed(event.to_string())),
            },
            "message_delta" => {
                self.count(&event["usage"]);
                self.finish = match text(&event["delta"]["stop_reason"]) {
                    "" => self.finish,
                    "max_tokens" | "model_context_window_exceeded" => Some(Finish::Length),
                    "refusal" => Some(Finish::Refusal),
                    _ => Some(Finish::Complete),
                };
            }
            "message_stop" => return Ok(Progress::Ended),
            _ => {}
        }
        Ok(Progress::Continues)
    }

    fn has_stopped(&self) -> bool {
        self.finish.is_some()
    }

    fn finish(self: Box<Self>) -> Completion {
        let mut usage = self.usage;
        let cached = usage
            .cache_read_tokens
            .saturating_add(usage.cache_write_tokens);
        usage.input_tokens = usage.input_tokens.saturating_add(cached);
        let blocks = self.blocks.into_iter();
        Completion::new(
            blocks.filter_map(|(_, block)| block.close()).collect(),
            usage,
            self.finish.unwrap_or(Finish::Complete),
        )
    }
}

impl Draft {
    fn start(
        &mut self,
        index: Option<u64>,
        start: &Value,
        on_delta: OnDelta<'_>,
    ) -> Result<(), Fault> {
        if self.blocks.len() == MAX_BLOCKS {
            return Err(Fault::TooLarge);
        }
        let mut block = Open::new(start);
        block.extend(start, on_delta);
        self.blocks.push((index, block));
        Ok(())
    }

    fn count(&mut self, counts: &Value) {
        let usage = &mut self.usage;
        for (count, field) in [
            (&mut usage.input_tokens, "input_tokens"),
            (&mut usage.output_tokens, "output_tokens"),
            (&mut usage.cache_read_tokens, "cache_read_input_tokens"),
            (&mut usage.cache_write_tokens, "cache_creation_input_tokens"),
        ] {
            update(count, &counts[field]);
        }
        usage.cost_usd = cost(counts).or(usage.cost_usd);
    }
}

/// A block that may still grow.
enum Open {
    Text(String),
    Thinking { text: String, signature: String },
    Redacted(String),
    ToolUse { call: ToolCall, arguments: String },
    Unknown,
}

impl Open {
    fn new(start: &Value) -> Self {
        match text(&start["type"]) {
            "text" => Self::Text(String::new()),
            "thinking" => Self::Thinking {
                text: String::new(),
                signature: String::new(),
            },
            "redacted_thinking" => Self::Redacted(text(&start["data"]).to_owned()),
            "tool_use" => Self::ToolUse {
                call: ToolCall::new(
                    text(&start["id"]).trim(),
                    text(&start["name"]).trim(),
                    start["input"].clone(),
                ),
                arguments: String::new(),
            },
            _ => Self::Unknown,
        }
    }

    /// A block's start and its deltas use the same names for what they carry.
    fn extend(&mut self, delta: &Value, on_delta: OnDelta<'_>) {
        match self {
            Self::Text(whole) => grow(whole, text(&delta["text"]), Delta::Text, on_delta),
            Self::Thinking {
                text: whole,
                signature,
            } => {
                grow(whole, text(&delta["thinking"]), Delta::Reasoning, on_delta);
                *signature += text(&delta["signature"]);
            }
            Self::ToolUse { arguments, .. } => *arguments += text(&delta["partial_json"]),
            Self::Redacted(_) | Self::Unknown => {}
        }
    }

    fn close(self) -> Option<Block> {
        let reasoning = |text: String, key: &str, proof: String| {
            let proof = (!proof.is_empty()).then(|| (key.to_owned(), proof.into()));
            let opaque = Map::from_iter(proof);
            (!text.is_empty() || !opaque.is_empty()).then_some(Block::Reasoning { text, opaque })
        };
        match self {
            Self::Text(text) => (!text.is_empty()).then_some(Block::Text { text }),
            Self::Thinking { text, signature } => reasoning(text, SIGNATURE, signature),
            Self::Redacted(data) => reasoning(String::new(), REDACTED, data),
            Self::ToolUse {
                mut call,
                arguments,
            } => {
                // Some servers send the whole input with the start, and no deltas.
                if !arguments.is_empty() || !call.input.is_object() {
                    call.input = parse_arguments(arguments);
                }
                Some(Block::ToolCall(call))
            }
            Self::Unknown => None,
        }
    }
}
