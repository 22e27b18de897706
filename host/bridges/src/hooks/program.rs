//! Runs one hook's command.

use std::{
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use agent_core::Session;
use agent_protocol::text::shortened;
use agent_system::process;
use serde_json::Value;
use tokio::process::Command;

use super::{
    Surroundings,
    events::{Event, Occurrence},
    exports::{self, ExportsFile},
    matcher::{Condition, Matcher},
    verdict::Verdict,
};

/// For each stream. A reply may hold all of a file that is to be written.
const MAX_OUTPUT_BYTES: usize = 16_000_000;

pub(super) struct Program {
    pub(super) event: Event,
    pub(super) matcher: Matcher,
    pub(super) condition: Option<Condition>,
    pub(super) line: Line,
    pub(super) timeout: Duration,
    pub(super) in_background: bool,
}

impl Program {
    pub(super) fn is_for(&self, occurrence: &Occurrence<'_>, session: &Session) -> bool {
        let holds = |condition: &Condition| {
            let call = occurrence.call();
            call.is_some_and(|(tool, input)| condition.holds(tool, input, session))
        };
        self.event == occurrence.event
            && self.matcher.accepts(&occurrence.names)
            && self.condition.as_ref().is_none_or(holds)
    }

    /// An error is a sentence for the user. Dropping the future kills all that the command started.
    pub(super) async fn run(
        &self,
        input: &Value,
        exports: Option<&ExportsFile>,
        surroundings: &Surroundings,
    ) -> Result<Verdict, String> {
        let (event, line) = (self.event, self.line.to_string());
        let name = format!("The {event} hook `{}`", shortened(&line, 200));
        let stdin = format!("{input}\n").into_bytes();
        let mut command = self.line.command(surroundings);
        if event == Event::SessionStart {
            command.env(exports::VARIABLE, ExportsFile::path_of(exports));
        }
        let run = process::run_and_leave(command, stdin, MAX_OUTPUT_BYTES);
        let verdict = match tokio::time::timeout(self.timeout, run).await {
            Ok(Ok(output)) if output.stdout.len() == MAX_OUTPUT_BYTES => Err(format!(
                "it printed {} MB, which is the limit",
                MAX_OUTPUT_BYTES / 1_000_000
            )),
            Ok(Ok(output)) => Verdict::read(event, &output, &name),
            Ok(Err(error)) => Err(format!("it could not be started ({error})")),
            Err(_) => Err(format!(
                "it was stopped after {} s. Give it a longer `timeout`",
                self.timeout.as_secs_f64()
            )),
        };
        verdict.map_err(|problem| {
            format!("{name} was passed over: {}.", problem.trim_end_matches('.'))
        })
    }
}

/// All that decides what runs.
#[derive(PartialEq)]
pub(super) struct Line {
    pub(super) command: String,
    pub(super) args: Option<Vec<String>>,
    pub(super) plugin_root: Option<PathBuf>,
}

impl Line {
    fn command(&self, surroundings: &Surroundings) -> Command {
        let workspace = &surroundings.workspace;
        let mut folders = vec![("CLAUDE_PROJECT_DIR", workspace.root())];
        folders.extend(
            self.plugin_root
                .as_deref()
                .map(|it| ("CLAUDE_PLUGIN_ROOT", it)),
        );
        let expand = |word: &String| {
            let fill = |word: String, (name, folder): &(&str, &Path)| {
                word.replace(&format!("${{{name}}}"), &folder.to_string_lossy())
            };
            folders.iter().fold(word.clone(), fill)
        };
        let (program, args) = match &self.args {
            Some(args) => (expand(&self.command), args.iter().map(expand).collect()),
            None => (
                "bash".to_owned(),
                vec!["-c".to_owned(), self.command.clone()],
            ),
        };
        let mut command = surroundings.command(&program);
        command.args(args).envs(folders);
        if self.plugin_root.is_some() {
            // The approved copy must stay as it was approved.
            command.env("PYTHONDONTWRITEBYTECODE", "1");
        }
        command
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.command)?;
        let mut args = self.args.iter().flatten();
        args.try_for_each(|word| write!(f, " {word}"))
    }
}
