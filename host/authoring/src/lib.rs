//! Starts, builds and tests plugins.

mod component;
mod files;
mod languages;
mod project;
mod scaffold;
mod testing;
mod toolchain;
mod wit;

pub use languages::Language;
pub use project::{Built, build};
pub use scaffold::{Created, create, export_wit};
pub use testing::{Case, Suite};
