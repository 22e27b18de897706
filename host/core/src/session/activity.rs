//! Counts what makes widgets out of date.

use std::collections::HashMap;

use tokio::sync::watch;

use super::Session;

#[derive(Default)]
pub(crate) struct Activity {
    turns: u64,
    calls: HashMap<String, u64>,
}

impl Activity {
    pub(crate) fn calls(&self, plugin: &str) -> u64 {
        self.calls.get(plugin).copied().unwrap_or(0)
    }

    /// A count that moves whenever the plugin's widgets should be redrawn.
    pub(crate) fn affecting(&self, plugin: &str) -> u64 {
        self.turns + self.calls(plugin)
    }
}

impl Session {
    /// Redraws the plugin's widgets.
    pub fn plugin_ran(&self, plugin: &str) {
        self.root()
            .activity
            .send_modify(|activity| *activity.calls.entry(plugin.to_owned()).or_default() += 1);
    }

    pub(crate) fn turn_ended(&self) {
        self.activity.send_modify(|activity| activity.turns += 1);
    }

    pub(crate) fn activity(&self) -> watch::Receiver<Activity> {
        self.activity.subscribe()
    }
}
