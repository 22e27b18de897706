//! The providers' keys that the user has saved.

use std::{collections::BTreeMap, path::PathBuf};

use agent_system::{Home, KeyFile, digest::Digest};
use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::ConfigError;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    providers: BTreeMap<String, SavedKey>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SavedKey {
    /// A key that was given for one server does not follow a setting to another.
    server: String,
    pub(super) key: String,
    /// The key that the environment had when this one was saved, which the user meant to replace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    instead_of: Option<Digest>,
}

impl SavedKey {
    pub(crate) fn new(key: String, url: &Url, in_environment: Option<&str>) -> Self {
        Self {
            server: url.origin().ascii_serialization(),
            key,
            instead_of: in_environment.map(Digest::of),
        }
    }

    pub(super) fn applies(&self, url: &Url, in_environment: Option<&str>) -> bool {
        self.server == url.origin().ascii_serialization()
            && in_environment.is_none_or(|key| self.instead_of == Some(Digest::of(key)))
    }
}

pub struct KeyStore(KeyFile<Stored>);

impl KeyStore {
    pub fn new(home: &Home) -> Self {
        Self(KeyFile::new(home, "providers.json"))
    }

    pub fn path(&self) -> PathBuf {
        self.0.path()
    }

    /// The providers that have a saved key.
    pub fn providers(&self) -> Result<Vec<String>, ConfigError> {
        Ok(self.read()?.providers.into_keys().collect())
    }

    /// The keys themselves, so that they can be masked.
    pub fn values(&self) -> Result<Vec<String>, ConfigError> {
        let saved = self.read()?.providers.into_values();
        Ok(saved.map(|saved| saved.key).collect())
    }

    pub(crate) fn get(&self, provider: &str) -> Result<Option<SavedKey>, ConfigError> {
        Ok(self.read()?.providers.remove(provider))
    }

    pub(crate) fn set(&self, provider: &str, key: SavedKey) -> Result<(), ConfigError> {
        self.change(|stored| _ = stored.providers.insert(provider.to_owned(), key))
    }

    pub fn forget(&self, provider: &str) -> Result<(), ConfigError> {
        self.change(|stored| _ = stored.providers.remove(provider))
    }

    fn change(&self, change: impl FnOnce(&mut Stored)) -> Result<(), ConfigError> {
        self.0.change(change).map_err(sentence)
    }

    fn read(&self) -> Result<Stored, ConfigError> {
        self.0.read().map_err(sentence)
    }
}

fn sentence(problem: String) -> ConfigError {
    ConfigError(format!("The saved keys in {problem}."))
}
