//! The embedding API. What is public here is kept in every later release.

mod agent;
mod builder;
mod native;
mod session;
mod turn;

pub(crate) use self::native::Native;
pub use self::{
    agent::Agent,
    builder::Builder,
    native::Tool,
    session::{Requests, Session},
    turn::Turn,
};
