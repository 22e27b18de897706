//! Calls of the built-in tools, as `Project::calls` takes them.

use serde_json::{Value, json};

pub(crate) type Call = (&'static str, Value);

pub(crate) fn read(path: &str) -> Call {
    ("read", json!({ "path": path }))
}

pub(crate) fn write(path: &str, content: &str) -> Call {
    ("write", json!({ "path": path, "content": content }))
}

pub(crate) fn edit(path: &str, old: &str, new: &str) -> Call {
    let input = json!({ "path": path, "old_text": old, "new_text": new });
    ("edit", input)
}

pub(crate) fn bash(command: &str) -> Call {
    ("bash", json!({ "command": command }))
}
