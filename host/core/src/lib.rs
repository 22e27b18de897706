//! The engine: the turn loop, the history and the gate that every tool call passes.
//!
//! It does no I/O. The outside world comes in through the traits here.

mod clip;
mod engine;
mod gate;
mod history;
pub mod permissions;
mod provider;
mod questions;
mod session;
mod setup;
mod tool;
mod turn;

pub use clip::{MAX_RESULT_BYTES, Spill};
pub use engine::Engine;
pub use history::{Entry, History, Record, SessionStore};
pub use provider::{Completion, Delta, Finish, ModelRequest, OnDelta, Provider, ProviderError};
pub use session::{Session, lock};
pub use setup::{Instructions, Setup};
pub use tool::{Action, Call, Offered, Output, Tool, ToolError, ToolSpec, compile_schema};
