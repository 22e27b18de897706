//! Decides when the conversation is shortened and by how much. A strategy decides how.

use std::sync::Arc;

use agent_protocol::{Event, Level, Message};
use async_trait::async_trait;
use serde::Serialize;

use crate::{Session, Setup, conversation, hooks::Hooks};

/// Any less, and a summary could say nothing.
const MIN_BUDGET: u64 = 500;

#[async_trait]
pub trait Compactor: Send + Sync {
    fn name(&self) -> &str;

    /// The messages to go on with. The engine checks them.
    async fn compact(
        &self,
        request: &CompactionRequest,
        session: &Arc<Session>,
    ) -> Result<Vec<Arc<Message>>, String>;
}

#[derive(Clone)]
pub struct Compaction {
    /// The strategy, or why there is none.
    pub strategy: Result<Arc<dyn Compactor>, String>,
    /// Whether it happens unasked: past the threshold, and after an overflow.
    pub auto: bool,
    /// A share of the model's window.
    pub threshold: f64,
    /// How much of the end should stay as it is, room permitting.
    pub keep_tokens: u64,
}

/// Its fields are described in `wit/compaction.wit`.
#[derive(Serialize)]
pub struct CompactionRequest {
    pub messages: Vec<Arc<Message>>,
    pub keep_from: usize,
    pub budget: u64,
    pub window: u64,
    pub reason: CompactionReason,
    pub focus: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CompactionReason {
    Threshold,
    Overflow,
    Manual,
}

impl Compaction {
    /// The size past which a request to this setup's model is compacted first.
    pub(crate) fn limit(&self, setup: &Setup) -> u64 {
        (setup.window() as f64 * self.threshold) as u64
    }
}

/// Returns whether it worked. If not, the user has been told, and the history is as it was.
pub(crate) async fn compact(
    session: &Arc<Session>,
    setup: &Setup,
    reason: CompactionReason,
    focus: String,
) -> bool {
    session.emit(Event::CompactionStarted);
    let tokens_before = session.tokens_used();
    let mut ending = Ending {
        session,
        tokens_before,
        tokens_after: None,
    };
    if let Err(error) = replace_messages(session, setup, reason, focus).await {
        session.notify(
            Level::Error,
            format!("The conversation was not compacted. {error}"),
        );
        return false;
    }
    let tokens_after = session.tokens_used();
    ending.tokens_after = Some(tokens_after);
    drop(ending);
    Hooks::new(session, setup)
        .after_compaction(tokens_before, tokens_after)
        .await;
    true
}

async fn replace_messages(
    session: &Arc<Session>,
    setup: &Setup,
    reason: CompactionReason,
    focus: String,
) -> Result<(), String> {
    let strategy = setup.compaction.strategy.clone()?;
    let mut request = plan(session, setup, reason)?;
    request.focus = Hooks::new(session, setup)
        .before_compaction(reason, focus)
        .await?;
    let messages = strategy.compact(&request, session).await?;
    let blame = |problem| format!("The strategy `{}` is at fault: {problem}.", strategy.name());
    conversation::check_replacement(&request.messages, &messages).map_err(blame)?;
    if conversation::tokens(&messages) > conversation::tokens(&request.messages).max(request.budget)
    {
        return Err(blame(
            "its result is longer than the conversation".to_owned(),
        ));
    }
    session.history().replace_messages(messages);
    Ok(())
}

fn plan(
    session: &Session,
    setup: &Setup,
    reason: CompactionReason,
) -> Result<CompactionRequest, String> {
    let messages = session.history().messages().to_vec();
    if messages.len() < 2 {
        return Err("It is a single message at most, so there is nothing to shorten.".to_owned());
    }
    let size = conversation::tokens(&messages);
    // Half of the room is left free, so that the next compaction is a while off.
    let room = setup
        .compaction
        .limit(setup)
        .saturating_sub(session.preamble_tokens());
    let budget = (room.min(size) / 2).max(MIN_BUDGET);
    let window = match reason {
        // The window that was configured has proved too large.
        CompactionReason::Overflow => setup
            .window()
            .min(session.tokens_used().max(4 * MIN_BUDGET)),
        _ => setup.window(),
    };
    let keep_from = tail_start(&messages, setup.compaction.keep_tokens.min(budget / 2));
    Ok(CompactionRequest {
        messages,
        keep_from,
        budget,
        window,
        reason,
        focus: String::new(),
    })
}

/// The longest tail that fits, but at least the last round and never the first message.
fn tail_start(messages: &[Arc<Message>], room: u64) -> usize {
    let is_reply = |message: &Arc<Message>| matches!(**message, Message::Assistant(_));
    // Of a single finished exchange, keeping the answer would leave nothing to work on.
    if messages.iter().position(is_reply) == Some(messages.len() - 1) {
        return messages.len();
    }
    let (mut start, mut size) = (None, 0);
    for (index, message) in messages.iter().enumerate().skip(1).rev() {
        size += conversation::message_tokens(message);
        if start.is_some() && size > room {
            break;
        }
        if !matches!(**message, Message::Tool(_)) {
            start = Some(index);
        }
    }
    start.unwrap_or(0)
}

/// Tells the front end however the compaction ends, cancellation included.
struct Ending<'a> {
    session: &'a Session,
    tokens_before: u64,
    tokens_after: Option<u64>,
}

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        let Self {
            session,
            tokens_before,
            tokens_after,
        } = *self;
        session.emit(Event::CompactionEnded {
            tokens_before,
            tokens_after,
        });
    }
}
