//! How a subagent's session hangs on its parent's, and what all of one family share.

use std::sync::{Arc, Mutex};

use agent_protocol::{Event, Level, Mode, Question, Refusal, Subagent, Usage, text::headline};
use serde::Deserialize;
use serde_json::json;

use super::{Session, lock};
use crate::{History, Instructions, Profile, Provider, Setup};

const MAX_RUNNING: u32 = 32;
/// The owner and the key, in the session's data, of what its subagents have used.
const USAGE: (&str, &str) = ("subagents", "usage");

pub(crate) struct Child {
    pub(crate) parent: Arc<Session>,
    pub(crate) subagent: Subagent,
    pub(crate) profile: Profile,
    pub(crate) instructions: Arc<dyn Instructions>,
    /// `None` follows the parent.
    pub(crate) provider: Option<Arc<dyn Provider>>,
    /// The parent's as last seen, and what was made of it.
    pub(crate) setup: Mutex<Option<(Arc<Setup>, Arc<Setup>)>>,
}

/// Only that of the session at the top is used.
#[derive(Default)]
pub(super) struct Family {
    tally: Mutex<Tally>,
    approving: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Tally {
    started: u32,
    running: u32,
    /// Since the last turn ended.
    refused: Vec<Refusal>,
}

impl Child {
    /// It follows the parent's, so a new rule or hook binds a subagent that is already running.
    pub(super) fn setup(&self) -> Arc<Setup> {
        let parents = self.parent.setup();
        let mut known = lock(&self.setup);
        known.take_if(|(seen, _)| !Arc::ptr_eq(seen, &parents));
        let (_, own) = known.get_or_insert_with(|| {
            let mut own = self.profile.narrow(&parents, self.subagent.depth);
            own.instructions = self.instructions.clone();
            if let Some(provider) = &self.provider {
                (own.provider, own.effort) = (Ok(provider.clone()), None);
            }
            (parents.clone(), Arc::new(own))
        });
        own.clone()
    }

    pub(super) fn mode(&self) -> Mode {
        match self.profile.only_plans {
            true => Mode::Plan,
            false => self.parent.mode(),
        }
    }

    /// Makes an approval say who wants it, and for which of the calls that the user can see.
    pub(super) fn sign(&self, question: &mut Question) {
        if let Question::Approval(approval) = question {
            let Subagent { name, task, .. } = &self.subagent;
            approval.call_id = self.subagent.call_id.clone().unwrap_or_default();
            approval.subagent = Some(format!("{name}: {}", headline(task)));
        }
    }

    /// Passes on what a front end needs to show the work, and nothing that it could mistake for
    /// the session's own.
    pub(super) fn relay(&self, event: Event) {
        let root = self.parent.root();
        match &event {
            Event::Reply(reply) => root.count_subagent_usage(reply.usage),
            Event::ToolStarted { .. }
            | Event::ToolRewritten { .. }
            | Event::ToolFinished(_)
            | Event::Retry { .. } => {}
            Event::Notice { level, text } => {
                let text = format!("In the subagent `{}`: {text}", self.subagent.name);
                return root.notify(*level, text);
            }
            Event::Draft { .. } => return root.emit(event),
            _ => return,
        }
        root.emit(Event::SubagentEvent {
            id: self.subagent.id,
            event: Box::new(event),
        });
    }
}

impl Session {
    /// It has the same id, and a history that is not saved.
    pub(crate) fn of_child(child: Child) -> Arc<Self> {
        let (id, events) = (child.parent.id.clone(), child.parent.events.clone());
        let setup = Setup::clone(&child.setup());
        let mut session = Self::unannounced(id, History::default(), setup, events, false);
        session.child = Some(child);
        Arc::new(session)
    }

    /// The user's own session: this one, unless it is a subagent's.
    pub fn root(&self) -> &Self {
        self.child.as_ref().map_or(self, |it| it.parent.root())
    }

    pub fn subagent(&self) -> Option<&Subagent> {
        self.child.as_ref().map(|child| &child.subagent)
    }

    /// Returns the id for a new subagent, if there is room for one.
    pub(crate) fn admit_subagent(&self) -> Result<u32, String> {
        let mut tally = lock(&self.root().family.tally);
        if tally.running == MAX_RUNNING {
            return Err(format!(
                "{MAX_RUNNING} subagents are running, which is the limit. Wait for one to end."
            ));
        }
        tally.running += 1;
        tally.started += 1;
        Ok(tally.started)
    }

    /// Frees this subagent's place, and stops the jobs that it started.
    pub(crate) fn dismiss_subagent(&self) {
        lock(&self.root().family.tally).running -= 1;
        for (job, _stop) in std::mem::take(&mut *lock(&self.background)) {
            if job.ending().is_none() {
                self.notify(Level::Info, format!("Its job ended with it: {}", job.title));
            }
        }
    }

    /// What the session's subagents have used in all.
    pub fn subagent_usage(&self) -> Usage {
        let history = self.history();
        let stored = history.data(USAGE.0, USAGE.1);
        let usage = stored.and_then(|value| Usage::deserialize(value).ok());
        usage.unwrap_or_default()
    }

    fn count_subagent_usage(&self, usage: Usage) {
        *lock(&self.side_usage) += usage;
        let mut total = self.subagent_usage();
        total += usage;
        self.history().set_data(USAGE.0, USAGE.1, json!(total));
        self.emit_subagent_usage();
    }

    pub(crate) fn emit_subagent_usage(&self) {
        let total = self.subagent_usage();
        if total != Usage::default() {
            self.emit(Event::SubagentUsage { total });
        }
    }

    pub(crate) fn pass_up_refusals(&self, refused: Vec<Refusal>) {
        lock(&self.root().family.tally).refused.extend(refused);
    }

    pub(crate) fn take_subagents_refusals(&self) -> Vec<Refusal> {
        std::mem::take(&mut lock(&self.family.tally).refused)
    }

    /// Held while a call is being approved, since the answer may settle those that wait.
    pub(crate) async fn approving(&self) -> tokio::sync::MutexGuard<'_, ()> {
        self.root().family.approving.lock().await
    }
}
