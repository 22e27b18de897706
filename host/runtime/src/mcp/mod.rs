//! MCP servers in a session, and the commands that manage them.

mod briefing;
mod configured;
mod import;
mod manage;
mod new_server;
pub(crate) mod report;
mod serve;
mod servers;
pub(crate) mod sign_in;

pub(crate) use self::{
    configured::{Configured, configured},
    servers::{Entry, Servers, Standing},
};
pub use self::{
    import::ClaudeServer,
    manage::{Roster, remove},
    new_server::{Address, NewServer},
    serve::serve,
    sign_in::SigningIn,
};
