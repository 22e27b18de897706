//! The secrets that users have saved for plugins.

use std::{collections::BTreeMap, path::PathBuf};

use agent_system::{Home, KeyFile, egress::HostPattern};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// By the plugin's identity, then by the secret's name.
    plugins: BTreeMap<String, BTreeMap<String, Saved>>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    /// A secret that was given for one server does not follow a setting to another.
    host: String,
    value: String,
}

/// Its errors are those of a [`KeyFile`].
pub struct SecretStore(KeyFile<Stored>);

impl SecretStore {
    pub fn new(home: &Home) -> Self {
        Self(KeyFile::new(home, "plugins.json"))
    }

    pub fn path(&self) -> PathBuf {
        self.0.path()
    }

    pub fn get(
        &self,
        identity: &str,
        name: &str,
        host: &HostPattern,
    ) -> Result<Option<String>, String> {
        let saved = self
            .0
            .read()?
            .plugins
            .remove(identity)
            .and_then(|mut secrets| secrets.remove(name));
        Ok(saved
            .filter(|saved| saved.host == host.to_string())
            .map(|saved| saved.value))
    }

    /// Those of every plugin, so that they can be masked.
    pub fn values(&self) -> Result<Vec<String>, String> {
        let saved = self.0.read()?.plugins.into_values().flatten();
        Ok(saved.map(|(_, saved)| saved.value).collect())
    }

    pub fn set(
        &self,
        identity: &str,
        name: &str,
        host: &HostPattern,
        value: String,
    ) -> Result<(), String> {
        let host = host.to_string();
        self.0.change(|stored| {
            let secrets = stored.plugins.entry(identity.to_owned()).or_default();
            secrets.insert(name.to_owned(), Saved { host, value });
        })
    }

    /// Returns whether the plugin had any.
    pub fn forget(&self, identity: &str) -> Result<bool, String> {
        if !self.0.read()?.plugins.contains_key(identity) {
            return Ok(false);
        }
        self.0
            .change(|stored| _ = stored.plugins.remove(identity))?;
        Ok(true)
    }
}
