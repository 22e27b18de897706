//! The secrets that users have saved for plugins.

use std::{collections::BTreeMap, io, path::PathBuf};

use agent_system::{Home, egress::HostPattern, files};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1_000_000;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// By the plugin's identity, then by the secret's name.
    plugins: BTreeMap<String, BTreeMap<String, Saved>>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    /// A secret that was given for one server does not follow a setting to another.
    host: String,
    value: String,
}

pub struct SecretStore {
    folder: PathBuf,
}

impl SecretStore {
    pub fn new(home: &Home) -> Self {
        Self {
            folder: home.keys(),
        }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("plugins.json")
    }

    pub fn get(
        &self,
        identity: &str,
        name: &str,
        host: &HostPattern,
    ) -> io::Result<Option<String>> {
        let saved = self
            .read()?
            .plugins
            .remove(identity)
            .and_then(|mut secrets| secrets.remove(name));
        Ok(saved
            .filter(|saved| saved.host == host.to_string())
            .map(|saved| saved.value))
    }

    /// Those of every plugin, so that they can be masked.
    pub fn values(&self) -> io::Result<Vec<String>> {
        let saved = self.read()?.plugins.into_values().flatten();
        Ok(saved.map(|(_, saved)| saved.value).collect())
    }

    pub fn set(
        &self,
        identity: &str,
        name: &str,
        host: &HostPattern,
        value: String,
    ) -> io::Result<()> {
        let host = host.to_string();
        self.change(|stored| {
            let secrets = stored.plugins.entry(identity.to_owned()).or_default();
            secrets.insert(name.to_owned(), Saved { host, value });
        })
    }

    /// Returns whether the plugin had any.
    pub fn forget(&self, identity: &str) -> io::Result<bool> {
        if !self.read()?.plugins.contains_key(identity) {
            return Ok(false);
        }
        self.change(|stored| _ = stored.plugins.remove(identity))?;
        Ok(true)
    }

    fn change(&self, change: impl FnOnce(&mut Stored)) -> io::Result<()> {
        files::create_private_folder(&self.folder)?;
        let _lock = files::lock_folder(&self.folder)?;
        let mut stored = Stored {
            version: VERSION,
            ..self.read()?
        };
        change(&mut stored);
        files::write_private(&self.path(), &serde_json::to_vec_pretty(&stored)?)
    }

    fn read(&self) -> io::Result<Stored> {
        let Some(bytes) = files::optional(files::read_path(&self.path(), MAX_BYTES))? else {
            return Ok(Stored::default());
        };
        // Serde's message could quote a secret.
        match serde_json::from_slice::<Stored>(&bytes) {
            Ok(stored) if stored.version <= VERSION => Ok(stored),
            _ => Err(io::Error::other(
                "it is damaged, or was written by a newer agent",
            )),
        }
    }
}
