//! A user who has trusted the scriptable guest.

use std::process::Command;

use serde_json::{Value, json};

use super::*;

pub(super) fn reply(value: impl Into<Value>) -> Value {
    json!({"op": "reply", "value": value.into()})
}

/// `script` may also have `capabilities`, which go to the manifest.
pub(super) fn with_probe(script: &Value) -> Project {
    let project = Project::new();
    let fields = json!({
        "capabilities": script.get("capabilities").unwrap_or(&json!({})),
        // Longer than a test waits, so a call that ends was ended by the user.
        "limits": {"timeoutMs": 600_000},
    });
    project.trusted_probe("probe", fields, script.clone());
    project
}

/// The terminal comes first, so that the program ends before its folders go.
pub(super) fn open_probe(script: &Value) -> (Terminal, Project, Server) {
    let (project, server) = (with_probe(script), Server::new([]));
    (open(&project, &server, &[]), project, server)
}

/// Wide enough for the sidebar.
pub(super) fn open_wide(command: &Command) -> Terminal {
    let terminal = Terminal::sized(command, 110, 24);
    terminal.wait_for("openai:test");
    terminal
}
