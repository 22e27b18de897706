//! What the tests run the binary in, and against.

mod plugins;
mod project;
mod server;
mod terminal;

pub(crate) use plugins::repository;
pub(crate) use project::{Project, Run, eventually, is_running};
pub(crate) use server::{Reply, Request, Server, Step};
pub(crate) use terminal::Terminal;
