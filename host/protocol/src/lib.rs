//! The data that the engine and its front ends exchange.
//!
//! A front end sends [`Request`]s and receives [`Event`]s, and knows nothing else of the engine.

mod command;
mod event;
mod message;
mod mode;
mod question;
mod request;
pub mod text;
mod theme;
mod view;

pub use command::{CommandSpec, Key, split_command};
pub use event::{Event, Level, Outcome, Refusal, Status, StopReason};
pub use message::{Block, Message, Origin, Part, Reply, ToolCall, ToolResult, Usage};
pub use mode::Mode;
pub use question::{Answer, Approval, Expected, Inquiry, Preview, Question, SourceFile};
pub use request::Request;
pub use theme::{Color, Paint, Role, Theme};
pub use view::{Slot, Span, View};
