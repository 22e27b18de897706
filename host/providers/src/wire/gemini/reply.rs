//! A stream of Interactions events as a reply.

use agent_core::{Completion, Delta, Finish, OnDelta};
use agent_protocol::{Block, ToolCall, Usage};
use serde_json::{Map, Value};

use super::SIGNATURE;
use crate::{
    fault::{Fault, Report},
    wire::{Decoder, MAX_BLOCKS, Progress, grow, items, parse_arguments, text, update},
};

#[derive(Default)]
pub(super) struct Draft {
    steps: Vec<(Option<u64>, Step)>,
    /// As the protocol counts: `output_tokens` leaves out the thoughts.
    usage: Usage,
    thought_tokens: u64,
    finish: Option<Finish>,
}

impl Decoder for Draft {
    fn event(&mut self, event: &Value, on_delta: OnDelta<'_>) -> Result<Progress, Fault> {
        let index = event["index"].as_u64();
        match text(&event["event_type"]) {
            "step.start" => self.start(index, &event["step"], on_delta)?,
            "step.delta" => match self.steps.iter_mut().rfind(|(i, _)| *i == index) {
                Some((_, step)) => step.extend(&event["delta"], on_delta),
                None => return Err(Fault::Malformed(event.to_string())),
            },
            "step.stop" | "interaction.status_update" => self.count(&event["usage"]),
            "interaction.completed" => {
                self.end(&event["interaction"], on_delta)?;
                return Ok(Progress::Ended);
            }
            _ => {}
        }
        Ok(Progress::Continues)
    }

    fn has_stopped(&self) -> bool {
        self.finish.is_some()
    }

    fn finish(self: Box<Self>) -> Completion {
        let mut usage = self.usage;
        usage.output_tokens = usage.output_tokens.saturating_add(self.thought_tokens);
        let steps = self.steps.into_iter();
        Completion::new(
            steps.filter_map(|(_, step)| step.close()).collect(),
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
        if self.steps.len() == MAX_BLOCKS {
            return Err(Fault::TooLarge);
        }
        if let Some(report) = Report::within(start) {
            return Err(Fault::Reported(report));
        }
        self.steps.push((index, Step::new(start, on_delta)));
        Ok(())
    }

    fn end(&mut self, interaction: &Value, on_delta: OnDelta<'_>) -> Result<(), Fault> {
        self.finish = Some(match text(&interaction["status"]) {
            "failed" | "cancelled" => {
                let report = Report::within(interaction);
                return Err(report.map_or(Fault::Unfinished, Fault::Reported));
            }
            "incomplete" | "requires_continuation" | "budget_exceeded" => Finish::Length,
            _ => Finish::Complete,
        });
        self.count(&interaction["usage"]);
        if self.steps.is_empty() {
            for step in items(&interaction["steps"]) {
                self.start(None, step, on_delta)?;
            }
        }
        Ok(())
    }

    fn count(&mut self, counts: &Value) {
        for (count, field) in [
            (&mut self.usage.input_tokens, "total_input_tokens"),
            (&mut self.usage.output_tokens, "total_output_tokens"),
            (&mut self.usage.cache_read_tokens, "total_cached_tokens"),
            (&mut self.thought_tokens, "total_thought_tokens"),
        ] {
            update(count, &counts[field]);
        }
    }
}

/// A step that may still grow.
enum Step {
    Output(String),
    Thought { summary: String, signature: String },
    Call { call: ToolCall, arguments: String },
    Unknown,
}

impl Step {
    fn new(start: &Value, on_delta: OnDelta<'_>) -> Self {
        let mut words = |field: &str, news| {
            let mut whole = String::new();
            for content in items(&start[field]) {
                grow(&mut whole, text(&content["text"]), news, on_delta);
            }
            whole
        };
        match text(&start["type"]) {
            "model_output" => Self::Output(words("content", Delta::Text)),
            "thought" => Self::Thought {
                summary: words("summary", Delta::Reasoning),
                signature: text(&start["signature"]).to_owned(),
            },
            "function_call" => Self::Call {
                call: ToolCall::new(
                    text(&start["id"]).trim(),
                    text(&start["name"]).trim(),
                    start["arguments"].clone(),
                ),
                arguments: String::new(),
            },
            _ => Self::Unknown,
        }
    }

    fn extend(&mut self, delta: &Value, on_delta: OnDelta<'_>) {
        match (self, text(&delta["type"])) {
            (Self::Output(whole), "text") => {
                grow(whole, text(&delta["text"]), Delta::Text, on_delta);
            }
            (Self::Thought { summary, .. }, "thought_summary") => {
                let piece = text(&delta["content"]["text"]);
                grow(summary, piece, Delta::Reasoning, on_delta);
            }
            (Self::Thought { signature, .. }, "thought_signature") => {
                let whole = text(&delta["signature"]);
                if !whole.is_empty() {
                    whole.clone_into(signature);
                }
            }
            (Self::Call { arguments, .. }, "arguments_delta") => {
                *arguments += text(&delta["arguments"]);
            }
            _ => {}
        }
    }

    fn close(self) -> Option<Block> {
        match self {
            Self::Output(text) => (!text.is_empty()).then_some(Block::Text { text }),
            Self::Thought {
                summary: text,
                signature,
            } => {
                let proof = (!signature.is_empty()).then(|| (SIGNATURE.into(), signature.into()));
                let opaque = Map::from_iter(proof);
                let is_empty = text.is_empty() && opaque.is_empty();
                (!is_empty).then_some(Block::Reasoning { text, opaque })
            }
            Self::Call {
                mut call,
                arguments,
            } => {
                // The arguments come either whole with the start, or in deltas.
                if !arguments.is_empty() || !call.input.is_object() {
                    call.input = parse_arguments(arguments);
                }
                Some(Block::ToolCall(call))
            }
            Self::Unknown => None,
        }
    }
}
