//! Tools that a skill or a command gives up until its turn ends.

use agent_protocol::Prompt;

use super::{Session, Work, lock};
use crate::{permissions::names_tool, repair::names};

#[derive(Clone, Debug, PartialEq)]
pub struct Restraint {
    /// Such as ``the skill `audit` ``.
    pub owner: String,
    /// Patterns, or names as any agent writes them.
    pub tools: Vec<String>,
}

impl Restraint {
    fn covers(&self, tool: &str) -> bool {
        let alone = [tool.to_owned()];
        self.tools
            .iter()
            .any(|name| names_tool(name, tool) || names::resolve(name, &alone).is_some())
    }
}

impl Session {
    /// It binds this session's subagents too.
    pub fn restrain(&self, restraint: Restraint) {
        lock(&self.restraints).push(restraint);
    }

    /// Starts a turn for the user, after any that is running.
    pub fn send_restrained_prompt(&self, prompt: Prompt, restraint: Restraint) {
        self.queue.add(Work::RestrainedPrompt(prompt, restraint));
    }

    pub(crate) fn lift_restraints(&self) {
        lock(&self.restraints).clear();
    }

    /// Why the model cannot call `tool` in this turn, as a clause.
    pub(crate) fn restraint_on(&self, tool: &str) -> Option<String> {
        let restraints = lock(&self.restraints);
        match restraints.iter().find(|it| it.covers(tool)) {
            Some(Restraint { owner, .. }) => Some(format!("{owner} rules out `{tool}`")),
            None => self.child.as_ref()?.parent.restraint_on(tool),
        }
    }
}
