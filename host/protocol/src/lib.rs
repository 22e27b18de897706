//! The data that the engine and its front ends exchange.
//!
//! A front end sends [`Request`]s and receives [`Event`]s, and knows nothing else of the engine.

mod command;
mod effort;
mod event;
pub mod image;
mod message;
mod mode;
mod question;
mod request;
mod status;
mod subagent;
pub mod text;
mod theme;
mod view;

pub use command::{CommandSpec, Key, split_command};
pub use effort::Effort;
pub use event::{COMMAND_HOOK, Event, Level, Outcome, Refusal, StopReason};
pub use message::{Block, Message, Origin, Part, Reply, ToolCall, ToolResult, Usage};
pub use mode::Mode;
pub use question::{
    Answer, Approval, Asker, Choice, Choices, Expected, Inquiry, Preview, Question, SourceFile,
};
pub use request::{Prompt, Request};
pub use status::{Occasion, Scene, Status};
pub use subagent::Subagent;
pub use theme::{Color, Paint, Role, Theme};
pub use view::{Slot, Span, View};
