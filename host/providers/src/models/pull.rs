//! Has Ollama download a model.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Models, ServerError};

const MAX_LINE_BYTES: usize = 1 << 20;

pub struct PullProgress {
    /// In bytes, over all of the model's files that are known so far.
    pub completed: u64,
    pub total: u64,
}

impl Models {
    /// Dropping the future stops the download, and Ollama goes on from there the next time.
    pub async fn pull(
        &self,
        provider: &str,
        model: &str,
        mut on_progress: impl FnMut(PullProgress),
    ) -> Result<(), ServerError> {
        let server = self.server(provider)?;
        let failed = |cause: &str| {
            let (model, cause) = (server.quote(model), server.quote(cause));
            ServerError::Failed(format!(
                "{model} could not be pulled: {cause}. Check its name at \
                 https://ollama.com/library, the network and the disk's free space."
            ))
        };
        let request = server.post("/api/pull", &json!({ "model": model }));
        let mut response = server.send(request).await?;
        let (mut pending, mut files) = (Vec::new(), HashMap::new());
        while pending.len() <= MAX_LINE_BYTES
            && let Some(chunk) = (response.chunk().await).map_err(|it| server.unreachable(it))?
        {
            pending.extend_from_slice(&chunk);
            let mut events = serde_json::Deserializer::from_slice(&pending).into_iter::<Value>();
            for event in events.by_ref().map_while(Result::ok) {
                if let Some(error) = event["error"].as_str() {
                    return Err(failed(error));
                } else if event["status"] == "success" {
                    return Ok(());
                } else if let Some(total) = event["total"].as_u64() {
                    let completed = event["completed"].as_u64().unwrap_or(0).min(total);
                    files.insert(event["digest"].to_string(), (completed, total));
                }
            }
            let read = events.byte_offset();
            pending.drain(..read);
            on_progress(PullProgress {
                completed: files.values().map(|it| it.0).fold(0, u64::saturating_add),
                total: files.values().map(|it| it.1).fold(0, u64::saturating_add),
            });
        }
        Err(failed("the server stopped before the end"))
    }
}
