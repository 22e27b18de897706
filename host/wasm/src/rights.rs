//! All that a loaded plugin's imports act on.

use std::sync::{Arc, atomic::AtomicUsize};

use agent_core::{ToolError, permissions::CommandLine};
use agent_packages::{Capabilities, Granted};
use agent_system::{
    Home, Workspace,
    egress::{Credential, Egress, HostPattern},
    sandbox::Fence,
};
use tokio::sync::Semaphore;

use crate::{Log, Sandbox};

/// Each holds one of the plugin's instances, and may need another for a hook or a tool.
const MAX_SUBAGENTS: usize = 4;

/// What all the plugins of a session have in common.
#[derive(Clone)]
pub struct Surroundings {
    pub sandbox: Arc<Sandbox>,
    /// For the programs that they start.
    pub fence: Arc<Fence>,
    pub home: Home,
    pub workspace: Arc<Workspace>,
    /// A name for the repository that is fit for a file.
    pub project: String,
    /// Describes an argument list for the user's `bash(...)` deny rules.
    pub command_line: fn(&[String], &Workspace) -> Result<CommandLine, ToolError>,
}

/// The secrets that a plugin's manifest names.
#[derive(Clone, Default, PartialEq)]
pub struct Secrets {
    pub credentials: Vec<Credential>,
    /// The hosts whose secret is not to be had, each with a clause on why.
    pub lacking: Vec<(HostPattern, String)>,
}

pub(crate) struct Rights {
    pub(crate) granted: Granted,
    /// Whose stored data this is: a relative path made of scope, source and name.
    pub(crate) identity: String,
    pub(crate) surroundings: Surroundings,
    pub(crate) egress: Egress,
    pub(crate) secrets: Secrets,
    /// How much the plugin has added to the session's file, which keeps every value ever set.
    pub(crate) session_bytes: AtomicUsize,
    pub(crate) subagents: Semaphore,
}

impl Rights {
    pub(crate) fn new(
        granted: Granted,
        identity: String,
        secrets: Secrets,
        surroundings: Surroundings,
    ) -> Self {
        let hosts = granted.manifest().capabilities.http.iter();
        let hosts = hosts
            .filter_map(|grant| granted.configuration().host(grant).cloned())
            .collect();
        Self {
            egress: Egress::new(hosts, secrets.credentials.clone()),
            secrets,
            session_bytes: AtomicUsize::new(0),
            subagents: Semaphore::new(MAX_SUBAGENTS),
            granted,
            identity,
            surroundings,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.granted.manifest().name
    }

    pub(crate) fn capabilities(&self) -> &Capabilities {
        &self.granted.manifest().capabilities
    }

    pub(crate) fn workspace(&self) -> &Workspace {
        &self.surroundings.workspace
    }

    pub(crate) fn log(&self) -> Log {
        Log::of(&self.surroundings.home, self.name())
    }
}
