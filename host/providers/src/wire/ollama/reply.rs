//! The lines that `/api/chat` streams as a reply.

use agent_core::{Completion, Delta, Finish, OnDelta};
use agent_protocol::{Block, ToolCall, Usage};
use serde_json::{Map, Value};

use crate::{
    fault::{Fault, Report},
    wire::{Decoder, MAX_BLOCKS, Progress, grow, items, text, update, whole_arguments},
};

#[derive(Default)]
pub(super) struct Draft {
    window: u64,
    thinking: String,
    text: String,
    calls: Vec<ToolCall>,
    usage: Usage,
    finish: Option<Finish>,
}

impl Draft {
    pub(super) fn new(window: u64) -> Self {
        Self {
            window,
            ..Self::default()
        }
    }
}

impl Decoder for Draft {
    fn event(&mut self, line: &Value, on_delta: OnDelta<'_>) -> Result<Progress, Fault> {
        let message = &line["message"];
        let (thought, words) = (text(&message["thinking"]), text(&message["content"]));
        grow(&mut self.thinking, thought, Delta::Reasoning, on_delta);
        grow(&mut self.text, words, Delta::Text, on_delta);
        self.calls.extend(items(&message["tool_calls"]).map(call));
        if self.calls.len() > MAX_BLOCKS {
            return Err(Fault::TooLarge);
        }
        if line["done"] != true {
            return Ok(Progress::Continues);
        }
        update(&mut self.usage.input_tokens, &line["prompt_eval_count"]);
        update(&mut self.usage.output_tokens, &line["eval_count"]);
        // A server that is too old to know `truncate` gives no other sign that it did.
        if self.usage.input_tokens >= self.window {
            let words = format!("the prompt was cut to {} tokens", self.window);
            return Err(Fault::Reported(Report::overflow(words)));
        }
        self.finish = Some(match text(&line["done_reason"]) {
            "length" => Finish::Length,
            _ => Finish::Complete,
        });
        Ok(Progress::Ended)
    }

    fn has_stopped(&self) -> bool {
        self.finish.is_some()
    }

    fn finish(self: Box<Self>) -> Completion {
        let mut content = Vec::new();
        if !self.thinking.is_empty() {
            let (text, opaque) = (self.thinking, Map::new());
            content.push(Block::Reasoning { text, opaque });
        }
        if !self.text.is_empty() {
            content.push(Block::Text { text: self.text });
        }
        content.extend(self.calls.into_iter().map(Block::ToolCall));
        Completion::new(content, self.usage, self.finish.unwrap_or(Finish::Complete))
    }
}

/// A call arrives whole.
fn call(call: &Value) -> ToolCall {
    let function = &call["function"];
    ToolCall::new(
        text(&call["id"]).trim(),
        text(&function["name"]).trim(),
        whole_arguments(function["arguments"].clone()),
    )
}
