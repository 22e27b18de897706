//! The tools with which the model extends the agent. They are here since they need its plugins.

pub(crate) mod load_plugin;
pub(crate) mod market;
