//! Ollama's native API: of its four, the only one on which a request can size the window.

mod reply;
mod request;

use agent_core::ModelRequest;

use super::{Decoder, Earlier, Framing, Model, Protocol};

pub(super) struct Ollama;

impl Protocol for Ollama {
    fn path(&self) -> &'static str {
        "/api/chat"
    }

    /// People know Ollama's address with `/v1` or `/api` at its end as well.
    fn route(&self, base: &str, _model: &str) -> String {
        let root = base.trim_end_matches("/v1").trim_end_matches("/api");
        format!("{root}{}", self.path())
    }

    fn framing(&self) -> Framing {
        Framing::Lines
    }

    fn encode(
        &self,
        _earlier: &mut Earlier,
        model: &Model,
        request: ModelRequest<'_>,
    ) -> serde_json::Result<Vec<u8>> {
        request::encode(model, request)
    }

    fn decoder(&self, model: &Model) -> Box<dyn Decoder> {
        let options = model.extra_fields.get("options");
        let window = options.and_then(|options| options["num_ctx"].as_u64());
        Box::new(reply::Draft::new(window.unwrap_or(model.context_window)))
    }
}
