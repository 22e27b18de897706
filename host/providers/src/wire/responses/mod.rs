//! OpenAI's Responses, without state on the server: each request carries every item.

mod reply;
mod request;

use agent_core::ModelRequest;

use super::{Decoder, Earlier, Model, Protocol};

/// The opaque key for a reasoning item as it is to be sent back.
const ITEM: &str = "item";
/// The opaque key for the id of a call's item, or of a message's.
const ITEM_ID: &str = "item_id";
/// The opaque key for whether a message comments on the work or is the answer.
///
/// A text block has no opaque data, so a wordless reasoning block before it holds this and its id.
const PHASE: &str = "phase";

pub(super) struct Responses;

impl Protocol for Responses {
    fn path(&self) -> &'static str {
        "/responses"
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
        let limit = model.extra_fields.get("max_output_tokens");
        let limit = limit.map_or(model.max_output_tokens, |limit| limit.as_u64());
        Box::new(reply::Draft::new(limit))
    }
}
