//! What the sessions of one workspace share.

use std::{fmt, path::PathBuf, sync::Arc};

use super::{Builder, Session};
use crate::{
    Driver, Error, Options, Place, SessionChoice,
    plugins::Plugins,
    sessions::{SessionStore, Sessions, Summary},
};

/// A workspace with its model, tools, plugins and sessions. Clones share compiled plugins and
/// running servers, so make one and open any number of sessions from it.
#[derive(Clone)]
pub struct Agent {
    pub(super) plugins: Arc<Plugins>,
}

impl fmt::Debug for Agent {
    /// Leaves out the settings, which may hold keys.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent")
            .field("folder", &self.place().root())
            .finish_non_exhaustive()
    }
}

impl Agent {
    /// Starts to describe an agent that works in `folder`.
    pub fn builder(folder: impl Into<PathBuf>) -> Builder {
        Builder::new(folder.into())
    }

    /// Opens a session, whose engine runs as a task of the current Tokio runtime.
    pub async fn open(&self, choice: SessionChoice) -> Result<Session, Error> {
        let driver = self.driver(choice).await?;
        Ok(Session::start(driver, self.options().native.approver()))
    }

    /// The stored sessions that have a message, of every workspace and the latest first. Like
    /// [`delete`](Self::delete), it blocks until the store has answered.
    pub fn sessions(&self) -> Result<Vec<Summary>, Error> {
        Sessions(self.place()).list()
    }

    /// Deletes a stored session that is not open.
    pub fn delete(&self, id: &str) -> Result<(), Error> {
        Sessions(self.place()).delete(id)
    }

    /// A session whose engine has not started.
    #[doc(hidden)]
    pub async fn driver(&self, choice: SessionChoice) -> Result<Driver, Error> {
        Driver::open(self.plugins.clone(), &choice).await
    }

    #[doc(hidden)]
    pub fn plugins(&self) -> &Plugins {
        &self.plugins
    }

    #[doc(hidden)]
    pub fn store(&self) -> Arc<dyn SessionStore> {
        self.place().store.clone()
    }

    #[doc(hidden)]
    pub fn place(&self) -> &Place {
        &self.plugins.place
    }

    #[doc(hidden)]
    pub fn options(&self) -> &Options {
        &self.plugins.options
    }
}
