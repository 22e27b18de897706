//! The `bash` tool.

mod capture;
mod hint;
mod job;
mod line;

use std::{
    env, io,
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    pin::pin,
    process::ExitStatus,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use agent_core::{
    Action, Call, JobOutput, Output, ToolError, lock,
    permissions::{Access, CommandLine, Placement},
};
use agent_protocol::{Mode, Preview};
use agent_system::process::{Process, find_program};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{process::Command, time};

use self::capture::Capture;
pub(crate) use self::job::Job;
pub use self::{job::list_jobs, line::command_line};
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
    #[serde(default)]
    background: bool,
    #[serde(default)]
    outside: bool,
}

pub(crate) struct Bash {
    line: CommandLine,
    timeout: Option<Duration>,
    background: bool,
    wants_outside: bool,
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
            "background": { "type": "boolean" },
            "outside": { "type": "boolean", "description": "If the sandbox blocked it" },
        })
    }

    fn plan(arguments: Arguments, toolkit: &Arc<Toolkit>) -> Result<Self, ToolError> {
        Ok(Self {
            timeout: duration(arguments.timeout)?,
            line: line::parse(&arguments.command, &toolkit.workspace)?,
            background: arguments.background,
            wants_outside: arguments.outside,
            toolkit: toolkit.clone(),
        })
    }
}

#[async_trait]
impl Action for Bash {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Run(self.line.clone())]
    }

    async fn place(&mut self, call: &Call) {
        if call.session.mode() != Mode::Auto {
            return;
        }
        self.line.placement = if call.session.setup().policy.lists_outside(&self.line) {
            Placement::Listed
        } else if let Err(why) = self.toolkit.fence.probe().await {
            let warning = format!("There is no sandbox, so commands ask first. {why}");
            call.session.warn(warning);
            Placement::Unavailable
        } else if self.wants_outside {
            Placement::Leaving
        } else {
            Placement::Inside
        };
    }

    fn preview(&self, _call: &Call) -> Result<Option<Preview>, ToolError> {
        Ok(Some(Preview::Command(self.line.text.clone())))
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let process = self.start(call).await?;
        let printed = Printed {
            capture: Mutex::new(Capture::new(self.toolkit.spill.clone(), Sizes::of(call))),
            sandboxed: (self.line.placement == Placement::Inside).then(|| self.line.text.clone()),
            has_failed: AtomicBool::new(false),
        };
        if self.background {
            return Ok(self.detach(process, Arc::new(printed), call));
        }
        let timeout = self.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let following = follow(process, &printed.capture, call);
        let ending = printed.conclude(timeout, following).await;
        match (ending, printed.take()) {
            (Ok(()), output) if output.is_empty() => Ok(Output::text("[No output.]")),
            (Ok(()), output) => Ok(Output::text(output)),
            (Err(ending), output) if output.is_empty() => Err(ToolError(format!("[{ending}]"))),
            (Err(ending), output) => Err(ToolError(format!("{output}\n[{ending}]"))),
        }
    }
}

impl Bash {
    async fn start(&self, call: &Call) -> Result<Process, ToolError> {
        let (fence, command) = (&self.toolkit.fence, self.command(call));
        if self.line.placement == Placement::Inside {
            let policy = call.session.setup().policy.clone();
            return fence.spawn(command, &policy).await.map_err(|error| {
                ToolError(format!(
                    "Nothing ran, since the sandbox did not open: {error}. Try again, or ask the \
                     user by calling bash with \"outside\": true."
                ))
            });
        }
        fence.rest().await;
        Process::spawn_exactly(command).map_err(|error| {
            let folder = self.toolkit.workspace.cwd().display();
            ToolError(format!(
                "Cannot start a shell in {folder}: {error}. Tell the user."
            ))
        })
    }

    fn shell(&self) -> PathBuf {
        // A project must not supply the shell, but a workspace at `/` holds the system's own.
        let project = Some(self.toolkit.workspace.root()).filter(|root| root.parent().is_some());
        let find = || find_program("bash", project).unwrap_or("/bin/sh".into());
        match self.toolkit.shell.get_or_init(find) {
            known if known.exists() => known.clone(),
            _ => find(),
        }
    }

    fn command(&self, call: &Call) -> Command {
        let workspace = &self.toolkit.workspace;
        let mut command = Command::new(self.shell());
        command
            .args(["-c", "--", &self.line.text])
            .current_dir(workspace.cwd())
            // The sandbox passes on only what is set here.
            .env_clear()
            .envs(env::vars_os())
            .env("PWD", workspace.cwd())
            .envs(UNATTENDED);
        if self.background {
            // Python would keep what it prints to a pipe until it ends, which a server never does.
            command.env("PYTHONUNBUFFERED", "1");
        }
        for (name, value) in call.session.variables() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        for name in &self.toolkit.hidden_variables {
            command.env_remove(name);
        }
        command
    }

    fn detach(&self, process: Process, printed: Arc<Printed>, call: &Call) -> Output {
        let (output, timeout) = (printed.clone(), self.timeout.unwrap_or(Duration::MAX));
        let work = async move {
            let finish = process.finish(|bytes| lock(&printed.capture).push(bytes));
            let ending = printed.conclude(timeout, finish).await;
            ending.map(|()| "Exit status 0.".to_owned())
        };
        let id = call.session.start_job(self.line.text.clone(), output, work);
        Output::text(format!(
            "Started job {id}. You are told when it ends. Until then, call job with \
             {{\"action\": \"read\", \"id\": {id}}}, or \"wait\" or \"stop\"."
        ))
    }
}

/// What a command has printed.
struct Printed {
    capture: Mutex<Capture>,
    /// The command, if it runs in the sandbox.
    sandboxed: Option<String>,
    has_failed: AtomicBool,
}

impl Printed {
    /// Waits for the command's end. An error is a sentence on how it failed.
    async fn conclude(
        &self,
        timeout: Duration,
        finish: impl Future<Output = io::Result<ExitStatus>>,
    ) -> Result<(), String> {
        let failure = match time::timeout(timeout, finish).await {
            Ok(Ok(status)) if status.success() => return Ok(()),
            Ok(Ok(status)) => describe(status),
            Ok(Err(error)) => format!("Lost track of the command: {error}. Check what it did."),
            Err(_) => format!(
                "Timed out after {} s, and was killed. If it needs longer, raise `timeout`.",
                timeout.as_secs_f64()
            ),
        };
        self.has_failed.store(true, Ordering::Relaxed);
        Err(failure)
    }
}

impl JobOutput for Printed {
    fn take(&self) -> String {
        let output = lock(&self.capture).take();
        let has_failed = self.has_failed.load(Ordering::Relaxed);
        let command = self.sandboxed.as_deref();
        match command.and_then(|command| hint::for_output(command, &output, has_failed)) {
            Some(hint) => format!("{output}\n{hint}"),
            None => output,
        }
    }
}

fn duration(seconds: Option<f64>) -> Result<Option<Duration>, ToolError> {
    if seconds.is_some_and(|seconds| seconds <= 0.0) {
        let problem = "The timeout must be more than 0 seconds. Leave it out for the default.";
        return Err(ToolError(problem.to_owned()));
    }
    Ok(seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)))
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
