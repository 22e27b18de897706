//! Plugins, as real components in the real sandbox.

mod built;
mod task;
