//! The data that the engine and its front ends exchange.
//!
//! A front end sends [`Request`]s and receives [`Event`]s, and knows nothing else of the engine.

mod command;
mod effort;
mod event;
#[cfg(test)]
mod fuzz;
#[doc(hidden)]
pub mod image;
mod message;
mod mode;
mod question;
mod request;
mod status;
mod subagent;
#[doc(hidden)]
pub mod text;
mod theme;
mod view;

pub use command::CommandSpec;
pub use effort::Effort;
pub use event::{COMMAND_HOOK, Event, Level, Outcome, Refusal, StopReason};
pub use message::{Block, Message, Origin, Part, Reply, ToolCall, ToolResult, Usage};
pub use mode::Mode;
pub use question::{
    Answer, Approval, Asker, Choice, Choices, Expected, Inquiry, Preview, Question, SourceFile,
};
pub use request::{Prompt, Request};
pub use status::Status;
pub use subagent::Subagent;

// These serve the `agent` command alone, and may change.
#[doc(hidden)]
pub use self::{
    command::{Key, split_command},
    status::{Occasion, Scene},
    theme::{Color, Paint, Role, Theme},
    view::{Slot, Span, View},
};
