//! Language servers: the errors that an edit brings, and a tool that asks about code.

mod answers;
mod catalogue;
mod connection;
mod documents;
mod edits;
mod frames;
#[cfg(test)]
mod fuzz;
mod pool;
mod problems;
mod server;
mod tool;

pub use self::{
    catalogue::{Catalogue, Installed, ServerSettings},
    edits::EditChecks,
    pool::Pool,
    tool::{NAME, tool},
};
