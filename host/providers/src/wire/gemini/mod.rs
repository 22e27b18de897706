//! Google's Interactions, without state on the server: each request carries every step.

mod reply;
mod request;

use agent_core::ModelRequest;

use super::{Decoder, Earlier, Model, Protocol};
use crate::config::Key;

/// The opaque key for the signature of a thought.
const SIGNATURE: &str = "thought_signature";

pub(super) struct Gemini;

impl Protocol for Gemini {
    fn path(&self) -> &'static str {
        "/interactions"
    }

    /// Only the beta version knows aliases such as `gemini-flash-latest`.
    fn route(&self, base: &str, model: &str) -> String {
        let needs_beta = base.ends_with("/v1beta") || model.ends_with("-latest");
        let version = if needs_beta { "/v1beta" } else { "/v1" };
        let root = base.trim_end_matches("/v1beta").trim_end_matches("/v1");
        format!("{root}{version}{}", self.path())
    }

    fn headers(&self, _model: &Model, key: Option<&Key>) -> Vec<(&'static str, String)> {
        Vec::from_iter(key.map(|key| ("x-goog-api-key", key.value.clone())))
    }

    fn encode(
        &self,
        _earlier: &mut Earlier,
        model: &Model,
        request: ModelRequest<'_>,
    ) -> serde_json::Result<Vec<u8>> {
        request::encode(model, request)
    }

    fn decoder(&self, _model: &Model) -> Box<dyn Decoder> {
        Box::<reply::Draft>::default()
    }
}
