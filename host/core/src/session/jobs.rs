//! The queue of work that needs the conversation to itself.

use std::{collections::VecDeque, sync::Mutex};

use agent_protocol::{Part, Prompt};
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;

use super::{Hold, Restraint, Session, lock};

/// Plugins could otherwise keep an agent at work, and spending, for ever.
const MAX_UNPROMPTED_JOBS: u32 = 20;

pub(crate) enum Job {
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
pub(crate) struct Jobs {
    queue: Mutex<Queue>,
    pub(crate) added: Notify,
}

#[derive(Default)]
struct Queue {
    /// Each with the token that was current when it came, so that cancelling reaches it too.
    waiting: VecDeque<(Job, CancellationToken)>,
    cancel: CancellationToken,
    is_running: bool,
    /// How many came since the user last asked for anything.
    unprompted: u32,
}

impl Jobs {
    pub(crate) fn add(&self, job: Job) {
        let mut queue = lock(&self.queue);
        let cancel = queue.cancel.clone();
        queue.waiting.push_back((job, cancel));
        self.added.notify_one();
    }

    /// For when the last one has ended.
    pub(crate) fn next(&self) -> Option<(Job, CancellationToken)> {
        let mut queue = lock(&self.queue);
        queue.is_running = !queue.waiting.is_empty();
        queue.waiting.pop_front()
    }

    /// For work that the user starts now.
    pub(crate) fn token(&self) -> CancellationToken {
        lock(&self.queue).cancel.clone()
    }

    pub(crate) fn user_acted(&self) {
        lock(&self.queue).unprompted = 0;
    }

    /// Cancels all that is running or waiting, and nothing that comes later.
    pub(crate) fn cancel(&self) {
        std::mem::take(&mut lock(&self.queue).cancel).cancel();
    }

    pub(crate) fn hand_over(&self, successor: &Self) {
        // The two are the same if no new session could be opened.
        let queue = std::mem::take(&mut *lock(&self.queue));
        *lock(&successor.queue) = queue;
    }

    fn add_unprompted(&self, job: Job) -> Result<(), String> {
        let mut queue = lock(&self.queue);
        if queue.unprompted >= MAX_UNPROMPTED_JOBS {
            return Err(format!(
                "plugins have started {MAX_UNPROMPTED_JOBS} things since the user last did"
            ));
        }
        queue.unprompted += 1;
        drop(queue);
        self.add(job);
        Ok(())
    }
}

/// Each of these happens after any turn that is running.
impl Session {
    /// Whether one that is asked for now would have to wait.
    pub fn is_working(&self) -> bool {
        lock(&self.jobs.queue).is_running
    }

    pub fn send_prompt(&self, plugin: &str, text: String) -> Result<(), String> {
        self.root().jobs.add_unprompted(Job::Prompt {
            prompt: vec![Part::text(text)].into(),
            from: Some(plugin.to_owned()),
        })
    }

    /// For words that the user gave in answer to a question.
    pub fn send_users_prompt(&self, text: String) {
        let prompt = vec![Part::text(text)].into();
        self.jobs.add(Job::Prompt { prompt, from: None });
    }

    /// For a prompt that the user called up with a command.
    pub fn send_fetched_prompt(&self, content: Vec<Part>) {
        let prompt = content.into();
        self.jobs.add(Job::Prompt { prompt, from: None });
    }

    pub fn compact(&self, focus: String) -> Result<(), String> {
        self.root().jobs.add_unprompted(Job::Compact { focus })
    }

    pub fn leave_for(&self, destination: Destination) -> Result<(), String> {
        self.root().jobs.add_unprompted(Job::Leave(destination))
    }
}
