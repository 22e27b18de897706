//! What is kept from a guest: someone who uses the agent through a gateway, and does not own it.

use std::path::PathBuf;

use crate::{Options, Place, load_plugin, market_tools};

/// The built-in commands that neither reach another session nor change a setting.
const COMMANDS: [&str; 10] = [
    "compact", "context", "diff", "jobs", "mode", "rename", "rewind", "status", "tools", "undo",
];

impl Options {
    pub(crate) fn offers_command(&self, built_in: &str) -> bool {
        self.guest.is_none() || COMMANDS.contains(&built_in)
    }

    /// A plugin that one guest added would run for everyone.
    pub(crate) fn offers_tool(&self, name: &str) -> bool {
        self.guest.is_none() || !(name == load_plugin::NAME || market_tools::NAMES.contains(&name))
    }
}

impl Place {
    /// Where a gateway keeps its state, out of the reach of tools.
    pub fn gateway_folder(&self, name: &str) -> PathBuf {
        self.home.gateways().join(name)
    }
}
