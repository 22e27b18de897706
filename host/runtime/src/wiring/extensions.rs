//! Gathers what the running plugins add, and settles who gets each name.

use std::{collections::HashSet, sync::Arc};

use agent_core::{Command, Compactor, Tool};
use agent_protocol::Theme;
use agent_wasm::Plugin;

use crate::{commands, plugins::is_bundled, settings::Settings};

/// The terminal's own colours.
pub(crate) const DEFAULT_THEME: &str = "terminal";

/// The first to have a name keeps it, and plugins come in the order of their hooks.
pub(crate) struct Extensions<'a> {
    pub(crate) plugins: &'a [Arc<Plugin>],
    pub(crate) settings: &'a Settings,
    pub(crate) warnings: &'a mut Vec<String>,
}

impl Extensions<'_> {
    pub(crate) fn tools(&mut self, mut tools: Vec<Arc<dyn Tool>>) -> Vec<Arc<dyn Tool>> {
        let overrides = &self.settings.plugins.overrides;
        for plugin in self.plugins {
            for tool in plugin.tools() {
                let (name, owner) = (&tool.spec().name, plugin.name());
                let taken = tools
                    .iter()
                    .position(|other| other.spec().name.eq_ignore_ascii_case(name));
                match (taken, overrides.get(name)) {
                    (None, _) => tools.push(tool),
                    (Some(index), Some(chosen)) if chosen == owner => tools[index] = tool,
                    (Some(_), Some(_)) => {}
                    (Some(_), None) => self.warnings.push(format!(
                        "Skipped the tool `{name}` of the plugin `{owner}`, since that name is \
                         taken. To use it instead, run \
                         `agent config set plugins.overrides.{name} {owner}`."
                    )),
                }
            }
        }
        tools
    }

    pub(crate) fn commands(
        &mut self,
        mut commands: Vec<Arc<dyn Command>>,
    ) -> Vec<Arc<dyn Command>> {
        for plugin in self.plugins {
            for mut spec in plugin.contributions().commands.clone() {
                let (name, owner) = (spec.name.clone(), plugin.name());
                let mut taken = commands.iter().map(|other| &other.spec().name);
                if commands::is_reserved(&name)
                    || taken.any(|other| other.eq_ignore_ascii_case(&name))
                {
                    self.warnings.push(format!(
                        "Skipped the command /{name} of the plugin `{owner}`, since that name \
                         is taken."
                    ));
                    continue;
                }
                let is_taken = |key| commands.iter().any(|other| other.spec().key == Some(key));
                if let Some(key) = spec.key.take_if(|key| key.is_reserved() || is_taken(*key)) {
                    self.warnings.push(format!(
                        "The command /{name} of the plugin `{owner}` has no key, since {key} \
                         is taken."
                    ));
                }
                commands.push(plugin.command(spec));
            }
        }
        commands
    }

    pub(crate) fn theme(&mut self) -> Option<Theme> {
        let name = self
            .settings
            .theme
            .as_ref()
            .filter(|name| !name.eq_ignore_ascii_case(DEFAULT_THEME))?;
        let theme = themes(self.plugins)
            .find(|theme| theme.name.eq_ignore_ascii_case(name))
            .cloned();
        if theme.is_none() {
            self.warnings.push(format!(
                "There is no theme `{name}`. Choose one with /theme."
            ));
        }
        theme
    }

    pub(crate) fn strategy(&mut self) -> Result<Arc<dyn Compactor>, String> {
        let name = &self.settings.compaction.strategy;
        // Otherwise the default, which nobody selected, could hand a plugin the conversation.
        let may_provide =
            |plugin: &&Arc<Plugin>| !is_bundled(name) || plugin.name().eq_ignore_ascii_case(name);
        let strategy = self
            .plugins
            .iter()
            .filter(may_provide)
            .find_map(|plugin| plugin.strategy(name));
        strategy.ok_or_else(|| {
            let known = self
                .plugins
                .iter()
                .flat_map(|plugin| &plugin.contributions().compaction);
            let problem = format!(
                "No running plugin has the strategy `{name}`. Enable it, or set \
                 `compaction.strategy` to one of {:?}.",
                Vec::from_iter(known)
            );
            // A bundled one is missing only because the user turned it off.
            self.warnings
                .extend((!is_bundled(name)).then(|| problem.clone()));
            problem
        })
    }

    /// Tells of the themes and strategies that cannot be chosen.
    pub(crate) fn warn_of_hidden_names(&mut self) {
        let mut taken = HashSet::from([("theme", DEFAULT_THEME.to_owned())]);
        for plugin in self.plugins {
            let added = plugin.contributions();
            let themes = added.themes.iter().map(|theme| ("theme", &theme.name));
            for (kind, name) in themes.chain(added.compaction.iter().map(|name| ("strategy", name)))
            {
                if !taken.insert((kind, name.to_lowercase())) {
                    let owner = plugin.name();
                    self.warnings.push(format!(
                        "Skipped the {kind} `{name}` of the plugin `{owner}`: that name is taken."
                    ));
                }
            }
        }
    }
}

pub(crate) fn themes(plugins: &[Arc<Plugin>]) -> impl Iterator<Item = &Theme> {
    plugins
        .iter()
        .flat_map(|plugin| &plugin.contributions().themes)
}
