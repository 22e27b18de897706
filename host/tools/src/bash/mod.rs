//! The `bash` tool.

mod capture;
mod line;

use std::{
    io,
    os::unix::process::ExitStatusExt,
    pin::pin,
    process::ExitStatus,
    sync::{Arc, Mutex},
    time::Duration,
};

use agent_core::{
    Action, Call, Output, ToolError, lock,
    permissions::{Access, CommandLine},
};
use agent_protocol::Preview;
use agent_system::process::{Process, find_program};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{process::Command, time};

use self::capture::Capture;
pub use self::line::command_line;
use crate::{Toolkit, builtin::Builtin, sizes::Sizes};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Nobody is there to page through output, edit a message or type a password.
const UNATTENDED: [(&str, &str); 12] = [
    ("TERM", "dumb"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("EDITOR", "false"),
    ("VISUAL", "false"),
    // Git goes on with a message that it has prepared, and stops at an empty one.
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    ("SSH_ASKPASS_REQUIRE", "never"),
];

#[derive(Deserialize)]
pub(crate) struct Arguments {
    command: String,
    timeout: Option<f64>,
}

pub(crate) struct Bash {
    line: CommandLine,
    timeout: Duration,
    toolkit: Arc<Toolkit>,
}

impl Builtin for Bash {
    const NAME: &str = "bash";
    const DESCRIPTION: &str = "Run a command in a new shell in the current directory, with no \
        terminal or input. For files, prefer read, edit, grep and glob.";
    const REQUIRED: &[&str] = &["command"];
    const ONLY_READS: bool = false;

    type Arguments = Arguments;

    fn properties() -> Value {
        json!({
            "command": { "type": "string" },
            "timeout": { "type": "number", "description": "Seconds; default 120" },
        })
    }

    fn plan(arguments: Arguments, toolkit: &Arc<Toolkit>) -> Result<Self, ToolError> {
        let timeout = match arguments.timeout {
            None => DEFAULT_TIMEOUT,
            Some(seconds) if seconds > 0.0 => {
                Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
            }
            Some(_) => {
                let problem = "The timeout must be more than 0 seconds. Leave it out for 120.";
                return Err(ToolError(problem.to_owned()));
            }
        };
        Ok(Self {
            line: line::parse(&arguments.command, &toolkit.workspace)?,
            timeout,
            toolkit: toolkit.clone(),
        })
    }
}

#[async_trait]
impl Action for Bash {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Run(self.line.clone())]
    }

    fn preview(&self, _call: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(Some(Preview::Command(self.line.text.clone())))
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let process = Process::spawn(self.command()).map_err(|error| {
            let folder = self.toolkit.workspace.cwd().display();
            ToolError(format!(
                "Cannot start a shell in {folder}: {error}. Tell the user."
            ))
        })?;
        let capture = Mutex::new(Capture::new(self.toolkit.spill.clone(), Sizes::of(call)));
        let ended = time::timeout(self.timeout, follow(process, &capture, call)).await;
        let output = lock(&capture).text();
        let ending = match ended {
            Ok(Ok(status)) if status.success() && output.is_empty() => {
                return Ok(Output::text("[No output.]"));
            }
            Ok(Ok(status)) if status.success() => return Ok(Output::text(output)),
            Ok(Ok(status)) => describe(status),
            Ok(Err(error)) => format!("Lost track of the command: {error}. Check what it did."),
            Err(_) => format!(
                "Timed out after {} s, and was killed. If it needs longer, raise `timeout`.",
                self.timeout.as_secs_f64()
            ),
        };
        let separator = if output.is_empty() { "" } else { "\n" };
        Err(ToolError(format!("{output}{separator}[{ending}]")))
    }
}

impl Bash {
    fn command(&self) -> Command {
        let workspace = &self.toolkit.workspace;
        // A project must not supply the shell, but a workspace at `/` holds the system's own.
        let project = Some(workspace.root()).filter(|root| root.parent().is_some());
        let mut command = Command::new(find_program("bash", project).unwrap_or("/bin/sh".into()));
        command
            .args(["-c", "--", &self.line.text])
            .current_dir(workspace.cwd())
            .env("PWD", workspace.cwd())
            .envs(UNATTENDED);
        for name in &self.toolkit.hidden_variables {
            command.env_remove(name);
        }
        command
    }
}

/// Captures the output, and shows its latest lines as they come.
async fn follow(process: Process, capture: &Mutex<Capture>, call: &Call) -> io::Result<ExitStatus> {
    let mut finish = pin!(process.finish(|bytes| lock(capture).push(bytes)));
    loop {
        if let Ok(status) = time::timeout(PROGRESS_INTERVAL, &mut finish).await {
            return status;
        }
        if let Some(lines) = lock(capture).news() {
            call.progress(lines);
        }
    }
}

fn describe(status: ExitStatus) -> String {
    match (status.code(), status.signal()) {
        (Some(code), _) => format!("Exit status {code}."),
        (_, Some(signal)) => format!("Killed by signal {signal}."),
        _ => status.to_string(),
    }
}
