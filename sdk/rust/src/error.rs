//! The one error that the host gives.

use std::fmt;

use crate::wit::types;

/// Why the host did not do what the plugin asked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The manifest, the user's rules or the mode forbid it. The text says what would allow it.
    Refused(String),
    /// It is over a limit: a file's size, the store's quota, the model's window.
    TooLarge(String),
    /// It was allowed, and went wrong.
    Failed(String),
}

impl Error {
    pub(crate) fn failed(what: impl fmt::Display, why: impl fmt::Display) -> Self {
        Self::Failed(format!("{what}: {why}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(why) => write!(f, "refused: {why}"),
            Self::TooLarge(why) => write!(f, "too large: {why}"),
            Self::Failed(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<types::Error> for Error {
    fn from(error: types::Error) -> Self {
        match error {
            types::Error::Refused(why) => Self::Refused(why),
            types::Error::TooLarge(why) => Self::TooLarge(why),
            types::Error::Failed(why) => Self::Failed(why),
        }
    }
}
