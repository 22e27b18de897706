//! The layout of `$AGENT_HOME`, and what else of the user's an agent may take its settings from.

use std::{
    env, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use tempfile::TempDir;

use crate::paths;

/// No tool or plugin may read or write these.
const PRIVATE: [&str; 6] = ["keys", "trust", "cache", "data", "checkpoints", "gateways"];
/// Nor may a guest's, since these hold what others have said.
const PRIVATE_FROM_GUESTS: [&str; 4] = ["sessions", "outputs", "history.jsonl", "logs"];

#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
    /// Whether it is the user's own, and not one that an application keeps.
    is_users: bool,
    reads_environment: bool,
    /// The name of who uses it, unless that is its owner.
    guest: Option<String>,
    /// Deletes a temporary one, once its last user has gone.
    _scratch: Option<Arc<TempDir>>,
}

impl Home {
    /// `$AGENT_HOME`, or else `~/.agent`. It need not exist yet.
    pub fn from_env() -> io::Result<Self> {
        let set = env::var_os("AGENT_HOME")
            .filter(|path| !path.is_empty())
            .map(PathBuf::from);
        let root = set
            .or_else(|| Some(env::home_dir()?.join(".agent")))
            .ok_or_else(|| {
                io::Error::other(
                    "there is no home folder; set AGENT_HOME to a folder for agent's files",
                )
            })?;
        Ok(Self {
            is_users: true,
            ..Self::at(&root)?
        })
    }

    pub fn at(root: &Path) -> io::Result<Self> {
        Ok(Self {
            root: paths::resolve(&paths::absolute(root, &env::current_dir()?))?,
            is_users: false,
            reads_environment: true,
            guest: None,
            _scratch: None,
        })
    }

    pub fn temporary() -> io::Result<Self> {
        let scratch = TempDir::with_prefix("agent-")?;
        let home = Self::at(&scratch.path().join("home"))?;
        Ok(Self {
            _scratch: Some(Arc::new(scratch)),
            ..home
        })
    }

    #[must_use]
    pub fn with_environment(self, reads_environment: bool) -> Self {
        Self {
            reads_environment,
            ..self
        }
    }

    /// The name must be fit for a file.
    #[must_use]
    pub fn with_guest(self, guest: Option<String>) -> Self {
        Self { guest, ..self }
    }

    pub fn reads_environment(&self) -> bool {
        self.reads_environment
    }

    /// An environment variable, if those are to be read, without the whitespace that files and
    /// clipboards add. Blank counts as unset.
    pub fn variable(&self, name: &str) -> Option<String> {
        let value = self.reads_environment.then(|| env::var(name).ok())??;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// `~`, where other agents keep skills and commands, if this is the user's own home.
    pub fn user_folder(&self) -> Option<PathBuf> {
        self.is_users.then(env::home_dir)?
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn settings(&self) -> PathBuf {
        self.root.join("settings.json")
    }

    pub fn plugins(&self) -> PathBuf {
        self.root.join("plugins")
    }

    pub fn marketplaces(&self) -> PathBuf {
        self.root.join("marketplaces.json")
    }

    pub fn sessions(&self) -> PathBuf {
        self.root.join("sessions")
    }

    /// The long tool outputs of one session.
    pub fn outputs(&self, session_id: &str) -> PathBuf {
        self.root.join("outputs").join(session_id)
    }

    pub fn prompt_history(&self) -> PathBuf {
        self.root.join("history.jsonl")
    }

    pub fn keys(&self) -> PathBuf {
        self.root.join("keys")
    }

    /// What plugins store. Each guest has a folder apart, under a name that no plugin can have.
    pub fn data(&self) -> PathBuf {
        match &self.guest {
            Some(guest) => self.root.join("data/.guests").join(guest),
            None => self.root.join("data"),
        }
    }

    pub fn gateways(&self) -> PathBuf {
        self.root.join("gateways")
    }

    pub(crate) fn checkpoints(&self) -> PathBuf {
        self.root.join("checkpoints")
    }

    pub fn logs(&self) -> PathBuf {
        self.root.join("logs")
    }

    pub fn trust(&self) -> PathBuf {
        self.root.join("trust")
    }

    pub fn cache(&self) -> PathBuf {
        self.root.join("cache")
    }

    /// The private folders, both by name and where they lead if they are links.
    pub(crate) fn private_folders(&self) -> Vec<PathBuf> {
        let mut folders = PRIVATE.map(|name| self.root.join(name)).to_vec();
        if self.guest.is_some() {
            folders.extend(PRIVATE_FROM_GUESTS.map(|name| self.root.join(name)));
        }
        let links = folders.iter().filter(|folder| folder.is_symlink());
        let targets: Vec<_> = links
            .filter_map(|folder| paths::resolve(folder).ok())
            .collect();
        folders.extend(targets);
        folders
    }
}
