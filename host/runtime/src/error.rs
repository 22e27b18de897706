//! Why an agent could not start, or a command could not do its job.

use std::{fmt::Display, path::Path};

/// Each holds a whole message: what failed, on what, and what to do next.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings or the options are wrong.
    #[error("{0}")]
    Usage(String),
    /// The session is open elsewhere.
    #[error("{0}")]
    Busy(String),
    /// Anything else, such as a file that cannot be written.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub(crate) fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    pub(crate) fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    /// For `map_err`, with a `doing` such as "read".
    pub(crate) fn io(doing: &str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |error| {
            let path = path.display();
            Self::Failed(format!(
                "cannot {doing} {path}: {error}. Check its permissions and the disk's free space"
            ))
        }
    }
}

#[doc(hidden)]
impl From<agent_packages::TrustError> for Error {
    fn from(error: agent_packages::TrustError) -> Self {
        Self::failed(error)
    }
}
