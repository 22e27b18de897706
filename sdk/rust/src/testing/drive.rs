//! Calls a plugin as the host would.

use serde_json::Value;

use crate::{Plugin, message::Message, tool::Output, widget::Line, wit::types::Entry};

/// For tests. Each error is the text that the host would get.
impl Plugin {
    /// Calls a tool.
    pub fn call_tool(&self, name: &str, input: Value) -> Result<Output, String> {
        self.tools.with(name, |run| run(&input.to_string()))
    }

    /// Runs a command.
    pub fn run_command(&self, name: &str, arguments: &str) -> Result<String, String> {
        self.commands.with(name, |command| (command.run)(arguments))
    }

    /// What a command offers after `typed`.
    pub fn complete_command(&self, name: &str, typed: &str) -> Result<Vec<String>, String> {
        self.commands
            .with(name, |command| (command.complete)(typed))
    }

    /// Gives a hook an event, whichever tools it watches, and returns the reply.
    pub fn fire_hook(&self, event: &str, payload: Value) -> Result<Value, String> {
        self.hooks.with(event, |handle| {
            Ok(serde_json::from_str(&handle(&payload.to_string())?)?)
        })
    }

    /// Draws a widget.
    pub fn render_widget(&self, name: &str) -> Result<Vec<Line>, String> {
        self.widgets.with(name, |widget| (widget.render)())
    }

    /// Runs a strategy on a [`Request`](crate::compaction::Request).
    pub fn run_compaction(&self, name: &str, request: Value) -> Result<Vec<Message>, String> {
        self.strategies.with(name, |compact| {
            Ok(serde_json::from_str(&compact(&request.to_string())?)?)
        })
    }

    /// Gives a provider a [`Request`](crate::provider::Request), and returns its reply's pieces.
    pub fn run_provider(&self, name: &str, request: Value) -> Result<Vec<Value>, String> {
        let done = self.providers.with(name, |it| it(&request.to_string()));
        let pieces = super::state(|state| std::mem::take(&mut state.pieces));
        done.map(|()| pieces)
    }

    /// What the host is told, by kind and then by name, as in
    /// `plugin.listing()["tools"]["count"]["parameters"]`.
    pub fn listing(&self) -> Value {
        let kinds = [
            ("tools", self.tools.entries()),
            ("commands", self.commands.entries()),
            ("hooks", self.hooks.entries()),
            ("themes", self.themes.entries()),
            ("widgets", self.widgets.entries()),
            ("compaction", self.strategies.entries()),
            ("providers", self.providers.entries()),
        ];
        let details = |entry: Entry| {
            let details: Value = entry.details.parse().unwrap_or_default();
            (entry.name, details)
        };
        let kinds = kinds.into_iter().filter(|(_, entries)| !entries.is_empty());
        kinds
            .map(|(kind, entries)| (kind, Value::from_iter(entries.into_iter().map(details))))
            .collect()
    }
}
