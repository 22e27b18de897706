//! The plugin's own settings.

use serde::de::DeserializeOwned;

use crate::{Error, host};

/// The manifest's `settings`, with the user's `plugins.settings.NAME` over them.
///
/// The plugin starts afresh when they change, so it may keep them in memory.
pub fn get<T: DeserializeOwned>() -> Result<T, Error> {
    let mismatch = |why| Error::failed("correct this plugin's entry in `plugins.settings`", why);
    // By way of a value, since a line and column would be those of no file that the user has.
    let settings = serde_json::from_str(&host::settings::get()).map_err(mismatch)?;
    serde_json::from_value(settings).map_err(mismatch)
}
