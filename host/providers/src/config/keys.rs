//! The providers' keys that the user has saved.

use std::{collections::BTreeMap, io, path::PathBuf};

use agent_system::{Home, digest::Digest, files};
use reqwest::Url;
use serde::{Deserialize, Serialize};

use super::ConfigError;

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1_000_000;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u32,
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

pub struct KeyStore {
    folder: PathBuf,
}

impl KeyStore {
    pub fn new(home: &Home) -> Self {
        Self {
            folder: home.keys(),
        }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("providers.json")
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
        let unwritable = |error: io::Error| {
            ConfigError(format!(
                "{} cannot be written: {error}. Check its permissions and the disk's free space.",
                self.path().display()
            ))
        };
        files::create_private_folder(&self.folder).map_err(unwritable)?;
        let _lock = files::lock_folder(&self.folder).map_err(unwritable)?;
        let mut stored = Stored {
            version: VERSION,
            ..self.read()?
        };
        change(&mut stored);
        let json = serde_json::to_vec_pretty(&stored).map_err(io::Error::from);
        json.and_then(|json| files::write_private(&self.path(), &json))
            .map_err(unwritable)
    }

    fn read(&self) -> Result<Stored, ConfigError> {
        let path = self.path();
        let problem = match files::optional(files::read_text(&path, MAX_BYTES)) {
            Ok(None) => return Ok(Stored::default()),
            // Serde's message could quote a key.
            Ok(Some(text)) => match serde_json::from_str::<Stored>(&text) {
                Ok(stored) if stored.version <= VERSION => return Ok(stored),
                _ => "it is damaged, or was written by a newer agent".to_owned(),
            },
            Err(error) => error.to_string(),
        };
        Err(ConfigError(format!(
            "The saved keys in {} cannot be read: {problem}. Mend or delete that file.",
            path.display()
        )))
    }
}
