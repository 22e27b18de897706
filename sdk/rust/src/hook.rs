//! Hooks into the agent's work.
//!
//! A hook takes an event and returns `event.reply()`, which changes nothing until one of its
//! methods is called. A [`ToolCall`] hook that fails blocks the call. Any other that fails is
//! reported and passed over.
//!
//! ```
//! use agent_plugin::{Plugin, hook::ToolCall};
//!
//! let plugin = Plugin::new().hook_for(&["write", "edit"], |call: ToolCall| {
//!     Ok(match call.input["path"].as_str() {
//!         Some("Cargo.lock") => call.reply().block("Let cargo write its lock file."),
//!         _ => call.reply(),
//!     })
//! });
//! ```

use std::marker::PhantomData;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::{compaction::Reason, message::Message};

mod sealed {
    pub trait Sealed {}
}

/// Something that a hook can handle.
pub trait Event: DeserializeOwned + sealed::Sealed + 'static {
    /// Its name under `hooks` in the manifest.
    const NAME: &'static str;
}

/// An event about one tool, for [`Plugin::hook_for`](crate::Plugin::hook_for).
pub trait ToolEvent: Event {}

impl ToolEvent for ToolCall {}
impl ToolEvent for ToolResult {}

/// What a hook wants done about the event `E`. Later hooks see the values that it replaces.
#[must_use]
#[derive(Debug)]
pub struct Reply<E> {
    keys: Map<String, Value>,
    event: PhantomData<E>,
}

impl<E> Reply<E> {
    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.keys.insert(key.to_owned(), value.into());
        self
    }

    pub(crate) fn into_json(self) -> String {
        Value::Object(self.keys).to_string()
    }
}

macro_rules! events {
    ($($event:ident $name:literal),* $(,)?) => {$(
        impl sealed::Sealed for $event {}

        impl Event for $event {
            const NAME: &'static str = $name;
        }

        impl $event {
            /// A reply that changes nothing.
            pub fn reply(&self) -> Reply<Self> {
                Reply { keys: Map::new(), event: PhantomData }
            }
        }
    )*};
}

events! {
    SessionStart "session_start",
    SessionEnd "session_end",
    UserPrompt "user_prompt",
    SystemPrompt "system_prompt",
    Messages "messages",
    ToolCall "tool_call",
    ToolResult "tool_result",
    TurnEnd "turn_end",
    BeforeCompaction "before_compaction",
    AfterCompaction "after_compaction",
}

/// `session_start`: a session was opened.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SessionStart {
    /// Whether it has earlier messages.
    #[serde(default)]
    pub resumed: bool,
}

impl Reply<SessionStart> {
    /// Gives the model this text.
    pub fn context(self, text: impl Into<String>) -> Self {
        self.with("context", text.into())
    }
}

/// `session_end`: the session is being left.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SessionEnd {}

/// `user_prompt`: the user sent a prompt, which the model has not seen yet.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct UserPrompt {
    /// The prompt.
    pub text: String,
}

impl Reply<UserPrompt> {
    /// Replaces the prompt.
    pub fn text(self, text: impl Into<String>) -> Self {
        self.with("text", text.into())
    }

    /// Gives the model this text with the prompt.
    pub fn context(self, text: impl Into<String>) -> Self {
        self.with("context", text.into())
    }

    /// Keeps the prompt from the model, and tells the user why.
    pub fn block(self, reason: impl Into<String>) -> Self {
        self.with("block", reason.into())
    }
}

/// `system_prompt`: the system prompt is about to be used.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SystemPrompt {
    /// The whole of it.
    pub text: String,
}

impl Reply<SystemPrompt> {
    /// Replaces the system prompt.
    pub fn text(self, text: impl Into<String>) -> Self {
        self.with("text", text.into())
    }
}

/// `messages`: a request is about to be sent.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Messages {
    /// What the model would see.
    pub messages: Vec<Message>,
}

impl Reply<Messages> {
    /// Replaces the messages in this one request. Each call must stay with its result.
    pub fn messages(self, messages: &[Message]) -> Self {
        self.with("messages", json!(messages))
    }
}

/// `tool_call`: a tool is about to run. No reply can allow what the user's rules would not.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    pub input: Value,
    /// Whether this is the second look at a call that a hook rewrote. It cannot be rewritten again.
    #[serde(default, rename = "final")]
    pub is_final: bool,
}

impl Reply<ToolCall> {
    /// Refuses the call, and tells the model why.
    pub fn block(self, reason: impl Into<String>) -> Self {
        self.with("block", reason.into())
    }

    /// Has the user approve the call, even under `-y`.
    pub fn ask(self, reason: impl Into<String>) -> Self {
        self.with("ask", reason.into())
    }

    /// Replaces the arguments. It takes `tool_call:rewrite` in the manifest.
    pub fn input(self, input: Value) -> Self {
        self.with("input", input)
    }
}

/// `tool_result`: a tool has run, and the model has not seen the result yet.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct ToolResult {
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    #[serde(default)]
    pub input: Value,
    /// The result's text.
    #[serde(default)]
    pub output: String,
    /// Whether the call failed.
    #[serde(default)]
    pub is_error: bool,
    /// The files that `write` or `edit` changed, from the current directory.
    #[serde(default)]
    pub changed: Vec<String>,
}

impl Reply<ToolResult> {
    /// Replaces the result's text.
    pub fn output(self, output: impl Into<String>) -> Self {
        self.with("output", output.into())
    }

    /// Marks the result as a failure, or as none.
    pub fn error(self, is_error: bool) -> Self {
        self.with("is_error", is_error)
    }
}

/// `turn_end`: the model has stopped.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct TurnEnd {
    /// Its last answer.
    #[serde(default)]
    pub text: String,
    /// Why it stopped, as in the result of `--output-format json`.
    #[serde(default)]
    pub stop_reason: String,
}

impl Reply<TurnEnd> {
    /// Sends the model this message, so that the turn goes on.
    pub fn continue_with(self, message: impl Into<String>) -> Self {
        self.with("continue", message.into())
    }
}

/// `before_compaction`: the conversation is about to be shortened.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct BeforeCompaction {
    /// What brought it about.
    pub reason: Reason,
    /// What the user asked to keep in mind; perhaps empty.
    #[serde(default)]
    pub focus: String,
    /// About how many tokens the conversation has.
    #[serde(default)]
    pub tokens: u64,
}

impl Reply<BeforeCompaction> {
    /// Leaves the conversation as it is, and tells the user why.
    pub fn block(self, reason: impl Into<String>) -> Self {
        self.with("block", reason.into())
    }

    /// Replaces the focus.
    pub fn focus(self, focus: impl Into<String>) -> Self {
        self.with("focus", focus.into())
    }
}

/// `after_compaction`: the conversation was shortened.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct AfterCompaction {
    /// About how many tokens it had.
    #[serde(default)]
    pub tokens_before: u64,
    /// About how many it has now.
    #[serde(default)]
    pub tokens_after: u64,
}

impl Reply<AfterCompaction> {
    /// Gives the model this text, such as something that it must not forget.
    pub fn context(self, text: impl Into<String>) -> Self {
        self.with("context", text.into())
    }
}
