//! What a front end asks of the engine.

use serde::{Deserialize, Serialize};

use crate::{Answer, Mode, Part};

/// Dropping the channel of requests cancels any turn and ends the engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// Start a turn, after any that is running.
    Prompt { content: Vec<Part> },
    /// End the running turn now, and drop the prompts that wait for it.
    Cancel,
    /// Answer the [`Event::Question`](crate::Event::Question) with this id.
    Answer { id: u64, answer: Answer },
    /// Takes effect at the next tool call.
    SetMode { mode: Mode },
}
