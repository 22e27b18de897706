//! What a front end asks of the engine.

use serde::{Deserialize, Serialize};

use crate::{Answer, Mode, Part};

/// Dropping the channel of requests cancels any turn and ends the engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// Start a turn, after any that is running.
    Prompt(Prompt),
    /// Store a message, after any turn that is running. With `answer`, a turn follows as it does
    /// a prompt, unless the message was not added.
    Add { prompt: Prompt, answer: bool },
    /// Start a turn on the messages that have no answer yet, after any that is running.
    Continue,
    /// Give the model a message at the running turn's next step. If there is none, it starts a
    /// turn. The front end chooses the id.
    Interject { id: u64, prompt: Prompt },
    /// Withdraw an interjection, unless it has been sent.
    TakeBack { id: u64 },
    /// Run a shell line now, as a call to `bash`, and add its output to the conversation.
    Shell { command: String },
    /// Run one of [`Status::commands`](crate::Status::commands) now, even during a turn.
    Command { name: String, arguments: String },
    /// Ask for [`Event::Completions`](crate::Event::Completions), in place of any asked for before.
    #[doc(hidden)]
    Complete { name: String, typed: String },
    /// Ask for [`Event::Files`](crate::Event::Files), in place of any asked for before.
    #[doc(hidden)]
    FindFiles { query: String },
    /// End every turn, command and compaction that is running or waiting, and withdraw every
    /// interjection.
    Cancel,
    /// Ask for [`Event::Idle`](crate::Event::Idle), in place of any asked for before. The front end
    /// chooses the id.
    WhenIdle { id: u64 },
    /// End the engine once all the work is done.
    Close,
    /// Answer the [`Event::Question`](crate::Event::Question) with this id.
    Answer { id: u64, answer: Answer },
    /// Takes effect at the next tool call.
    SetMode { mode: Mode },
    /// Name the session now, even during a turn.
    SetTitle { title: String },
    /// Have the model name the session, unless it has a title or the model was asked before.
    SuggestTitle,
}

/// A message from the user.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prompt {
    pub content: Vec<Part>,
    /// Paths to attach: images, text files and folders. One that does not exist is passed over.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<String>,
}

impl Prompt {
    /// Attaches these paths.
    #[must_use]
    pub fn mentioning(mut self, paths: Vec<String>) -> Self {
        self.mentions = paths;
        self
    }
}

impl From<&str> for Prompt {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Prompt {
    fn from(text: String) -> Self {
        vec![Part::text(text)].into()
    }
}

impl From<Vec<Part>> for Prompt {
    fn from(content: Vec<Part>) -> Self {
        Self {
            content,
            mentions: Vec::new(),
        }
    }
}
