//! Follows the calls that have no result yet.

use std::time::Instant;

use agent_protocol::{Part, ToolResult};
use serde_json::Value;

use super::{Block, Call, State, Transcript, shown};

impl Transcript {
    /// When the clock of a running call next moves.
    pub(crate) fn next_tick(&self) -> Option<Instant> {
        let ticks =
            self.open_calls
                .values()
                .filter_map(|&entry| match &self.entries[entry].block {
                    Block::Call(call) => call.next_tick(),
                    _ => None,
                });
        ticks.min()
    }

    pub(crate) fn start_call(&mut self, id: &str, name: &str, input: &Value, by_user: bool) {
        let mut call = Call::new(name, input, by_user);
        let last = self.entries.last().map(|entry| &entry.block);
        call.joins_previous =
            call.is_lookup() && matches!(last, Some(Block::Call(last)) if last.is_lookup());
        let entry = self.push(Block::Call(call));
        self.open_calls.insert(id.to_owned(), entry);
    }

    pub(crate) fn rewrite_call(&mut self, id: &str, input: &Value, plugins: &[String]) {
        if let Some(call) = self.open_call(id) {
            call.rewrite(input, plugins);
        }
    }

    pub(crate) fn show_progress(&mut self, id: &str, output: String) {
        self.set_state(id, State::Running(output));
    }

    pub(crate) fn await_user(&mut self, id: &str) {
        self.set_state(id, State::Waiting);
    }

    /// The id of the call that a question of the model's comes from.
    pub(crate) fn asking_call(&self) -> Option<&String> {
        let asks =
            |entry: usize| matches!(&self.entries[entry].block, Block::Call(it) if it.asks());
        let asking = self.open_calls.iter().filter(|&(_, &entry)| asks(entry));
        asking.min_by_key(|&(_, entry)| entry).map(|(id, _)| id)
    }

    pub(crate) fn finish_call(&mut self, result: &ToolResult) {
        let state = match &result.diff {
            _ if result.is_error => State::Failed(shown(&result.content)),
            Some(diff) if !diff.is_empty() => State::Changed {
                diff: diff.clone(),
                remarks: remarks(&result.content).to_owned(),
            },
            _ => State::Done(shown(&result.content)),
        };
        self.set_state(&result.call_id, state);
        self.open_calls.remove(&result.call_id);
    }

    pub(super) fn set_state(&mut self, id: &str, state: State) {
        if let Some(call) = self.open_call(id) {
            call.set_state(state);
        }
    }

    fn open_call(&mut self, id: &str) -> Option<&mut Call> {
        match self.entries[*self.open_calls.get(id)?].block_mut() {
            Block::Call(call) => Some(call),
            _ => None,
        }
    }
}

/// What follows the first paragraph of an edit's result, which says no more than its diff.
fn remarks(parts: &[Part]) -> &str {
    match parts.first() {
        Some(Part::Text { text }) => text.split_once("\n\n").map_or("", |(_, rest)| rest),
        _ => "",
    }
}
