//! The Model Context Protocol: other programs' tools for this agent, and the reverse.

mod catalogue;
mod client;
mod content;
mod definition;
mod lines;
mod log;
mod pool;
mod prompts;
mod questions;
mod request;
mod secrets;
pub mod serve;
mod server;
mod settings;
pub mod sign_in;
mod stray;
mod tools;
mod transport;

pub use self::{
    catalogue::{Catalogue, ListedPrompt, ListedTool, family},
    definition::{Context, Definition},
    pool::Pool,
    server::{Server, State, Status},
    settings::{ServerSettings, Word},
};
