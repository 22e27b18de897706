//! Talking to models: their streams, their failures, their reasoning and their settings.

mod failures;
mod protocols;
mod reasoning;
mod settings;
mod streams;
mod vendors;

use serde_json::{Value, json};

use crate::support::{Project, Reply, Run, Server};

const CHAT: &str = "openai:test";
const MESSAGES: &str = "anthropic:test";
const APIS: [&str; 5] = ["chat", "responses", "messages", "gemini", "ollama"];
const DONE: &str = "data: [DONE]\n\n";

/// A project in which `server` is a provider `API-lab` on each protocol, with these settings.
fn project_with(server: &Server, settings: &Value) -> Project {
    let mut providers = json!({});
    for api in APIS {
        let has_version = !matches!(api, "gemini" | "ollama");
        let mut lab = settings.clone();
        lab["api"] = api.into();
        lab["baseUrl"] = (server.url() + if has_version { "/v1" } else { "" }).into();
        providers[format!("{api}-lab")] = lab;
    }
    let project = Project::new();
    project.settings(&json!({ "providers": providers }));
    project
}

/// These values as server-sent events.
fn events(values: &[Value]) -> String {
    let events = values.iter().map(|value| format!("data: {value}\n\n"));
    events.collect()
}

/// A Chat Completions chunk.
fn chunk(delta: Value) -> Value {
    json!({ "choices": [{ "index": 0, "delta": delta }] })
}

/// A whole Chat Completions reply.
fn chat(deltas: impl IntoIterator<Item = Value>, finish_reason: &str) -> Reply {
    let mut chunks = Vec::from_iter(deltas.into_iter().map(chunk));
    chunks.push(json!({ "choices": [{ "delta": {}, "finish_reason": finish_reason }] }));
    Reply::raw(events(&chunks) + DONE)
}

/// The Messages events for blocks that are each a start and its deltas.
fn block_events(blocks: &[&[Value]]) -> Vec<Value> {
    let mut events = vec![json!({ "type": "message_start", "message": {} })];
    for (index, block) in blocks.iter().enumerate() {
        let start = &block[0];
        let delta = |d| json!({ "type": "content_block_delta", "index": index, "delta": d });
        events.push(json!({
            "type": "content_block_start",
            "index": index,
            "content_block": start,
        }));
        events.extend(block[1..].iter().map(delta));
    }
    events
}

/// A whole Messages reply.
fn messages(blocks: &[&[Value]], stop_reason: &str) -> Reply {
    let mut all = block_events(blocks);
    all.push(json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason } }));
    all.push(json!({ "type": "message_stop" }));
    Reply::raw(events(&all))
}

/// One turn in a new project, in which the model gives `reply` and then a last word.
fn turn_with(reply: Reply, flags: &[&str]) -> (Run, Server) {
    let server = Server::new([reply, Reply::text("Done.")]);
    (Project::new().turn(&server, flags), server)
}
