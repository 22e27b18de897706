//! The servers that the settings and the approved plugins name.

use std::{collections::BTreeMap, path::Path};

use agent_bridges::mcp::{Context, Definition, ServerSettings, family};
use agent_packages::Native;

use crate::{
    plugins::{Installed, Plugins},
    settings::Settings,
};

#[derive(Clone)]
pub(crate) struct Configured {
    pub(crate) name: String,
    pub(crate) settings: ServerSettings,
    /// Or why it cannot start, as a clause.
    pub(crate) definition: Result<Definition, String>,
}

/// Sorted by name, with those that are turned off. It starts none.
pub(crate) fn configured(
    plugins: &Plugins,
    settings: &Settings,
    installed: &[Installed],
    warnings: &mut Vec<String>,
) -> Vec<Configured> {
    let mut named = BTreeMap::new();
    for plugin in installed {
        named.extend(of_plugin(plugins, plugin, warnings).unwrap_or_default());
    }
    for (name, own) in &settings.mcp_servers {
        match named.get_mut(name) {
            Some((brought, _)) if !own.is_whole() => brought.adjust(own),
            // The server that it turns off may be another project's.
            None if !own.is_whole() && own.disabled.is_some() => {}
            _ => _ = named.insert(name.clone(), (own.clone(), None)),
        }
    }
    if named.is_empty() {
        return Vec::new();
    }
    let hidden_variables = &agent_providers::key_variables(&settings.providers);
    let mut families = BTreeMap::new();
    let all = named.into_iter().map(|(name, (settings, plugin_root))| {
        let context = Context {
            folder: plugins.place.root(),
            hidden_variables,
            plugin_root,
        };
        // Rules ignore letter case.
        let rival = (!settings.is_disabled())
            .then(|| families.insert(family(&name).to_lowercase(), name.clone()));
        let definition = match rival.flatten() {
            Some(rival) => Err(format!(
                "its name is too like `{rival}`; rename one of them"
            )),
            None => Definition::new(&name, &settings, context),
        };
        Configured {
            name,
            settings,
            definition,
        }
    });
    all.collect()
}

/// Each with the folder of the approved files, and named as Claude Code names it, so that the
/// plugin's own agents and hooks find its tools.
fn of_plugin<'a>(
    plugins: &Plugins,
    plugin: &'a Installed,
    warnings: &mut Vec<String>,
) -> Option<BTreeMap<String, (ServerSettings, Option<&'a Path>)>> {
    let snapshot = plugin.running.as_ref()?.0.snapshot();
    let root = snapshot.folder()?;
    let has_servers = root.join(Native::SERVERS.file).exists();
    let package = has_servers.then(|| snapshot.package())?.ok()?;
    let grants = plugins.place.trust().grants(&plugins.scope(plugin.origin));
    if !grants.is_ok_and(|grants| grants.trusts_programs(&package)) {
        return None;
    }
    let (mut servers, owner) = (BTreeMap::new(), &plugin.name);
    let written = Native::SERVERS.read(&package).map_err(|error| {
        warnings.push(format!(
            "Skipped the MCP servers of the plugin `{owner}`: {error}."
        ));
    });
    for (name, server) in written.ok()? {
        match serde_json::from_value(server) {
            Ok(it) => _ = servers.insert(format!("plugin_{owner}_{name}"), (it, Some(root))),
            Err(error) => warnings.push(format!(
                "Skipped the MCP server `{name}` of the plugin `{owner}`: {error}."
            )),
        }
    }
    Some(servers)
}
