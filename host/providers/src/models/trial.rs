//! Finds out whether a model answers a request like ours.

use std::sync::Arc;

use agent_core::{Delta, ModelRequest, Provider, ProviderError, ToolSpec};
use agent_protocol::Message;
use serde_json::json;
use tokio::sync::mpsc;

/// It offers a tool, which some models refuse. The first word of a reply is proof enough.
pub async fn try_out(provider: &dyn Provider) -> Result<(), ProviderError> {
    provider.prepare().await;
    let tool = ToolSpec::new(
        "read",
        "Read a file.",
        json!({ "type": "object", "properties": { "path": { "type": "string" } } }),
    );
    let (messages, tools) = ([Arc::new(Message::user("Say hello."))], [Arc::new(tool)]);
    let request = ModelRequest::new("trial", "Answer in one word.", &messages);
    let request = request.with_tools(&tools, &[]);
    let (sender, mut deltas) = mpsc::unbounded_channel();
    let mut on_delta = |delta| _ = sender.send(delta);
    let first_word = async { while let Some(Delta::Retry { .. }) = deltas.recv().await {} };
    tokio::select! {
        biased;
        result = provider.complete(request, &mut on_delta) => result.map(drop),
        () = first_word => Ok(()),
    }
}
