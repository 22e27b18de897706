//! The file, search and shell tools.
//!
//! They hold no state. What must be remembered between calls is kept in the session.

mod ask;
mod bash;
mod blocking;
mod builtin;
mod files;
mod manual;
mod search;
mod sizes;

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use agent_core::{Tool, ToolError, permissions::Target};
use agent_system::{SpillFolder, Workspace, sandbox::Fence};

pub use crate::{
    bash::{command_line, list_jobs},
    manual::Manual,
    search::FileFinder,
};
use crate::{
    builtin::{Builtin, offer},
    manual::WithManual,
};

/// The names of the [`builtin`] tools, in their order.
pub const NAMES: [&str; 8] = [
    files::Read::NAME,
    files::Write::NAME,
    files::Edit::NAME,
    bash::Bash::NAME,
    search::Grep::NAME,
    search::Glob::NAME,
    bash::Job::NAME,
    ask::AskUser::NAME,
];

/// What the tools work with.
pub struct Toolkit {
    pub workspace: Arc<Workspace>,
    pub fence: Arc<Fence>,
    pub spill: SpillFolder,
    pub redactor: Arc<agent_system::redaction::Redactor>,
    /// The environment variables that commands do not inherit.
    pub hidden_variables: Vec<String>,
    pub manual: Manual,
    /// Looked for at the first command.
    pub shell: OnceLock<PathBuf>,
}

/// `ask_user` is among them only where a person is there. Creating them does no I/O.
pub fn builtin(toolkit: Toolkit, attended: bool) -> Vec<Arc<dyn Tool>> {
    let toolkit = Arc::new(toolkit);
    let mut tools: Vec<Arc<dyn Tool>> = vec![
        Arc::new(WithManual {
            read: offer::<files::Read>(&toolkit),
            manual: toolkit.manual,
        }),
        offer::<files::Write>(&toolkit),
        offer::<files::Edit>(&toolkit),
        offer::<bash::Bash>(&toolkit),
        offer::<search::Grep>(&toolkit),
        offer::<search::Glob>(&toolkit),
        offer::<bash::Job>(&toolkit),
    ];
    tools.extend(attended.then(|| offer::<ask::AskUser>(&toolkit)));
    tools
}

impl Toolkit {
    fn target(&self, path: &str) -> Result<Target, ToolError> {
        self.workspace.target(path).map_err(|error| {
            ToolError(format!(
                "Cannot resolve {path}: {error}. Check the links on that path."
            ))
        })
    }
}
