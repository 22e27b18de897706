//! Runs the user's `git`, with their credentials and configuration, on bare repositories of ours.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_protocol::text::printable;
use agent_system::{
    Home,
    process::{self, Process},
};
use tokio::process::Command;

use super::Remote;

const MAX_OUTPUT: usize = 256_000_000;
/// Of what a server says, only the end is kept.
const MAX_REMARKS: usize = 16_000;
/// Set when `agent` runs in a git hook, these would point git at the user's own repository.
const OF_ANOTHER_REPOSITORY: [&str; 8] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];
const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "protocol.ext.allow=never",
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=120",
];

/// What a long job is at.
pub enum Progress<'a> {
    /// As in "Fetching URL". Git may ask for a password on the terminal meanwhile.
    Transferring(&'a str),
    /// The same, and how far git says that it has got.
    Transferred(&'a str, &'a str),
    /// The plugin's name.
    Compiling(&'a str),
}

impl fmt::Display for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Transferring(doing) => f.write_str(doing),
            Self::Transferred(doing, state) => write!(f, "{doing}: {state}"),
            Self::Compiling(name) => write!(f, "Compiling {name}"),
        }
    }
}

#[derive(Clone)]
pub struct Git {
    pub(super) cache: PathBuf,
    /// Whether git and ssh may ask for passwords on the terminal.
    may_ask: bool,
    progress: Arc<dyn Fn(Progress<'_>) + Send + Sync>,
}

#[derive(Clone)]
pub(super) struct Repository {
    pub(super) git: Git,
    pub(super) folder: PathBuf,
}

impl Git {
    pub fn new(
        home: &Home,
        may_ask: bool,
        progress: impl Fn(Progress<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self {
            cache: home.cache().join("git"),
            may_ask,
            progress: Arc::new(progress),
        }
    }

    pub fn report(&self, progress: Progress<'_>) {
        (self.progress)(progress);
    }

    pub(super) fn repository(&self, folder: &Path) -> Repository {
        Repository {
            git: self.clone(),
            folder: folder.to_owned(),
        }
    }
}

impl Repository {
    /// Harmless where the repository is whole already.
    pub(super) async fn create(&self) -> Result<(), String> {
        let arguments = ["init", "--quiet", "--bare", "--template="];
        self.run(&arguments, Vec::new()).await.map(drop)
    }

    /// For what needs no network.
    pub(super) async fn run(&self, arguments: &[&str], input: Vec<u8>) -> Result<Vec<u8>, String> {
        let output = process::run(self.command(arguments)?, input, MAX_OUTPUT).await;
        let output = output.map_err(|error| format!("cannot run git: {error}"))?;
        if !output.status.success() {
            return Err(complaint(&String::from_utf8_lossy(&output.stderr)));
        }
        if output.stdout.len() == MAX_OUTPUT {
            return Err(format!("git has over {MAX_OUTPUT} bytes to read there"));
        }
        Ok(output.stdout)
    }

    pub(super) async fn line(&self, arguments: &[&str]) -> Result<String, String> {
        let output = self.run(arguments, Vec::new()).await?;
        Ok(String::from_utf8_lossy(&output).trim().to_owned())
    }

    /// For what talks to `remote`. Returns all that git printed, less any password.
    pub(super) async fn talk(
        &self,
        remote: &Remote,
        doing: &str,
        arguments: &[&str],
    ) -> Result<String, String> {
        self.git.report(Progress::Transferring(doing));
        let mut command = self.command(arguments)?;
        let mut remarks = Vec::new();
        let listen = |chunk: &[u8]| {
            remarks.extend_from_slice(chunk);
            remarks.drain(..remarks.len().saturating_sub(MAX_REMARKS));
            let text = String::from_utf8_lossy(chunk);
            if let Some(line) = text.rsplit(['\r', '\n']).find(|line| line.contains('%')) {
                let state = printable(line.trim());
                self.git.report(Progress::Transferred(doing, &state));
            }
        };
        let status = if self.git.may_ask {
            process::run_on_terminal(command, listen).await
        } else {
            command.env("GIT_TERMINAL_PROMPT", "0");
            async { Process::spawn(command)?.finish(listen).await }.await
        };
        let remarks = String::from_utf8_lossy(&remarks).replace(remote.url(), &remote.public_url());
        match status {
            Ok(status) if status.success() => Ok(remarks),
            Ok(_) => Err(complaint(&remarks)),
            Err(error) => Err(format!("cannot run git: {error}")),
        }
    }

    fn command(&self, arguments: &[&str]) -> Result<Command, String> {
        let program = process::find_program("git", None);
        let program = program.ok_or("there is no `git` on PATH. Install git")?;
        let mut command = Command::new(program);
        for variable in OF_ANOTHER_REPOSITORY {
            command.env_remove(variable);
        }
        command
            .current_dir(&self.folder)
            .env("GIT_DIR", &self.folder)
            .env("LC_ALL", "C")
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(arguments);
        Ok(command)
    }
}

/// Git's own words on one line, less its progress and its stock advice.
fn complaint(output: &str) -> String {
    let noise = ["hint:", "Please make sure", "and the repository", "To "];
    let is_progress = |line: &str| line.contains("% (") || line.ends_with(", done.");
    let output = printable(output);
    let lines = output.lines().map(str::trim).filter(|line| {
        !line.is_empty() && !is_progress(line) && !noise.iter().any(|it| line.starts_with(it))
    });
    let lines = lines.map(|line| line.trim_start_matches("fatal: ").trim_end_matches('.'));
    format!("git says \"{:.1000}\"", Vec::from_iter(lines).join("; "))
}
