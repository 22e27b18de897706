//! The `redaction` settings, and the keys that the agent itself knows of.

use std::{env, sync::Arc};

use agent_packages::SecretStore;
use agent_providers::KeyStore;
use agent_system::redaction::{Pattern, Redactor};
use agent_wasm::Plugin;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{plugins::Plugins, settings::Settings};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object with `enabled` or `patterns`")]
pub(crate) struct Redaction {
    enabled: bool,
    /// Regular expressions.
    #[schemars(with = "Vec<String>")]
    patterns: Vec<Pattern>,
}

impl Default for Redaction {
    fn default() -> Self {
        Self {
            enabled: true,
            patterns: Vec::new(),
        }
    }
}

pub(crate) fn redactor(settings: &Settings, running: &[Arc<Plugin>], owner: &Plugins) -> Redactor {
    let Redaction { enabled, patterns } = settings.redaction.clone();
    if !enabled {
        return Redactor::default();
    }
    let mut variables = agent_providers::key_variables(&settings.providers);
    for plugin in running {
        let secrets = &plugin.granted().manifest().capabilities.secrets;
        variables.extend(secrets.keys().cloned());
    }
    let servers = Vec::from_iter(settings.mcp_servers.values().flat_map(|it| it.secrets()));
    let (home, sign_ins) = (&owner.place.home, owner.sign_ins.clone());
    let (providers, plugins) = (KeyStore::new(home), SecretStore::new(home));
    // A store that cannot be read is reported by whatever needs a key from it.
    let redactor = Redactor::new(patterns, move || {
        let mut keys = Vec::from_iter(variables.iter().flat_map(env::var));
        keys.extend(providers.values().unwrap_or_default());
        keys.extend(plugins.values().unwrap_or_default());
        keys.extend(sign_ins.values().unwrap_or_default());
        keys.extend_from_slice(&servers);
        keys
    });
    redactor.following(owner.sign_ins.in_use())
}
