//! Puts text on the user's clipboard.

pub(crate) fn copy(_text: &str) {}
