//! Tables of ops for the scriptable guest, each with what the model should read.

use serde_json::{Value, json};

use crate::support::Project;

/// A user who trusts the plugin `probe`, with these capabilities.
pub(super) fn granting(capabilities: Value) -> Project {
    let project = Project::new();
    project.trusted_probe("probe", json!({ "capabilities": capabilities }), json!({}));
    project
}

/// Has the model call `probe` with each op in one turn. Each result must contain its text.
#[track_caller]
pub(super) fn expect(project: &Project, flags: &[&str], cases: &[(Value, &str)]) -> Vec<String> {
    let calls = Vec::from_iter(cases.iter().map(|(op, _)| ("probe", op.clone())));
    let results = project.calls(flags, &calls);
    let mut wrong = String::new();
    for ((op, expected), result) in cases.iter().zip(&results) {
        if !result.contains(expected) {
            let op = op.to_string();
            wrong += &format!("{op:.200}\n  wanted {expected:?}\n  got {result:.600}\n");
        }
    }
    assert!(wrong.is_empty(), "with {flags:?}:\n{wrong}");
    results
}

pub(super) fn op(name: &str) -> Value {
    json!({ "op": name })
}

pub(super) fn with_text(name: &str, text: impl Into<Value>) -> Value {
    json!({ "op": name, "text": text.into() })
}

pub(super) fn with_path(name: &str, path: &str) -> Value {
    json!({ "op": name, "path": path })
}

pub(super) fn read(path: &str) -> Value {
    with_path("read", path)
}

pub(super) fn write(path: &str) -> Value {
    json!({ "op": "write", "path": path, "text": "written" })
}

pub(super) fn exec(arguments: &[&str]) -> Value {
    json!({ "op": "exec", "arguments": arguments })
}

pub(super) fn get(url: &str) -> Value {
    json!({ "op": "http", "url": url })
}

pub(super) fn huge(bytes: usize) -> Value {
    json!({ "op": "huge", "bytes": bytes })
}

pub(super) fn repeat(times: usize, op: Value) -> Value {
    json!({ "op": "repeat", "times": times, "do": op })
}

pub(super) fn seq(ops: &[Value]) -> Value {
    json!({ "op": "seq", "ops": ops })
}
