//! A stream of Responses events as a reply.

use agent_core::{Completion, Delta, Finish, OnDelta};
use agent_protocol::{Block, ToolCall, Usage};
use serde_json::{Map, Value, json};

use super::{ITEM, ITEM_ID, PHASE};
use crate::{
    fault::{Fault, Report},
    wire::{Decoder, MAX_BLOCKS, Progress, cost, grow, items, parse_arguments, text, update},
};

#[derive(Default)]
pub(super) struct Draft {
    items: Vec<Item>,
    max_output_tokens: Option<u64>,
    refused: bool,
    usage: Usage,
    finish: Option<Finish>,
}

impl Decoder for Draft {
    fn event(&mut self, event: &Value, on_delta: OnDelta<'_>) -> Result<Progress, Fault> {
        let (index, item) = (event["output_index"].as_u64(), &event["item"]);
        let name = text(&event["type"]).trim_start_matches("response.");
        let kind = match name {
            "output_text.delta" | "refusal.delta" => Kind::Message,
            "reasoning_summary_text.delta" | "reasoning_text.delta" => Kind::Reasoning,
            "function_call_arguments.delta" => Kind::Call,
            "output_item.added" => {
                if let Some(kind) = Kind::of(item) {
                    self.add(kind, index)?.fields = item.clone();
                }
                return Ok(Progress::Continues);
            }
            "output_item.done" => {
                self.close(item, index, on_delta)?;
                return Ok(Progress::Continues);
            }
            "completed" | "incomplete" | "failed" => {
                self.end(name, &event["response"], on_delta)?;
                return Ok(Progress::Ended);
            }
            _ => return Ok(Progress::Continues),
        };
        self.refused |= name == "refusal.delta";
        let item = self.find(kind, text(&event["item_id"]), index)?;
        // Each part of a summary is a paragraph.
        let part = event["summary_index"].as_u64().unwrap_or(item.part);
        if std::mem::replace(&mut item.part, part) != part && !item.streamed.is_empty() {
            item.extend("\n\n", on_delta);
        }
        item.extend(text(&event["delta"]), on_delta);
        Ok(Progress::Continues)
    }

    fn has_stopped(&self) -> bool {
        self.finish.is_some()
    }

    fn finish(self: Box<Self>) -> Completion {
        let mut content = Vec::new();
        for item in self.items {
            item.add_to(&mut content);
        }
        let refusal = self.refused.then_some(Finish::Refusal);
        Completion::new(
            content,
            self.usage,
            refusal.or(self.finish).unwrap_or(Finish::Complete),
        )
    }
}

impl Draft {
    pub(super) fn new(max_output_tokens: Option<u64>) -> Self {
        Self {
            max_output_tokens,
            ..Self::default()
        }
    }

    fn add(&mut self, kind: Kind, index: Option<u64>) -> Result<&mut Item, Fault> {
        if self.items.len() == MAX_BLOCKS {
            return Err(Fault::TooLarge);
        }
        let place = self.items.len();
        self.items.push(Item {
            kind,
            index,
            fields: Value::Null,
            is_done: false,
            streamed: String::new(),
            part: 0,
        });
        Ok(&mut self.items[place])
    }

    /// Servers leave out the id or the index, change the id, or never announce the item.
    fn find(&mut self, kind: Kind, id: &str, index: Option<u64>) -> Result<&mut Item, Fault> {
        let by_id = |item: &Item| item.kind == kind && item.is_named(id);
        let by_place = |item: &Item| {
            item.kind == kind && !item.is_done && (index.is_none() || item.index == index)
        };
        let known = self.items.iter().rposition(by_id);
        match known.or_else(|| self.items.iter().rposition(by_place)) {
            Some(place) => Ok(&mut self.items[place]),
            None => self.add(kind, index),
        }
    }

    fn close(
        &mut self,
        fields: &Value,
        index: Option<u64>,
        on_delta: OnDelta<'_>,
    ) -> Result<(), Fault> {
        if let Some(kind) = Kind::of(fields) {
            self.refused |= items(&fields["content"]).any(|part| part["type"] == "refusal");
            self.find(kind, id_of(fields), index)?
                .close(fields, on_delta);
        }
        Ok(())
    }

    fn end(&mut self, name: &str, response: &Value, on_delta: OnDelta<'_>) -> Result<(), Fault> {
        if name == "failed" || response["status"] == "failed" {
            return Err(Report::within(response).map_or(Fault::Unfinished, Fault::Reported));
        }
        let was_silent = self.items.is_empty();
        for fields in items(&response["output"]) {
            if was_silent || self.items.iter().any(|item| item.is_named(id_of(fields))) {
                self.close(fields, None, on_delta)?;
            }
        }
        let (usage, counts) = (&mut self.usage, &response["usage"]);
        let cache = &counts["input_tokens_details"];
        update(&mut usage.input_tokens, &counts["input_tokens"]);
        update(&mut usage.output_tokens, &counts["output_tokens"]);
        update(&mut usage.cache_read_tokens, &cache["cached_tokens"]);
        update(&mut usage.cache_write_tokens, &cache["cache_write_tokens"]);
        usage.cost_usd = cost(counts);
        // llama.cpp and Ollama call a reply complete even when the limit ended it.
        let limit = self.max_output_tokens.unwrap_or(u64::MAX);
        let is_cut = [name, text(&response["status"])].contains(&"incomplete");
        self.finish = Some(match text(&response["incomplete_details"]["reason"]) {
            "content_filter" => Finish::Refusal,
            _ if is_cut || usage.output_tokens >= limit => Finish::Length,
            _ => Finish::Complete,
        });
        Ok(())
    }
}

/// What names an item best. llama.cpp gives a call's item no id of its own.
fn id_of(fields: &Value) -> &str {
    fields["id"].as_str().unwrap_or(text(&fields["call_id"]))
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Message,
    Reasoning,
    Call,
}

impl Kind {
    fn of(item: &Value) -> Option<Self> {
        match text(&item["type"]) {
            "message" => Some(Self::Message),
            "reasoning" => Some(Self::Reasoning),
            "function_call" => Some(Self::Call),
            _ => None,
        }
    }
}

struct Item {
    kind: Kind,
    index: Option<u64>,
    /// The item as the server last gave it.
    fields: Value,
    is_done: bool,
    /// The text or the arguments.
    streamed: String,
    /// Which part of a summary is streaming.
    part: u64,
}

impl Item {
    fn is_named(&self, id: &str) -> bool {
        !id.is_empty() && (self.fields["id"] == id || self.fields["call_id"] == id)
    }

    fn extend(&mut self, piece: &str, on_delta: OnDelta<'_>) {
        match self.kind {
            Kind::Message => grow(&mut self.streamed, piece, Delta::Text, on_delta),
            Kind::Reasoning => grow(&mut self.streamed, piece, Delta::Reasoning, on_delta),
            Kind::Call => self.streamed += piece,
        }
    }

    fn close(&mut self, fields: &Value, on_delta: OnDelta<'_>) {
        let arguments = text(&fields["arguments"]);
        if !arguments.is_empty() {
            arguments.clone_into(&mut self.streamed);
        } else if self.streamed.is_empty() {
            let parts = items(&fields["summary"]).chain(items(&fields["content"]));
            let words = parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str()));
            self.extend(&Vec::from_iter(words).join("\n\n"), on_delta);
        }
        for (key, value) in fields.as_object().into_iter().flatten() {
            // The start of a reasoning item may hold only the start of what is encrypted.
            if !value.is_null() || !self.is_done {
                self.fields[key] = value.clone();
            }
        }
        self.is_done = true;
    }

    fn add_to(self, content: &mut Vec<Block>) {
        let keep = |key: &str, field| {
            let value = text(&self.fields[field]);
            (!value.is_empty()).then(|| (key.to_owned(), Value::from(value)))
        };
        match self.kind {
            Kind::Message if self.streamed.trim().is_empty() => {}
            Kind::Message => {
                // The id matters only as the sequel of reasoning.
                let has_reasoned = content.iter().any(|b| matches!(b, Block::Reasoning { .. }));
                let id = keep(ITEM_ID, "id").filter(|_| has_reasoned);
                let opaque = Map::from_iter(id.into_iter().chain(keep(PHASE, "phase")));
                if !opaque.is_empty() {
                    let text = String::new();
                    content.push(Block::Reasoning { text, opaque });
                }
                let text = self.streamed;
                content.push(Block::Text { text });
            }
            Kind::Reasoning => {
                let opaque = Map::from_iter(self.replay().map(|item| (ITEM.to_owned(), item)));
                let text = self.streamed;
                if !text.is_empty() || !opaque.is_empty() {
                    content.push(Block::Reasoning { text, opaque });
                }
            }
            Kind::Call => content.push(Block::ToolCall(
                ToolCall::new(
                    text(&self.fields["call_id"]).trim(),
                    text(&self.fields["name"]).trim(),
                    parse_arguments(self.streamed),
                )
                .with_opaque(Map::from_iter(keep(ITEM_ID, "id"))),
            )),
        }
    }

    /// None unless the item holds the whole reasoning, since the server has stored nothing.
    fn replay(&self) -> Option<Value> {
        let is_filled = |field: &&str| {
            let value = &self.fields[field];
            !text(value).is_empty() || items(value).next().is_some()
        };
        if !self.is_done || !["encrypted_content", "content"].iter().any(is_filled) {
            return None;
        }
        let mut item = json!({ "type": "reasoning", "summary": [] });
        let fields = ["id", "summary", "content", "encrypted_content"];
        for field in fields.into_iter().filter(is_filled) {
            item[field] = self.fields[field].clone();
        }
        Some(item)
    }
}
