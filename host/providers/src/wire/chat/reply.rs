//! A stream of Chat Completions chunks as a reply.

use agent_core::{Completion, Delta, Finish, OnDelta};
use agent_protocol::{Block, Usage};
use serde_json::{Map, Value};

use super::{FIELD, REASONING, REASONING_CONTENT, REASONING_DETAILS, calls::Calls};
use crate::{
    fault::{Fault, Report},
    wire::{Decoder, Progress, cost, grow, items, text, update},
};

#[derive(Default)]
pub(super) struct Draft {
    reasoning: Reasoning,
    text: String,
    refused: bool,
    calls: Calls,
    usage: Usage,
    finish: Option<Finish>,
}

impl Decoder for Draft {
    fn event(&mut self, chunk: &Value, on_delta: OnDelta<'_>) -> Result<Progress, Fault> {
        self.count(&chunk["usage"]);
        let choice = &chunk["choices"][0];
        if let Some(report) = Report::within(choice) {
            return Err(Fault::Reported(report));
        }
        let delta = &choice["delta"];
        self.reasoning.add(delta, on_delta);
        let refusal = text(&delta["refusal"]);
        self.refused |= !refusal.is_empty();
        // Some servers send a list of parts in place of a string.
        let parts = items(&delta["content"]).map(|part| text(&part["text"]));
        for piece in parts.chain([text(&delta["content"]), refusal]) {
            grow(&mut self.text, piece, Delta::Text, on_delta);
        }
        for fragment in items(&delta["tool_calls"]) {
            self.calls.add(fragment)?;
        }
        match text(&choice["finish_reason"]) {
            "" => {}
            "error" | "abort" | "insufficient_system_resource" => return Err(Fault::Unfinished),
            "length" | "model_length" => self.finish = Some(Finish::Length),
            "content_filter" => self.finish = Some(Finish::Refusal),
            _ => _ = self.finish.get_or_insert(Finish::Complete),
        }
        Ok(Progress::Continues)
    }

    fn done(&self) -> Progress {
        Progress::Ended
    }

    fn has_stopped(&self) -> bool {
        self.finish.is_some()
    }

    fn finish(self: Box<Self>) -> Completion {
        let mut content = Vec::from_iter(self.reasoning.finish(!self.calls.is_empty()));
        if !self.text.is_empty() {
            content.push(Block::Text { text: self.text });
        }
        content.extend(self.calls.finish().map(Block::ToolCall));
        let refusal = self.refused.then_some(Finish::Refusal);
        Completion::new(
            content,
            self.usage,
            refusal.or(self.finish).unwrap_or(Finish::Complete),
        )
    }
}

impl Draft {
    fn count(&mut self, counts: &Value) {
        let (usage, cache) = (&mut self.usage, &counts["prompt_tokens_details"]);
        update(&mut usage.input_tokens, &counts["prompt_tokens"]);
        update(&mut usage.output_tokens, &counts["completion_tokens"]);
        update(&mut usage.cache_read_tokens, &cache["cached_tokens"]);
        update(&mut usage.cache_write_tokens, &cache["cache_write_tokens"]);
        usage.cost_usd = cost(counts).or(usage.cost_usd);
    }
}

#[derive(Default)]
struct Reasoning {
    text: String,
    field: Option<&'static str>,
    details: Vec<Value>,
}

impl Reasoning {
    fn add(&mut self, delta: &Value, on_delta: OnDelta<'_>) {
        // A server that fills both fields puts the same text in each.
        let fields = [REASONING_CONTENT, REASONING];
        if let Some(field) = fields.into_iter().find(|f| !text(&delta[f]).is_empty()) {
            self.field = Some(field);
            self.text += text(&delta[field]);
            on_delta(Delta::Reasoning(text(&delta[field]).to_owned()));
        } else if delta[REASONING_CONTENT].is_string() {
            self.field.get_or_insert(REASONING_CONTENT);
        }
        for detail in items(&delta[REASONING_DETAILS]) {
            match (self.details.last_mut(), detail) {
                (Some(Value::Object(last)), Value::Object(next)) if continues(last, next) => {
                    append(last, next);
                }
                _ => self.details.push(detail.clone()),
            }
        }
    }

    /// Empty reasoning counts only beside calls, where a server may insist on having it back.
    fn finish(self, has_calls: bool) -> Option<Block> {
        let mut opaque = Map::new();
        if let Some(field) = self.field.filter(|_| has_calls || !self.text.is_empty()) {
            opaque.insert(FIELD.into(), field.into());
        }
        if !self.details.is_empty() {
            opaque.insert(REASONING_DETAILS.into(), self.details.into());
        }
        let text = self.text;
        (!opaque.is_empty()).then_some(Block::Reasoning { text, opaque })
    }
}

/// Text and summaries arrive in pieces, and a signature covers the whole that it ends.
fn continues(last: &Map<String, Value>, next: &Map<String, Value>) -> bool {
    let kind = last.get("type").map(text);
    let agree = |key| last.get(key) == next.get(key);
    matches!(kind, Some("reasoning.text" | "reasoning.summary"))
        && agree("type")
        && agree("index")
        && last.get("signature").is_none_or(|s| text(s).is_empty())
}

fn append(last: &mut Map<String, Value>, next: &Map<String, Value>) {
    for (key, value) in next.iter().filter(|(_, value)| !value.is_null()) {
        match (key.as_str(), last.get_mut(key)) {
            ("text" | "summary", Some(Value::String(whole))) => *whole += text(value),
            _ => _ = last.insert(key.clone(), value.clone()),
        }
    }
}
