//! Command hooks, in Claude Code's format.

mod calls;
mod events;
mod exports;
mod failures;
mod sources;

use serde_json::{Value, json};

use crate::support::{Project, Reply, Server, Terminal};

/// A command that adds its input to the log that [`recorded`] reads.
const RECORD: &str = r#"cat >> "$HOME/log""#;

/// The list that an event's key holds.
fn group(matcher: &str, command: &str) -> Value {
    json!([{ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] }])
}

/// A user whose only setting is this hook.
fn hooked(event: &str, matcher: &str, command: &str) -> Project {
    with_hooks(json!({ event: group(matcher, command) }))
}

fn with_hooks(hooks: Value) -> Project {
    let project = Project::new();
    project.settings(&json!({ "hooks": hooks }));
    project
}

/// A command that prints `reply`.
fn replying(reply: Value) -> String {
    format!("echo '{reply}'")
}

fn specific(fields: Value) -> String {
    replying(json!({ "hookSpecificOutput": fields }))
}

fn recorded(project: &Project) -> Vec<Value> {
    let log = std::fs::read_to_string(project.user.join("log")).unwrap_or_default();
    let whole = log.split_inclusive('\n').filter(|it| it.ends_with('\n'));
    Vec::from_iter(whole.map(|line| serde_json::from_str(line).unwrap()))
}

fn ok() -> Server {
    Server::scripted(|_| Reply::text("Ok."))
}

fn runs(command: &str) -> Server {
    let call = Reply::bash(command);
    Server::new([call, Reply::text("Done.")])
}

fn open(project: &Project, server: &Server, args: &[&str]) -> Terminal {
    project.share_compiled_code();
    let terminal = Terminal::sized(&project.command_for(server, args), 120, 40);
    terminal.wait_for("openai:test");
    terminal
}
