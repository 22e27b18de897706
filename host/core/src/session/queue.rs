//! The queue of work that needs the conversation to itself.

use std::{collections::VecDeque, sync::Mutex};

use agent_protocol::Prompt;
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;

use super::{Hold, Restraint, Session, lock};

/// Plugins could otherwise keep an agent at work, and spending, for ever.
const MAX_UNPROMPTED: u32 = 20;

pub(crate) enum Work {
    Prompt {
        prompt: Prompt,
        /// The plugin that sent it.
        from: Option<String>,
    },
    Add {
        prompt: Prompt,
        answer: bool,
    },
    Continue,
    /// One that the user sent with a command.
    RestrainedPrompt(Prompt, Restraint),
    Compact {
        focus: String,
    },
    /// Starts a turn with what no running turn has taken.
    Interjections,
    RecordContext,
    /// Lends the conversation to a command.
    Hold(oneshot::Sender<Hold>),
    Leave(Destination),
}

/// The session to take the place of this one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    New,
    /// A copy of this one.
    Fork,
    /// By id.
    Stored(String),
}

#[derive(Default)]
pub(crate) struct Queue {
    state: Mutex<State>,
    pub(crate) added: Notify,
}

#[derive(Default)]
struct State {
    /// Each with the token that was current when it came, so that cancelling reaches it too.
    waiting: VecDeque<(Work, CancellationToken)>,
    cancel: CancellationToken,
    is_running: bool,
    /// How many came since the user last asked for anything.
    unprompted: u32,
}

impl Queue {
    pub(crate) fn add(&self, work: Work) {
        let mut queue = lock(&self.state);
        let cancel = queue.cancel.clone();
        queue.waiting.push_back((work, cancel));
        self.added.notify_one();
    }

    /// For when the last one has ended.
    pub(crate) fn next(&self) -> Option<(Work, CancellationToken)> {
        let mut queue = lock(&self.state);
        queue.is_running = !queue.waiting.is_empty();
        queue.waiting.pop_front()
    }

    /// For work that the user starts now.
    pub(crate) fn token(&self) -> CancellationToken {
        lock(&self.state).cancel.clone()
    }

    pub(crate) fn user_acted(&self) {
        lock(&self.state).unprompted = 0;
    }

    /// Cancels all that is running or waiting, and nothing that comes later.
    pub(crate) fn cancel(&self) {
        std::mem::take(&mut lock(&self.state).cancel).cancel();
    }

    pub(crate) fn hand_over(&self, successor: &Self) {
        // The two are the same if no new session could be opened.
        let queue = std::mem::take(&mut *lock(&self.state));
        *lock(&successor.state) = queue;
    }

    fn add_unprompted(&self, work: Work) -> Result<(), String> {
        let mut queue = lock(&self.state);
        if queue.unprompted >= MAX_UNPROMPTED {
            return Err(format!(
                "plugins have started {MAX_UNPROMPTED} things since the user last did"
            ));
        }
        queue.unprompted += 1;
        drop(queue);
        self.add(work);
        Ok(())
    }
}

/// Each of these happens after any turn that is running.
impl Session {
    /// Whether one that is asked for now would have to wait.
    pub fn is_working(&self) -> bool {
        lock(&self.queue.state).is_running
    }

    pub fn send_prompt(&self, plugin: &str, text: String) -> Result<(), String> {
        self.root().queue.add_unprompted(Work::Prompt {
            prompt: text.into(),
            from: Some(plugin.to_owned()),
        })
    }

    /// For words that the user gave in answer to a question, or called up with a command.
    pub fn send_users_prompt(&self, prompt: Prompt) {
        self.queue.add(Work::Prompt { prompt, from: None });
    }

    pub fn compact(&self, focus: String) -> Result<(), String> {
        self.root().queue.add_unprompted(Work::Compact { focus })
    }

    pub fn leave_for(&self, destination: Destination) -> Result<(), String> {
        self.root().queue.add_unprompted(Work::Leave(destination))
    }
}
