//! Language servers: a toy one for the rules and the failures, and basedpyright for real.

mod edits;
mod python;
mod tool;
mod trust;

use serde_json::{Value, json};

use crate::support::{
    Project,
    calls::{edit, read, write},
    repository,
};

/// Only ends a hung test: the wait is over as soon as the server has answered.
const PATIENT: u32 = 120;

fn toy(flags: &[&str]) -> Value {
    let script = repository().join("tests/language_servers/server.py");
    let args = [&[script.to_str().unwrap()], flags].concat();
    json!({ "command": "python3", "args": args, "extensions": [".TOY"], "waitSeconds": PATIENT })
}

fn untrusted(server: &Value) -> Project {
    let project = Project::new();
    project.settings(&json!({ "languageServers": { "toy": server } }));
    project
}

fn trusted(server: &Value) -> Project {
    let project = untrusted(server);
    project.run(&["trust", "-y"]).success();
    project
}

/// The id of each process that the toy server has been.
fn starts(project: &Project) -> Vec<String> {
    let starts = std::fs::read_to_string(project.root.join("starts")).unwrap_or_default();
    starts.lines().map(str::to_owned).collect()
}

fn lsp(action: &str, path: &str, symbol: &str) -> (&'static str, Value) {
    let input = json!({ "action": action, "path": path, "symbol": symbol });
    ("lsp", input)
}

/// What was added to a call's own result.
fn added(result: &str) -> &str {
    result.split_once("\n\n").map_or("", |(_, added)| added)
}
