//! Subagents: a task runs in a child session, with no history and at most its parent's rights.

mod profile;
mod tool;

use std::sync::Arc;

use agent_protocol::{Event, StopReason, Subagent};

pub use self::{
    profile::{ModelChoice, Profile, Role, Subagents},
    tool::{SUBAGENT, subagent_tool},
};
use crate::{Session, session::Child, turn::Turn};

/// A subagent that has begun. However it ends, dropping this says so and stops its jobs.
pub struct Delegation {
    session: Arc<Session>,
    subagent: Subagent,
    stop_reason: StopReason,
}

impl Delegation {
    /// `call_id` is that of the parent's call. An error is a sentence or two.
    pub fn begin(
        parent: &Arc<Session>,
        profile: Profile,
        task: String,
        call_id: Option<String>,
    ) -> Result<Self, String> {
        let (setup, above) = (parent.setup(), parent.subagent());
        let depth = above.map_or(0, |above| above.depth) + 1;
        if depth > setup.subagents.max_depth {
            return Err(format!(
                "Subagents can be nested only {} deep (the setting `subagents.maxDepth`).",
                setup.subagents.max_depth
            ));
        }
        if task.trim().is_empty() {
            return Err("The task is empty. Say what to do and what to report.".to_owned());
        }
        let provider = profile.provider(parent)?;
        let model = provider
            .clone()
            .map_or_else(|| setup.provider.clone(), Ok)?;
        let missing = profile.missing_tools(&setup).join(", ");
        if !missing.is_empty() {
            let name = &profile.name;
            parent.warn(format!(
                "The subagent `{name}` goes without these, since its parent has no such tool: \
                 {missing}."
            ));
        }
        for (written, meant) in profile.misspelt_denials(&setup, depth) {
            let name = &profile.name;
            parent.warn(format!(
                "The subagent `{name}` still has `{meant}`: its file takes away `{written}`, \
                 which is no tool. Mend the name in `disallowedTools`."
            ));
        }
        let subagent = Subagent::new(
            parent.admit_subagent()?,
            depth,
            above.map_or(call_id, |above| above.call_id.clone()),
            profile.name.clone(),
            task,
            model.origin().to_string(),
        );
        parent.root().emit(Event::SubagentStarted(subagent.clone()));
        let child = Child {
            parent: parent.clone(),
            subagent: subagent.clone(),
            instructions: profile.instructions(parent),
            profile,
            provider,
            setup: Default::default(),
        };
        Ok(Self {
            session: Session::of_child(child),
            subagent,
            stop_reason: StopReason::Cancelled,
        })
    }

    /// Dropping the future stops the subagent.
    pub async fn answer(mut self) -> Result<String, String> {
        let task = self.subagent.task.clone();
        let (stop_reason, text) = Turn::run_task(self.session.clone(), task).await;
        self.stop_reason = stop_reason;
        let unfinished = |why| Ok(format!("{text}\n[The subagent is unfinished: {why}.]"));
        match stop_reason {
            StopReason::EndTurn => Ok(text),
            StopReason::MaxTurns => unfinished("it reached its limit on requests"),
            StopReason::MaxTokens => unfinished("its reply reached the model's output limit"),
            StopReason::Refusal => Err("The provider declined the subagent's task.".to_owned()),
            _ => Err(format!(
                "The subagent failed, perhaps after part of its work. {text}"
            )),
        }
    }
}

impl Drop for Delegation {
    fn drop(&mut self) {
        self.session.dismiss_subagent();
        self.session.root().emit(Event::SubagentEnded {
            id: self.subagent.id,
            stop_reason: self.stop_reason,
        });
    }
}
