//! The status line.

use serde_json::json;

use super::*;
use crate::support::Reply;

#[test]
fn it_follows_the_branch_the_window_and_the_plugins_that_wait() {
    let project = Project::new();
    let manifest = json!({"name": "fresh", "version": "1.0.0", "description": "New."});
    project.write(".agent/plugins/fresh/plugin.json", manifest.to_string());
    project.write(".agent/plugins/fresh/plugin.js", "");
    project.settings(&json!({"providers": {"openai": {"contextWindow": 100_000}}}));
    let server = Server::new([
        Reply::bash("git switch -q -c topic"),
        Reply::text("Done.").input_tokens(42_000),
    ]);
    let mut terminal = Terminal::sized(&project.command_for(&server, &["-y"]), 110, 24);
    terminal.wait_for("openai:test · ~/work (main)");
    terminal.send("Go.\r");
    terminal.wait_for("~/work (topic)");
    terminal.wait_for("1 untrusted plugin · 42% context · 42k in · 10 out");
    terminal.resize(60, 15);
    terminal.wait_for("ask mode · openai:test         1 untrusted · 42% context");
}
