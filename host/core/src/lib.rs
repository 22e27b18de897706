//! The engine: the turn loop, the history and the gate that every tool call passes.
//!
//! It does no I/O. The outside world comes in through the traits here.

mod attachments;
mod clip;
mod command;
mod compaction;
mod conversation;
mod engine;
mod gate;
mod history;
mod hooks;
mod images;
mod limits;
mod offer;
pub mod permissions;
mod provider;
mod redaction;
mod repair;
mod schema;
mod session;
mod setup;
mod subagents;
mod timeline;
mod title;
mod tool;
mod turn;
mod widgets;
mod window;

pub use attachments::Mention;
pub use clip::{MAX_RESULT_BYTES, Spill};
pub use command::Command;
pub use compaction::{Compaction, CompactionReason, CompactionRequest, Compactor};
pub use engine::{Ending, Engine};
pub use gate::{call_tool, pass_call};
pub use history::{Entry, History, Record, Recorder};
pub use hooks::{Hook, HookEvent, HookReply};
pub use offer::{TOOL_SEARCH, Topic, tool_search};
pub use provider::{
    Completion, Delta, Finish, FoundTool, ModelRequest, OnDelta, Provider, ProviderError, Tier,
};
pub use redaction::Redact;
pub use schema::{REFERENCES, compile_schema, has_references};
pub use session::{
    BackgroundJob, Destination, Hold, JobEnding, JobOutput, Restraint, Session, Snapshots,
    Variables, lock,
};
pub use setup::{Instructions, Setup, Source};
pub use subagents::{Delegation, ModelChoice, Profile, Role, SUBAGENT, Subagents, subagent_tool};
pub use timeline::{Files, Moment, Snapshot};
pub use tool::{Action, Call, Offered, Output, Tool, ToolError, ToolSpec, Written};
pub use widgets::{Widget, WidgetSpec};
