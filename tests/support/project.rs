//! A scratch user with a home folder and a git repository, who runs `agent`.

use std::{
    ffi::OsStr,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Reply, Server};

pub(crate) struct Project {
    _scratch: TempDir,
    /// `$HOME`. It holds the other two.
    pub(crate) user: PathBuf,
    /// `$AGENT_HOME`.
    pub(crate) home: PathBuf,
    /// The repository, where commands start.
    pub(crate) root: PathBuf,
}

impl Project {
    pub(crate) fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        let user = scratch.path().canonicalize().unwrap();
        let project = Self {
            home: user.join(".agent"),
            root: user.join("work"),
            user,
            _scratch: scratch,
        };
        fs::create_dir(&project.root).unwrap();
        project.git(&["init", "-q", "-b", "main"]);
        project
    }

    /// Writes a file, from the repository's root unless `path` is absolute.
    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub(crate) fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.root.join(path).exists()
    }

    /// Replaces the user's settings.
    pub(crate) fn settings(&self, settings: &Value) {
        self.write(self.home.join("settings.json"), settings.to_string());
    }

    pub(crate) fn git(&self, args: &[&str]) {
        let mut git = self.program("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(args);
        Run::of(&mut git).success();
    }

    /// A program with this user's environment and nothing else of the real one but `PATH`.
    pub(crate) fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .current_dir(&self.root)
            .stdin(Stdio::null());
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command
            .env("HOME", &self.user)
            .env("AGENT_HOME", &self.home)
            .env("LANG", "C.UTF-8");
        // Whatever listens at the usual ports is none of a test's business.
        command.env("AGENT_LOCAL_SERVERS", "none");
        command
    }

    /// `agent` with no model configured.
    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_agent"));
        command.args(args);
        command
    }

    /// `agent` with `server` as both `openai`, which is the default, and `anthropic`.
    pub(crate) fn command_for(&self, server: &Server, args: &[&str]) -> Command {
        let mut command = self.command(args);
        command.env("AGENT_MODEL", "openai:test");
        command
            .env("OPENAI_BASE_URL", format!("{}/v1", server.url()))
            .env("OPENAI_API_KEY", "openai-key");
        command
            .env("ANTHROPIC_BASE_URL", server.url())
            .env("ANTHROPIC_API_KEY", "anthropic-key");
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// One headless turn.
    pub(crate) fn turn(&self, server: &Server, flags: &[&str]) -> Run {
        Run::of(self.command_for(server, &["-p", "Go."]).args(flags))
    }

    /// One headless turn in which the model makes these calls, one a reply. Returns their results.
    pub(crate) fn calls(&self, flags: &[&str], calls: &[(&str, Value)]) -> Vec<String> {
        let replies = calls
            .iter()
            .map(|(tool, input)| Reply::call(tool, input.clone()));
        let server = Server::new(replies.chain([Reply::text("Done.")]));
        self.turn(&server, flags).success();
        let results = server.last_request().tool_results();
        results[results.len() - calls.len()..].to_vec()
    }

    pub(crate) fn call(&self, flags: &[&str], tool: &str, input: Value) -> String {
        self.calls(flags, &[(tool, input)]).remove(0)
    }

    pub(crate) fn bash(&self, flags: &[&str], command: &str) -> String {
        self.call(flags, "bash", json!({ "command": command }))
    }
}

/// A program that has ended.
#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    pub(crate) fn with_stdin(command: &mut Command, input: &[u8]) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn success(self) -> Self {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self
    }

    /// Asserts the exit status, and that standard error has `message`.
    #[track_caller]
    pub(crate) fn failure(self, code: i32, message: &str) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        assert!(self.stderr.contains(message), "no {message:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

/// Waits for something that another process brings about. The limit only ends a hung test.
#[track_caller]
pub(crate) fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let limit = Instant::now() + Duration::from_secs(60);
    while !happened() {
        assert!(Instant::now() < limit, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether the process is alive. One that waits to be reaped is not.
pub(crate) fn is_running(pid: &str) -> bool {
    let state = Run::of(Command::new("ps").args(["-o", "stat=", "-p", pid.trim()])).stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

/// Asserts that `$text` contains `$part`, and shows both if it does not.
#[macro_export]
macro_rules! assert_contains {
    ($text:expr, $part:expr $(,)?) => {{
        let (text, part) = ($text.to_string(), $part.to_string());
        assert!(text.contains(&part), "no {part:?} in:\n{text}");
    }};
}

/// The opposite of `assert_contains`.
#[macro_export]
macro_rules! assert_lacks {
    ($text:expr, $part:expr $(,)?) => {{
        let (text, part) = ($text.to_string(), $part.to_string());
        assert!(!text.contains(&part), "{part:?} in:\n{text}");
    }};
}
