//! What the user is told about the plugins after a load.

use std::sync::Arc;

use agent_packages::Manifest;
use agent_wasm::Plugin;

use crate::{
    plugins::{Installed, Origin, State, fits},
    settings::{PluginSettings, Settings},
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
            warnings: [
                warnings(installed, trust),
                mistakes(installed, &settings.plugins),
            ]
            .concat(),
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

/// Settings about plugins that do nothing, though they were meant to.
fn mistakes(installed: &[Installed], settings: &PluginSettings) -> Vec<String> {
    // A name that is far from all may be that of a plugin in another project.
    let misspelled = settings
        .disabled
        .iter()
        .chain(settings.settings.keys())
        .filter_map(|name| {
            let distance = |plugin: &&Installed| {
                let start = agent_protocol::text::headline(name).to_lowercase();
                strsim::damerau_levenshtein(&start, &plugin.name)
            };
            let nearest = installed
                .iter()
                .min_by_key(distance)
                .filter(|plugin| distance(plugin) == 1)?;
            Some(format!(
                "The settings name a plugin `{name}`, and there is none. Did you mean `{}`?",
                nearest.name
            ))
        });
    let mut warnings = Vec::from_iter(misspelled);
    for (granted, _) in installed
        .iter()
        .filter_map(|plugin| plugin.running.as_ref())
    {
        let Manifest {
            name,
            settings: defaults,
            ..
        } = granted.manifest();
        for (key, value) in settings.settings.get(&**name).into_iter().flatten() {
            let problem = match defaults.get(key) {
                None => format!(
                    "is not one of its settings, which are {:?}",
                    Vec::from_iter(defaults.keys())
                ),
                Some(default) if value.is_null() || fits(value, default) => continue,
                Some(default) => format!("should be of the same kind as its default, {default}"),
            };
            warnings.push(format!("`plugins.settings.{name}.{key}` {problem}."));
        }
    }
    warnings
}

fn unmet_requirement(settings: &Settings, installed: &[Installed], trust: &str) -> Option<String> {
    settings.plugins.required.iter().find_map(|name| {
        let named = || {
            installed
                .iter()
                .filter(|plugin| plugin.name.eq_ignore_ascii_case(name))
        };
        let serves = |plugin: &Installed| {
            plugin.running.is_some() && !matches!(plugin.state, State::Broken(_))
        };
        // A team's guard is not stood in for by another that merely has its name.
        let meant =
            named().rfind(|plugin| matches!(plugin.origin, Origin::Project | Origin::Folder));
        let problem = match meant
            .or(named().find(|plugin| serves(plugin)))
            .or(named().next_back())
        {
            Some(plugin) if serves(plugin) => return None,
            Some(plugin) => plugin.problem(trust)?,
            None => {
                "is missing. Run `agent plugin sync`, or put its folder in .agent/plugins".into()
            }
        };
        Some(format!(
            "no tool can run while the required plugin `{name}` {problem}"
        ))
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
