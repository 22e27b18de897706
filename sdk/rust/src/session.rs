//! The conversation. [`messages`] takes `"session": "read"`, and the rest `"session": "control"`.

use crate::{Error, host::session, message::Message};

/// The messages that the model would be sent now.
pub fn messages() -> Result<Vec<Message>, Error> {
    serde_json::from_str(&session::messages()?)
        .map_err(|why| Error::failed("cannot read the conversation", why))
}

/// Starts a turn, after any that is running. Plugins can send 20 before the user must send one.
pub fn send_prompt(text: &str) -> Result<(), Error> {
    Ok(session::send_prompt(text)?)
}

/// Switches this session to `provider:model`.
pub fn set_model(model: &str) -> Result<(), Error> {
    Ok(session::set_model(model)?)
}

/// Offers the model only these of the available tools.
pub fn set_tools(names: &[impl AsRef<str>]) -> Result<(), Error> {
    let names = Vec::from_iter(names.iter().map(|name| name.as_ref().to_owned()));
    Ok(session::set_tools(Some(&names))?)
}

/// Offers the model all of the available tools again.
pub fn reset_tools() -> Result<(), Error> {
    Ok(session::set_tools(None)?)
}

/// Names the session in lists.
pub fn set_title(title: &str) -> Result<(), Error> {
    Ok(session::set_title(title)?)
}

/// Compacts the conversation, after any turn that is running. `focus` may be empty.
pub fn compact(focus: &str) -> Result<(), Error> {
    Ok(session::compact(focus)?)
}

/// Leaves this session for a new one, after any turn that is running. Prompts that are sent after
/// this go to the new one.
pub fn start_anew() -> Result<(), Error> {
    Ok(session::start_anew()?)
}
