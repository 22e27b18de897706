//! Anthropic's Messages.

mod conversation;
mod reply;
mod request;
mod thinking;

use agent_core::ModelRequest;
use agent_protocol::Block;

use super::{Decoder, Earlier, Model, Protocol, bearer};
use crate::config::Key;
use conversation::Conversation;

/// The opaque key for the signature of a thinking block.
const SIGNATURE: &str = "signature";
/// The opaque key for thinking that only the provider can read.
const REDACTED: &str = "redacted";
/// The opaque key for the digest of the request that a thinking block answered.
const PREFIX: &str = "prefix";

const VERSION: &str = "2026-10-21";
/// The version that compatible servers and gateways were written for.
const COMPATIBLE_VERSION: &str = "2023-06-01";

pub(super) struct Messages;

impl Protocol for Messages {
    fn path(&self) -> &'static str {
        "/messages"
    }

    fn headers(&self, model: &Model, key: Option<&Key>) -> Vec<(&'static str, String)> {
        let (version, is_compatible) = match model.vendor {
            Some("anthropic") => (VERSION, false),
            _ => (COMPATIBLE_VERSION, true),
        };
        let mut headers = vec![("anthropic-version", version.to_owned())];
        if let Some(key) = key {
            headers.push(bearer(key));
            // Compatible servers read one header or the other.
            if is_compatible && !key.is_token {
                headers.push(("x-api-key", key.value.clone()));
            }
        }
        headers
    }

    fn encode(
        &self,
        _earlier: &mut Earlier,
        model: &Model,
        request: ModelRequest<'_>,
    ) -> serde_json::Result<Vec<u8>> {
        request::encode(model, request.effort, &Conversation::new(model, request)?)
    }

    fn decoder(&self, _model: &Model) -> Box<dyn Decoder> {
        Box::<reply::Draft>::default()
    }

    fn seal(
        &self,
        model: &Model,
        request: ModelRequest<'_>,
        reply: &mut [Block],
    ) -> serde_json::Result<()> {
        let signed = reply.iter_mut().filter_map(|block| match block {
            Block::Reasoning { opaque, .. } if !opaque.is_empty() => Some(opaque),
            _ => None,
        });
        let signed = Vec::from_iter(signed);
        if !signed.is_empty() {
            let digest = Conversation::new(model, request)?.digest()?;
            for opaque in signed {
                opaque.insert(PREFIX.into(), digest.as_str().into());
            }
        }
        Ok(())
    }
}
