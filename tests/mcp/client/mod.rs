//! The agent as a client.

mod failures;
mod interface;
mod reference;
mod rights;
mod secrets;
mod tools;

use serde_json::{Value, json};

use super::mock;
use crate::support::Project;

/// A user whose one server is `db`.
fn user_of(server: &Value) -> Project {
    let project = Project::new();
    project.settings(&json!({ "mcpServers": { "db": server } }));
    project
}

fn with(mut server: Value, key: &str, value: impl Into<Value>) -> Value {
    server[key] = value.into();
    server
}

fn call(project: &Project, flags: &[&str], tool: &str) -> String {
    project.call(flags, &format!("mcp__db__{tool}"), json!({}))
}
