//! A scratch user with a home folder and a git repository, who runs `agent`.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Reply, Run, Server, eventually, repository};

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

    /// Like `write`, for a script that may be run. Another process writes it: a child that another
    /// test is starting would hold our open file for a moment, and the script would be "busy".
    pub(crate) fn write_program(&self, path: impl AsRef<Path>, script: &str) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut shell = self.program("sh");
        shell.args(["-c", r#"cat > "$0" && chmod 755 "$0""#]);
        Run::with_stdin(shell.arg(&path), script.as_bytes()).success();
        path
    }

    /// A `PATH` whose only programs open a page, by writing its address to `~/visited`.
    pub(crate) fn path_with_browser(&self) -> PathBuf {
        let script = "#!/bin/sh\nfor url; do :; done; echo \"$url\" > \"$HOME/visited\"\n";
        let folder = self.user.join("bin");
        for name in ["xdg-open", "open"] {
            self.write_program(folder.join(name), script);
        }
        folder
    }

    /// Waits until that browser has been opened, and returns the page's address.
    pub(crate) fn visited_page(&self) -> String {
        self.wait_for_line(self.user.join("visited"))
    }

    /// Waits until another process has written a whole line to the file, and returns it.
    #[track_caller]
    pub(crate) fn wait_for_line(&self, path: impl AsRef<Path>) -> String {
        let path = self.root.join(path);
        let mut text = String::new();
        eventually(&format!("{} has a line", path.display()), || {
            text = fs::read_to_string(&path).unwrap_or_default();
            text.ends_with('\n')
        });
        text.trim_end().to_owned()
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
        let git_settings = repository().join("tests/support/gitconfig");
        command.env("GIT_CONFIG_SYSTEM", git_settings);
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
