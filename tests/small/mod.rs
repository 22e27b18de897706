//! What lets small models do good work, and keeps every model's context small.

mod dialects;
mod images;
mod paths;
mod searching;
mod sizes;
mod stalling;
mod text_calls;

use serde_json::{Value, json};

use crate::support::Reply;

/// The flags for a model of each tier. Both approve calls.
const SMALL: &[&str] = &["-y", "-m", "openai:test-4b"];
const LARGE: &[&str] = &["-y", "-m", "openai:test-70b"];

/// A Chat Completions reply that the scripted model has no shorthand for.
fn chat(delta: Value, finish_reason: &str) -> Reply {
    let chunk = json!({ "choices": [{ "delta": delta, "finish_reason": finish_reason }] });
    Reply::raw(format!("data: {chunk}\n\ndata: [DONE]\n\n"))
}
