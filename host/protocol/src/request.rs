//! What a front end asks of the engine.

use serde::{Deserialize, Serialize};

use crate::{Answer, Mode, Part};

/// Dropping the channel of requests cancels any turn and ends the engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// Start a turn, after any that is running.
    Prompt { content: Vec<Part> },
    /// Run one of [`Status::commands`](crate::Status::commands) now, even during a turn.
    Command { name: String, arguments: String },
    /// Ask for [`Event::Completions`](crate::Event::Completions), in place of any asked for before.
    Complete { name: String, typed: String },
    /// End every turn, command and compaction that is running or waiting.
    Cancel,
    /// End the engine once all the work is done.
    Close,
    /// Answer the [`Event::Question`](crate::Event::Question) with this id.
    Answer { id: u64, answer: Answer },
    /// Takes effect at the next tool call.
    SetMode { mode: Mode },
}
