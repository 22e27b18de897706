//! What the user is told about the plugins after a load.

use std::sync::Arc;

use agent_wasm::Plugin;

use crate::{
    plugins::{Installed, Origin, State},
    settings::Settings,
};

pub(super) struct Problems {
    pub(super) warnings: Vec<String>,
    /// Why no tool may run, as a clause.
    pub(super) tools_blocked: Option<String>,
    /// Why a folder that the command line named cannot be used.
    pub(super) bad_folder: Option<String>,
}

impl Problems {
    pub(super) fn of(installed: &[Installed], settings: &Settings, attended: bool) -> Self {
        let trust = if attended {
            "/trust"
        } else {
            "agent plugin trust"
        };
        let mut named = installed
            .iter()
            .filter(|plugin| plugin.origin == Origin::Folder);
        let unusable = named.find(|plugin| plugin.running.is_none());
        let describe = |plugin: &Installed| {
            Some(format!(
                "the plugin `{}` {}",
                plugin.name,
                plugin.problem(trust)?
            ))
        };
        Self {
            warnings: warnings(installed, trust),
            tools_blocked: unmet_requirement(settings, installed, trust),
            bad_folder: unusable.and_then(describe),
        }
    }
}

/// Nothing is said of what the user meant: a disabled plugin, or one that theirs has replaced.
fn warnings(installed: &[Installed], trust: &str) -> Vec<String> {
    let is_replaced = |plugin: &Installed| {
        let later = |other: &Installed| {
            other.name == plugin.name && other.origin > plugin.origin && other.running.is_some()
        };
        plugin.state == State::Shadowed && installed.iter().any(later)
    };
    let notable = installed
        .iter()
        .filter(|plugin| plugin.state != State::Disabled && !is_replaced(plugin));
    notable
        .filter_map(|plugin| {
            Some(format!(
                "The plugin `{}` {}.",
                plugin.name,
                plugin.problem(trust)?
            ))
        })
        .collect()
}

fn unmet_requirement(settings: &Settings, installed: &[Installed], trust: &str) -> Option<String> {
    settings.plugins.required.iter().find_map(|name| {
        let named = || {
            installed
                .iter()
                .filter(|plugin| plugin.name.eq_ignore_ascii_case(name))
        };
        let missing =
            || "is missing. Put its folder in .agent/plugins, or among your own plugins".to_owned();
        named().all(|plugin| plugin.running.is_none()).then(|| {
            let problem = named()
                .find_map(|plugin| plugin.problem(trust))
                .unwrap_or_else(missing);
            format!("no tool can run while the required plugin `{name}` {problem}")
        })
    })
}

/// A sentence for each plugin that came or went.
pub(super) fn news(before: &[Arc<Plugin>], after: &[Arc<Plugin>]) -> Vec<String> {
    let new = after
        .iter()
        .filter(|plugin| !before.iter().any(|old| Arc::ptr_eq(old, plugin)));
    let gone = before
        .iter()
        .filter(|old| after.iter().all(|plugin| plugin.name() != old.name()));
    let loaded = new.map(|plugin| {
        format!(
            "Loaded the plugin `{}` {}.",
            plugin.name(),
            plugin.granted().manifest().version
        )
    });
    loaded
        .chain(gone.map(|plugin| format!("Unloaded the plugin `{}`.", plugin.name())))
        .collect()
}
