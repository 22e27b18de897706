//! OpenAI's Chat Completions, which most other servers speak as well.

mod calls;
mod reply;
mod request;

use agent_core::ModelRequest;

use super::{Decoder, Earlier, Model, Protocol, bearer};
use crate::config::Key;

/// The fields in which servers stream reasoning, and expect it back.
const REASONING_CONTENT: &str = "reasoning_content";
const REASONING: &str = "reasoning";

/// The opaque key for which of those fields a reasoning block came in.
const FIELD: &str = "field";
/// A field and opaque key for OpenRouter's signed or encrypted reasoning.
const REASONING_DETAILS: &str = "reasoning_details";
/// A field and opaque key for Gemini's signature on a call.
const EXTRA_CONTENT: &str = "extra_content";

pub(super) struct Chat;

impl Protocol for Chat {
    fn path(&self) -> &'static str {
        "/chat/completions"
    }

    fn headers(&self, model: &Model, key: Option<&Key>) -> Vec<(&'static str, String)> {
        let mut headers = Vec::from_iter(key.map(bearer));
        if model.is_from("openrouter") {
            // It names the program in the user's list of activity.
            headers.push(("x-openrouter-title", "agent".into()));
        }
        headers
    }

    fn encode(
        &self,
        earlier: &mut Earlier,
        model: &Model,
        request: ModelRequest<'_>,
    ) -> serde_json::Result<Vec<u8>> {
        request::encode(earlier, model, request)
    }

    fn decoder(&self, _model: &Model) -> Box<dyn Decoder> {
        Box::<reply::Draft>::default()
    }
}
