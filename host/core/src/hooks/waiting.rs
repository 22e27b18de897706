//! Tells hooks when the agent waits for the user.

use std::{convert::Infallible, sync::Arc, time::Duration};

use agent_protocol::{Asker, Question};
use serde_json::json;
use tokio::time::timeout;

use super::{HookEvent, Hooks};
use crate::Session;

/// How long a finished turn goes unanswered before that counts as a wait.
const IDLE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) enum Wait {
    /// For a call to this tool.
    Approval(String),
    Answer,
    Prompt,
}

impl Wait {
    /// `None` for a dialog that the user has just opened.
    pub(crate) fn of(question: &Question) -> Option<Self> {
        match question {
            Question::Approval(approval) => Some(Self::Approval(approval.tool.clone())),
            Question::Inquiry(inquiry) => (inquiry.asker != Asker::Agent).then_some(Self::Answer),
        }
    }
}

/// Runs beside the session's work, so that a slow hook delays no question and no answer.
pub(crate) async fn announce_waits(session: Arc<Session>) -> Infallible {
    let mut waits = session.wait.subscribe();
    waits.mark_changed();
    loop {
        // The session holds the sender, so this cannot fail.
        _ = waits.changed().await;
        let wait = waits.borrow_and_update().clone();
        let payload = match wait {
            None => continue,
            Some(Wait::Approval(tool)) => json!({ "for": "approval", "tool": tool }),
            Some(Wait::Answer) => json!({ "for": "answer" }),
            Some(Wait::Prompt) if timeout(IDLE, waits.changed()).await.is_ok() => {
                waits.mark_changed();
                continue;
            }
            Some(Wait::Prompt) => json!({ "for": "prompt" }),
        };
        let setup = session.setup();
        let hooks = Hooks::new(&session, &setup);
        hooks.gather(HookEvent::Waiting, payload).await;
    }
}
