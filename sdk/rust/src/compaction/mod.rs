//! Ways to shorten a conversation. See [`Plugin::compaction`](crate::Plugin::compaction).

mod shorten;

use serde::Deserialize;

pub use shorten::{cut, fit, shorten};

use crate::message::Message;

/// The host counts a token for this many bytes of text.
pub const BYTES_PER_TOKEN: usize = crate::message::BYTES_PER_TOKEN;

/// What a strategy is asked to do.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// The conversation.
    pub messages: Vec<Message>,
    /// The index from which the user wants messages kept as they are. It is the start of a round,
    /// or the end of a conversation in which the model is not due to reply.
    pub keep_from: usize,
    /// How many [`tokens`] the result should have at most.
    pub budget: usize,
    /// How many tokens one request to the model can have.
    pub window: usize,
    /// What brought it about.
    pub reason: Reason,
    /// What the user asked to keep in mind; perhaps empty.
    #[serde(default)]
    pub focus: String,
}

/// Why a conversation is compacted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// It nears the end of the window.
    Threshold,
    /// The provider said that it is too long.
    Overflow,
    /// Someone asked.
    Manual,
    /// One that this version does not know.
    #[serde(other)]
    Other,
}

impl Request {
    /// The index of the last message that the user wrote, which is worth keeping word for word.
    /// There is none when the tail is empty: kept without its answer, it would look unanswered.
    pub fn latest_prompt(&self) -> Option<usize> {
        let latest = self.messages.iter().rposition(Message::is_prompt);
        latest.filter(|_| self.keep_from < self.messages.len())
    }

    /// Where the tail must start if it and the latest prompt are to [`fit`] in `budget` tokens.
    /// That is `keep_from` if it can be, and at the latest the start of the last round.
    pub fn tail_start(&self, budget: usize) -> usize {
        let prompt = self.latest_prompt();
        let least = |index: usize| shorten::least_tokens(&self.messages[index]);
        let mut used = prompt.map_or(0, least);
        let mut start = self.messages.len();
        for round in rounds(self.messages.get(self.keep_from..).unwrap_or_default()).rev() {
            let others = (start - round.len()..start).filter(|&index| Some(index) != prompt);
            used += others.map(least).sum::<usize>();
            if used > budget && start < self.messages.len() {
                break;
            }
            start -= round.len();
        }
        start
    }
}

/// The size of the messages, as the host counts it.
pub fn tokens(messages: &[Message]) -> usize {
    messages.iter().map(Message::tokens).sum()
}

/// The runs that must stay together: each message, with any results that follow it.
pub fn rounds(messages: &[Message]) -> impl DoubleEndedIterator<Item = &[Message]> {
    messages.chunk_by(|_, next| matches!(next, Message::Tool { .. }))
}
