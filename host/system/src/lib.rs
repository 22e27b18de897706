//! Guarded access to files, processes and the network.
//!
//! The built-in tools and the plugins both go through here, and all code for one OS stays here.

pub mod checkpoints;
pub mod credentials;
pub mod digest;
pub mod egress;
pub mod files;
pub mod folders;
#[cfg(test)]
mod fuzz;
mod home;
pub mod http;
pub mod jsonc;
mod key_file;
pub mod loopback;
pub mod memory;
mod paths;
pub mod process;
pub mod redaction;
pub mod sandbox;
mod scratch;
pub mod sealed;
mod spill;
pub mod template;
mod workspace;

pub use home::Home;
pub use key_file::KeyFile;
pub use paths::is_under;
pub use scratch::Scratch;
pub use spill::{SpillFile, SpillFolder};
pub use workspace::Workspace;
