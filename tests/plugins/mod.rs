//! Plugins, as real components in the real sandbox.

mod built;
mod bundled;
mod examples;
mod task;
