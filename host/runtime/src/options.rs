//! What the caller decides for one run.

use std::path::PathBuf;

use serde_json::Value;

use crate::{
    embedding::Native,
    tools::{load_plugin, market},
};

/// The built-in commands that neither reach another session nor change a setting.
const GUESTS_COMMANDS: [&str; 10] = [
    "compact", "context", "diff", "jobs", "mode", "rename", "rewind", "status", "tools", "undo",
];

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Settings by dotted key that environment variables gave, over all the files.
    pub environment: Vec<(String, Value)>,
    /// Likewise, over those and in this order.
    pub settings: Vec<(String, Value)>,
    /// Rules added to those of the settings.
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    /// Answers yes to what the mode and the rules would ask.
    pub approve_all: bool,
    /// Whether a person can answer questions. If not, each is a refusal.
    pub attended: bool,
    /// Whether that person sits at the terminal interface, where they can mend what stops a turn.
    pub in_terminal: bool,
    /// With no model named, use the default of the only provider that has a key.
    pub default_model: bool,
    /// Whether the run starts with a message, so that setup need not suggest one.
    pub has_message: bool,
    /// Whether the run only offers its plugins' tools to another agent.
    pub serves_plugins: bool,
    /// The name of a gateway's user, whose data is kept apart and who cannot change the setup.
    pub guest: Option<String>,
    /// Offer only these tools.
    pub tools: Option<Vec<String>>,
    /// The most model requests in a turn, before a last one that sums up.
    pub max_requests: Option<u32>,
    /// More folders for the workspace.
    pub added_folders: Vec<PathBuf>,
    /// Plugins to run, with the capabilities that their manifests have at the start.
    pub plugin_folders: Vec<PathBuf>,
    pub project_files: ProjectFiles,
    pub native: Native,
}

impl Options {
    pub(crate) fn offers_command(&self, built_in: &str) -> bool {
        self.guest.is_none() || GUESTS_COMMANDS.contains(&built_in)
    }

    /// A plugin that one guest added would run for everyone.
    pub(crate) fn offers_tool(&self, name: &str) -> bool {
        self.guest.is_none() || !(name == load_plugin::NAME || market::NAMES.contains(&name))
    }
}

/// Which of the project's settings, instructions and plugins apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProjectFiles {
    /// Those that need no trust, and those that have it.
    #[default]
    Trusted,
    /// All, as if the user had trusted them.
    All,
    /// None, not even `AGENTS.md`.
    None,
}

/// Which session to open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SessionChoice {
    /// One with an id of its own.
    #[default]
    New,
    /// The workspace's latest.
    Latest,
    /// Opened, or else created.
    Id(String),
    /// Kept in memory only.
    Unsaved,
}
