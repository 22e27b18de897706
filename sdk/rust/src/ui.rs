//! Speaks to the user. All that is shown names the plugin.
//!
//! A question is [refused](Error::Refused) when nobody is there to answer, and after 20 in one
//! call. The call's clock stops while the user is being asked.

use crate::{Error, host::ui, wit::ui::Level};

/// Shows a notice. After 20 of any level in one call, the rest are dropped.
pub fn info(text: &str) {
    ui::notify(Level::Info, text);
}

/// Shows a warning.
pub fn warn(text: &str) {
    ui::notify(Level::Warning, text);
}

/// Shows an error.
pub fn error(text: &str) {
    ui::notify(Level::Error, text);
}

/// In a tool, shows how far it has come, in place of the last such text.
pub fn progress(text: &str) {
    ui::progress(text);
}

/// Asks for a yes or a no.
pub fn confirm(question: &str) -> Result<bool, Error> {
    Ok(ui::confirm(question)?)
}

/// The index of the chosen one of up to 1,000 options, or none if the user declined.
pub fn select(question: &str, options: &[impl AsRef<str>]) -> Result<Option<usize>, Error> {
    let options = Vec::from_iter(options.iter().map(|option| option.as_ref().to_owned()));
    Ok(ui::select(question, &options)?.map(|index| index as usize))
}

/// A line of text, or none if the user declined.
pub fn input(question: &str) -> Result<Option<String>, Error> {
    Ok(ui::input(question)?)
}

/// In a command, puts text in the prompt for the user to edit and send.
pub fn draft(text: &str) -> Result<(), Error> {
    Ok(ui::draft(text)?)
}
