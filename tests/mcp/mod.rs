//! MCP servers in the agent, and the agent as one.

mod client;
mod managing;
mod moving;
mod serving;
mod sign_in;

use serde_json::{Value, json};

use crate::support::repository;

/// In milliseconds. A loaded machine can take longer than the default to start a server.
const PATIENCE: u32 = 60_000;

/// The settings of a server that runs `server.py` with these flags.
pub(crate) fn mock(flags: &[&str]) -> Value {
    let script = repository().join("tests/mcp/server.py");
    let args = [&[script.to_str().unwrap()], flags].concat();
    json!({ "command": "python3", "args": args, "startupWait": PATIENCE })
}
