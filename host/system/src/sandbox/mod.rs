//! The OS sandbox for commands and for plugins' programs: bubblewrap on Linux, Seatbelt on macOS.

mod layout;
#[cfg(target_os = "linux")]
mod linux;
mod placeholder;
#[cfg(any(not(target_os = "linux"), test))]
mod seatbelt;
mod survey;
mod variables;

use std::{io, path::PathBuf, process::Output, sync::Arc};

use agent_core::permissions::Policy;
use tokio::{process::Command, sync::OnceCell};

#[cfg(target_os = "linux")]
use self::linux::Backend;
#[cfg(target_os = "linux")]
pub use self::linux::serve_if_asked;
pub use self::placeholder::is_placeholder;
#[cfg(not(target_os = "linux"))]
use self::seatbelt::Backend;
use self::survey::Survey;
use crate::{
    Home, Scratch, Workspace,
    process::{Captured, Process, Streams},
};

/// Seatbelt needs nothing of the agent inside it.
#[cfg(not(target_os = "linux"))]
pub fn serve_if_asked() {}

/// What a program may do to the workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Files {
    ReadOnly,
    Writable,
}

/// Why the sandbox does not work here, and how to mend that, in sentences.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(String);

/// One session's sandbox. All that runs in it shares a temporary folder and a loopback network.
///
/// A command gets only the variables that are set on it, less those that look like secrets.
pub struct Fence {
    workspace: Arc<Workspace>,
    home: Home,
    backend: OnceCell<Backend>,
}

impl Fence {
    /// It does no I/O.
    pub fn new(workspace: Arc<Workspace>, home: Home) -> Self {
        Self {
            workspace,
            home,
            backend: OnceCell::new(),
        }
    }

    /// Tries the sandbox out, unless it has worked before. Nothing in the workspace bears on the
    /// answer, so no command can bring about a run without it.
    pub async fn probe(&self) -> Result<(), Unavailable> {
        self.backend().await.map(|_| ())
    }

    /// As [`Process::spawn`], with the workspace writable.
    pub async fn spawn(&self, command: Command, policy: &Arc<Policy>) -> io::Result<Process> {
        let backend = self.backend().await.map_err(io::Error::other)?;
        let command = variables::confined(&command, &policy.openings, backend.temporary());
        let (output, streams) = Streams::merged()?;
        let survey = self.survey(policy, Files::Writable);
        let leader = backend.start(command, streams, survey).await?;
        Ok(Process::new(leader, output))
    }

    /// As [`crate::process::run`].
    pub async fn run(
        &self,
        command: Command,
        policy: &Arc<Policy>,
        files: Files,
        stdin: Vec<u8>,
        limit: usize,
    ) -> io::Result<Output> {
        let backend = self.backend().await.map_err(io::Error::other)?;
        let command = variables::confined(&command, &policy.openings, backend.temporary());
        let (captured, streams) = Captured::open()?;
        let finish = |leader| captured.finish(leader, stdin, limit);
        let survey = self.survey(policy, files);
        backend.run_apart(command, streams, survey, finish).await
    }

    /// Closes the sandbox, now or else once nothing runs in it. The next command opens it again.
    pub async fn rest(&self) {
        if let Some(backend) = self.backend.get() {
            backend.rest().await;
        }
    }

    async fn backend(&self) -> Result<&Backend, Unavailable> {
        let probe = || Backend::probe(&self.workspace);
        self.backend.get_or_try_init(probe).await
    }

    fn survey(&self, policy: &Arc<Policy>, files: Files) -> Survey {
        Survey {
            workspace: self.workspace.clone(),
            home: self.home.clone(),
            policy: policy.clone(),
            files,
        }
    }
}

fn scratch_folder() -> Result<Scratch, Unavailable> {
    let parent = std::env::temp_dir();
    let create = |parent: PathBuf| Scratch::new(&parent, "agent-sandbox-");
    parent.canonicalize().and_then(create).map_err(|error| {
        Unavailable(format!(
            "The sandbox has no temporary folder in {}: {error}. Set TMPDIR to a writable folder.",
            parent.display()
        ))
    })
}
