//! The user's home and the workspace: all that says where an agent's files are.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_packages::{Scope, TrustStore};
use agent_system::{Home, Workspace};

use crate::{
    Error,
    sessions::{FileStore, SessionStore},
    settings::FirstSeen,
};

#[derive(Clone)]
pub struct Place {
    pub(crate) home: Home,
    pub(crate) workspace: Workspace,
    pub(crate) store: Arc<dyn SessionStore>,
    pub(crate) first_seen: FirstSeen,
}

impl Place {
    /// The workspace around `folder`.
    pub fn new(folder: &Path, home: &Path) -> Result<Self, Error> {
        Self::with_home(folder, Home::at(home))
    }

    pub(crate) fn with_home(folder: &Path, home: std::io::Result<Home>) -> Result<Self, Error> {
        let home =
            home.map_err(|error| Error::Usage(format!("cannot find agent's home: {error}")))?;
        let workspace = Workspace::around(folder, &home).map_err(|error| {
            Error::Usage(format!(
                "cannot work in {}: {error}. Name a folder that exists",
                folder.display()
            ))
        })?;
        Ok(Self {
            store: Arc::new(FileStore::of(&home)),
            first_seen: FirstSeen::default(),
            home,
            workspace,
        })
    }

    pub fn root(&self) -> &Path {
        self.workspace.root()
    }

    /// Where a front end keeps what the user has typed.
    pub fn history_file(&self) -> PathBuf {
        self.home.prompt_history()
    }

    /// Where a gateway keeps its state, out of the reach of tools.
    pub fn gateway_folder(&self, name: &str) -> PathBuf {
        self.home.gateways().join(name)
    }

    /// A path that the user typed, from the current directory and with its links followed.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, Error> {
        let target = self.workspace.target(path);
        Ok(target.map_err(Error::io("read", path))?.path)
    }

    /// The project's `.agent` folder, unless that is the user's own, as it is in the home folder.
    pub(crate) fn project_folder(&self) -> Option<PathBuf> {
        let folder = self.root().join(".agent");
        let is_home = self
            .workspace
            .target(&folder)
            .is_ok_and(|target| target.path == self.home.root());
        (!is_home).then_some(folder)
    }

    pub(crate) fn project_scope(&self) -> Scope {
        Scope::Project(self.workspace.repository())
    }

    pub(crate) fn trust(&self) -> TrustStore {
        TrustStore::new(&self.home)
    }

    /// Withdraws all trust in this project. Returns whether there was any.
    pub fn untrust_project(&self) -> Result<bool, Error> {
        let grants = self.trust().update(&self.project_scope(), std::mem::take)?;
        Ok(!grants.is_empty())
    }
}
