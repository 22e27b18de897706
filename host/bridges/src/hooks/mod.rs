//! Command hooks: shell commands that see and steer the agent's work, in Claude Code's format.

mod calls;
mod events;
mod exports;
#[cfg(test)]
mod fuzz;
mod matcher;
mod program;
mod settings;
mod verdict;

use std::{path::PathBuf, sync::Arc};

use agent_core::{Hook, HookEvent, HookReply, Session};
use agent_protocol::{COMMAND_HOOK, Level};
use agent_system::Workspace;
use async_trait::async_trait;
use futures::future::join_all;
use serde_json::Value;
use tokio::process::Command;

pub use self::settings::{HookSettings, Source};
use self::{
    events::{Event, Occurrence},
    exports::ExportsFile,
    program::Program,
    verdict::Verdict,
};

/// Where hooks run.
pub struct Surroundings {
    pub workspace: Arc<Workspace>,
    /// Those that hold providers' keys.
    pub hidden_variables: Vec<String>,
    pub session_file: Box<SessionFile>,
}

impl Surroundings {
    fn command(&self, program: &str) -> Command {
        let (root, cwd) = (self.workspace.root(), self.workspace.cwd());
        let mut command = Command::new(program);
        command.current_dir(cwd).env("PWD", cwd);
        command.env("CLAUDE_PROJECT_DIR", root);
        for name in &self.hidden_variables {
            command.env_remove(name);
        }
        command
    }
}

/// Finds a session's file by its id.
type SessionFile = dyn Fn(&str) -> Option<PathBuf> + Send + Sync;

pub struct CommandHooks {
    programs: Vec<Arc<Program>>,
    surroundings: Arc<Surroundings>,
}

impl CommandHooks {
    /// Each hook that cannot run is left out, with a warning.
    pub fn new(sources: &[Source], surroundings: Surroundings, warnings: &mut Vec<String>) -> Self {
        let programs = sources
            .iter()
            .flat_map(|source| source.programs(&surroundings.workspace, warnings));
        Self {
            programs: programs.map(Arc::new).collect(),
            surroundings: Arc::new(surroundings),
        }
    }

    /// A command that several files or matchers name is there once.
    fn due(&self, occurrence: &Occurrence<'_>, session: &Session) -> Vec<Arc<Program>> {
        let mut due = Vec::<Arc<Program>>::new();
        for program in &self.programs {
            let is_repeat = due.iter().any(|other| other.line == program.line);
            if !is_repeat && program.is_for(occurrence, session) {
                due.push(program.clone());
            }
        }
        due
    }

    /// Nothing waits for it, so only a failure is of any use.
    fn start_in_background(&self, program: Arc<Program>, input: Value, session: &Arc<Session>) {
        let (surroundings, session) = (self.surroundings.clone(), Arc::downgrade(session));
        tokio::spawn(async move {
            if let Err(problem) = program.run(&input, None, &surroundings).await
                && let Some(session) = session.upgrade()
            {
                tell(&session, Level::Warning, &problem);
            }
        });
    }
}

#[async_trait]
impl Hook for CommandHooks {
    fn plugin(&self) -> &str {
        COMMAND_HOOK
    }

    fn watches(&self, event: HookEvent, tool: Option<&str>) -> bool {
        let mut programs = self.programs.iter().filter(|it| it.event.follows(event));
        programs.any(|it| tool.is_none_or(|tool| it.matcher.accepts(&calls::names(tool))))
    }

    fn may_rewrite_calls(&self) -> bool {
        true
    }

    async fn handle(
        &self,
        event: HookEvent,
        payload: &Value,
        session: &Arc<Session>,
    ) -> Result<HookReply, String> {
        let Some(occurrence) = Occurrence::new(event, payload, session, &self.surroundings) else {
            return Ok(HookReply::default());
        };
        let mut due = self.due(&occurrence, session);
        if !due.is_empty() && occurrence.event.is_part_of_a_turn() {
            session.checkpoint().await;
        }
        for program in due.extract_if(.., |program| program.in_background) {
            // A second look at a rewritten call is for hooks that can stop it.
            if payload["final"] != true {
                self.start_in_background(program, occurrence.input.clone(), session);
            }
        }
        let warn = |problem: String| tell(session, Level::Warning, &problem);
        let may_export = occurrence.event == Event::SessionStart && !due.is_empty();
        let exports = may_export.then(ExportsFile::create);
        let exports = exports.and_then(|file| file.map_err(warn).ok());
        let runs = due
            .iter()
            .map(|program| program.run(&occurrence.input, exports.as_ref(), &self.surroundings));
        let mut verdicts = Vec::new();
        for outcome in join_all(Vec::from_iter(runs)).await {
            match outcome {
                Ok(verdict) => verdicts.push(verdict),
                Err(problem) => warn(problem),
            }
        }
        if let Some(exports) = exports {
            match exports.evaluate(&self.surroundings).await {
                Ok(variables) => session.set_variables(variables),
                Err(problem) => warn(problem),
            }
        }
        Ok(reply(&occurrence, &verdicts, session))
    }
}

/// What the hooks of one event say together. The strictest wins.
fn reply(occurrence: &Occurrence<'_>, verdicts: &[Verdict], session: &Session) -> HookReply {
    let redactor = session.setup().redactor.clone();
    let all = |part: fn(&Verdict) -> &Option<String>| {
        let texts = Vec::from_iter(verdicts.iter().filter_map(|it| part(it).as_deref()));
        (!texts.is_empty()).then(|| redactor.redact(&texts.join("\n")).into_owned())
    };
    let (block, halt, context) = (
        all(|it| &it.block),
        all(|it| &it.halt),
        all(|it| &it.context),
    );
    let mut for_user = vec![all(|it| &it.message)];
    let mut reply = HookReply::default();
    match occurrence.event {
        Event::PreToolUse => {
            let rewrite =
                |verdict: &Verdict| occurrence.rewritten(verdict.input.as_ref()?, session);
            reply.input = verdicts.iter().rev().find_map(rewrite);
            reply.allow = verdicts
                .iter()
                .any(|it| it.allow && rewrite(it) == reply.input);
            reply.ask = all(|it| &it.ask);
            (reply.block, reply.halt, reply.context) = (block.or(halt.clone()), halt, context);
        }
        Event::PostToolUse | Event::PostToolUseFailure => {
            let feedback = Vec::from_iter(block.into_iter().chain(context));
            (reply.context, reply.halt) = (Some(feedback.join("\n")), halt);
        }
        Event::UserPromptSubmit | Event::PreCompact => {
            (reply.block, reply.context) = (halt.or(block), context);
        }
        Event::Stop | Event::SubagentStop if halt.is_none() => reply.go_on = block,
        Event::Stop | Event::SubagentStop => for_user.push(halt),
        Event::SessionStart | Event::SubagentStart | Event::Notification | Event::SessionEnd => {
            reply.context = context;
            for_user.extend([block, halt]);
        }
    }
    for text in for_user.into_iter().flatten() {
        let event = occurrence.event;
        tell(
            session,
            Level::Info,
            &format!("The {event} hook says: {text}"),
        );
    }
    reply
}

fn tell(session: &Session, level: Level, text: &str) {
    session.notify(level, session.setup().redactor.redact(text));
}
