//! Keeps secrets out of what tools give back.

use std::borrow::Cow;

use agent_protocol::{Part, ToolResult};

pub trait Redact: Send + Sync {
    /// The text with a mask in the place of each secret. It is borrowed if it has none.
    fn redact<'a>(&self, text: &'a str) -> Cow<'a, str>;
}

pub(crate) fn redact(result: &mut ToolResult, redactor: &dyn Redact) {
    let texts = result.content.iter_mut().filter_map(|part| match part {
        Part::Text { text } | Part::Context { text, .. } => Some(text),
        _ => None,
    });
    for text in texts.chain(&mut result.diff) {
        if let Cow::Owned(masked) = redactor.redact(text) {
            *text = masked;
        }
    }
}
