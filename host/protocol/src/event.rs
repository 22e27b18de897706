//! What the engine tells a front end.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Message, Part, Question, Reply, Status, Subagent, ToolResult, Usage, View};

/// Stands for the user's command hooks among plugins' names, none of which has a space.
pub const COMMAND_HOOK: &str = "command hook";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// The first event. It comes again when a new session takes the place of this one.
    Session {
        session_id: String,
        /// The conversation so far, for front ends that redraw it.
        #[serde(skip)]
        history: Vec<Arc<Message>>,
    },
    /// Follows `Session`, and every change to what it holds.
    Status(Status),
    TurnStarted {
        content: Vec<Part>,
    },
    /// Exactly one for each `Request::Add`. Without an `error`, the message survives a power cut.
    Added {
        content: Vec<Part>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    },
    /// The title in force, after a `Request::SetTitle` or a `Request::SuggestTitle`.
    Title {
        title: Option<String>,
    },
    /// Exactly one for each `Request::Interject`. One that was sent is followed by `Interjection`
    /// or `TurnStarted`.
    Dequeued {
        id: u64,
        sent: bool,
    },
    /// A message that the user sent during the turn joins the conversation.
    Interjection {
        content: Vec<Part>,
    },
    /// How many tokens of the model's window are in use. It comes only where a person is there.
    Window {
        used: u64,
        size: u64,
    },
    TextDelta {
        text: String,
    },
    ReasoningDelta {
        text: String,
    },
    /// The request failed and goes out again. The deltas since the last `Reply` are void.
    Retry {
        attempt: u32,
        wait_ms: u64,
        error: String,
    },
    /// The whole of what the deltas spelled out, as it enters the history.
    Reply(Reply),
    /// Each is followed by exactly one `ToolFinished`. Calls that only read overlap.
    ToolStarted {
        call_id: String,
        name: String,
        input: Value,
        /// The call serves a `Request::Shell` or a mention, and no model made it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        by_user: bool,
    },
    /// Hooks changed the call's input to this. `plugins` may include [`COMMAND_HOOK`].
    ToolRewritten {
        call_id: String,
        input: Value,
        plugins: Vec<String>,
    },
    /// The latest output of a running call. It replaces the last.
    ToolProgress {
        call_id: String,
        text: String,
    },
    ToolFinished(ToolResult),
    /// Each is followed by exactly one `SubagentEnded`, which may come after its call has finished.
    SubagentStarted(Subagent),
    /// A `Reply`, `Retry`, `ToolStarted`, `ToolRewritten` or `ToolFinished` in a subagent's own
    /// conversation.
    SubagentEvent {
        id: u32,
        event: Box<Event>,
    },
    SubagentEnded {
        id: u32,
        stop_reason: StopReason,
    },
    /// What all of the session's subagents have used. It replaces the last.
    SubagentUsage {
        total: Usage,
    },
    /// At most one is open at a time.
    Question {
        id: u64,
        question: Question,
    },
    /// The question was answered, or no longer matters.
    QuestionClosed {
        id: u64,
    },
    Notice {
        level: Level,
        text: String,
    },
    /// In a turn or between turns. Each is followed by exactly one `CompactionEnded`.
    CompactionStarted,
    /// `tokens_after` is absent if it was cancelled or failed. A notice tells of a failure.
    CompactionEnded {
        tokens_before: u64,
        tokens_after: Option<u64>,
    },
    /// What the running command `name` is at. It replaces the last.
    Progress {
        name: String,
        text: String,
        percent: Option<u8>,
    },
    /// The user wants to leave for `agent demo`.
    #[doc(hidden)]
    DemoWanted,
    /// Exactly one for each `Request::Command`. `text` is for the user, and may be empty.
    CommandEnded {
        name: String,
        text: String,
        is_error: bool,
    },
    /// Whole argument strings for the command `name`, when `typed` follows it.
    #[doc(hidden)]
    Completions {
        name: String,
        typed: String,
        options: Vec<String>,
    },
    /// The paths that fit `query`, the best first, with `/` after those of folders.
    #[doc(hidden)]
    Files {
        query: String,
        paths: Vec<String>,
    },
    /// Text to put in the prompt.
    Draft {
        text: String,
    },
    /// Every widget, in order. It replaces the last list.
    #[doc(hidden)]
    Widgets {
        views: Vec<View>,
    },
    /// Exactly one for each `Request::Prompt`, and for each other turn.
    #[serde(rename = "result")]
    TurnEnded(Outcome),
    /// Answers `Request::WhenIdle`, once no turn, command or compaction runs or waits. That covers
    /// what follows from one, such as a command's turn or the question after a plan.
    Idle {
        id: u64,
        /// How many the conversation has.
        messages: usize,
        /// How many still run in the background, and would end with the session.
        jobs: usize,
    },
    /// The last event.
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Warning,
    Error,
}

/// How a turn ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The final answer or, when `stop_reason` is `Error`, what went wrong.
    pub text: String,
    pub session_id: String,
    pub is_error: bool,
    pub stop_reason: StopReason,
    pub refused: Vec<Refusal>,
    pub usage: Usage,
    /// The turn failed because the provider did not accept the key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub key_rejected: bool,
}

impl Outcome {
    /// For work that asked no model.
    #[doc(hidden)]
    pub fn plain(text: String, stop_reason: StopReason) -> Self {
        Self {
            text,
            session_id: String::new(),
            is_error: stop_reason != StopReason::EndTurn,
            stop_reason,
            refused: Vec::new(),
            usage: Usage::default(),
            key_rejected: false,
        }
    }

    #[doc(hidden)]
    pub fn in_session(mut self, id: impl Into<String>) -> Self {
        self.session_id = id.into();
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    EndTurn,
    MaxTurns,
    MaxTokens,
    /// The provider declined to answer.
    Refusal,
    Cancelled,
    Error,
}

impl StopReason {
    /// Why the answer is unfinished and what to do, where the outcome's text does not say.
    #[doc(hidden)]
    pub fn explanation(self) -> Option<&'static str> {
        match self {
            Self::EndTurn | Self::Error => None,
            Self::MaxTurns => Some("Stopped at the limit that --max-turns set."),
            Self::MaxTokens => Some(
                "The reply reached the model's output limit. \
                 Ask it to go on, or raise the provider's `maxOutputTokens`.",
            ),
            Self::Refusal => Some("The provider declined to answer. Try other words."),
            Self::Cancelled => Some("Interrupted."),
        }
    }
}

/// A tool call that the gate did not let run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Refusal {
    pub tool: String,
    pub input: Value,
    pub reason: String,
    /// The allow rules that together would let it run. Empty where no rule would.
    pub rules: Vec<String>,
}

impl Refusal {
    #[doc(hidden)]
    pub fn new(tool: String, input: Value, reason: String, rules: Vec<String>) -> Self {
        Self {
            tool,
            input,
            reason,
            rules,
        }
    }
}
