//! Settings, session files, and the wiring that makes an agent of the other crates.

mod agent;
mod agent_files;
mod command_hooks;
mod commands;
mod debug_log;
pub mod doctor;
mod error;
mod extensions;
mod instructions;
mod language_servers;
mod load_plugin;
mod manual;
mod markdown_files;
mod market_tools;
pub mod mcp;
pub mod offers;
mod options;
mod place;
pub mod plugins;
mod probation;
mod redaction;
mod reload;
pub mod sessions;
pub mod settings;
mod skills;
pub mod trial;
mod wiring;

pub use agent::Agent;
pub use agent_protocol as protocol;
pub use agent_system::{
    process::end_all as end_child_processes, sandbox::serve_if_asked as serve_sandbox_if_asked,
};
pub use debug_log::start_debug_log;
pub use error::Error;
pub use options::{Options, ProjectFiles, SessionChoice};
pub use place::Place;
