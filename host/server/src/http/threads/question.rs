//! A thread's open question, and which answers fit it.

use std::time::Instant;

use agent_protocol::{Answer, Expected, Question};
use serde::Serialize;

#[derive(Clone, Serialize)]
pub(super) struct Open {
    /// That of its event. An engine counts from 1 each time that it opens, so with the engine's
    /// id a late yes could reach another question.
    pub(super) id: u64,
    pub(super) question: Question,
    #[serde(skip)]
    pub(super) engines_id: u64,
    /// When it was asked, or a client was last there to see it.
    #[serde(skip)]
    pub(super) seen: Instant,
    #[serde(skip)]
    pub(super) is_answered: bool,
}

impl Open {
    /// The engine takes any other answer for a no, which would hide a client's mistake.
    pub(super) fn takes(&self, answer: &Answer) -> bool {
        match (&self.question, answer) {
            (_, Answer::No { .. }) | (Question::Approval(_), Answer::Yes) => true,
            (Question::Approval(it), Answer::Always) => !it.rules.is_empty(),
            (Question::Approval(it), Answer::Choice { index }) => *index < it.choices.len(),
            (Question::Approval(_), _) => false,
            (Question::Inquiry(inquiry), answer) => is_expected(&inquiry.expected, answer),
        }
    }
}

fn is_expected(expected: &Expected, answer: &Answer) -> bool {
    match (expected, answer) {
        (Expected::Yes, Answer::Yes) | (Expected::Text | Expected::Secret, Answer::Text { .. }) => {
            true
        }
        (Expected::Choice(it), Answer::Text { .. }) => it.or_text,
        (Expected::Choice(it), Answer::Choice { index }) => *index < it.options.len(),
        (Expected::Choice(it), Answer::Choices { indices }) => {
            it.several && indices.iter().all(|index| *index < it.options.len())
        }
        _ => false,
    }
}
