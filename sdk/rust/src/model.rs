//! Single completions from the session's model, with no tools. It takes `"model": true`.

use crate::{Error, host};

/// The reply's text, or [`Error::TooLarge`] if the request does not fit the model's window.
///
/// The call's clock stops meanwhile. One call can ask for up to 64.
pub fn complete(system: &str, prompt: &str) -> Result<String, Error> {
    Ok(host::model::complete(system, prompt)?)
}
