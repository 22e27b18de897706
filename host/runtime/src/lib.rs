//! The engine of `agent`, as a library. Start at [`Agent::builder`].
//!
//! What these pages show is kept in every later release. The hidden items serve the `agent` command
//! alone, and may change at any time.

mod commands;
mod debug_log;
#[doc(hidden)]
pub mod doctor;
mod driver;
mod embedding;
mod error;
mod markdown;
#[doc(hidden)]
pub mod mcp;
#[doc(hidden)]
pub mod offers;
mod options;
mod place;
#[doc(hidden)]
pub mod plugins;
mod reload;
#[doc(hidden)]
pub mod sessions;
#[doc(hidden)]
pub mod settings;
mod skills;
mod tally;
mod tools;
#[doc(hidden)]
pub mod trial;
mod wiring;

pub use agent_protocol as protocol;
#[doc(hidden)]
pub use agent_system::process::end_all as end_child_processes;
pub use agent_system::sandbox::serve_if_asked as serve_sandbox_if_asked;

#[doc(hidden)]
pub use self::{
    debug_log::start_debug_log, driver::Driver, options::Options, place::Place, tally::Tally,
};
pub use self::{
    embedding::{Agent, Builder, Requests, Session, Tool, Turn},
    error::Error,
    options::{ProjectFiles, SessionChoice},
    sessions::{Journal, SessionStore, Summary},
};

/// What a model of the caller's implements, for [`Builder::provider`].
pub mod provider {
    pub use agent_core::{
        Completion, Delta, Finish, FoundTool, ModelRequest, OnDelta, Provider, ProviderError, Tier,
        ToolSpec,
    };
    pub use async_trait::async_trait;
}
