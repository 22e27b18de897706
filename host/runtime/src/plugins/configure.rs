//! Gives a plugin its settings and secrets.

use agent_packages::{Configuration, Manifest, SecretStore};
use agent_system::egress::HostPattern;
use serde_json::{Map, Value};

use super::{Origin, Plugins, secrets};
use crate::{
    Error,
    settings::{Effective, Settings, SettingsFile, SettingsScope},
};

pub struct Configurable<'a> {
    plugins: &'a Plugins,
    manifest: Manifest,
    identity: String,
    settings: Settings,
}

impl Plugins {
    /// `target` is a plugin's name, or its folder.
    pub async fn configurable(&self, target: &str) -> Result<Configurable<'_>, Error> {
        match (self.locate(target).await, super::bundled::package(target)) {
            (Ok((_, found)), _) => {
                let (manifest, digest) = (found.package.manifest(), Some(found.package.digest()));
                let folder = Some(&*found.folder);
                let identity = self.identity(found.origin, folder, &manifest.name, digest);
                Configurable::new(self, manifest.clone(), identity)
            }
            (Err(_), Some(bundled)) => {
                let identity = self.identity(Origin::Bundled, None, target, None);
                Configurable::new(self, bundled.manifest().clone(), identity)
            }
            (Err(error), None) => Err(error),
        }
    }
}

impl<'a> Configurable<'a> {
    pub(super) fn new(
        plugins: &'a Plugins,
        manifest: Manifest,
        identity: String,
    ) -> Result<Self, Error> {
        Ok(Self {
            settings: Effective::load(&plugins.place, &plugins.options)?.settings,
            plugins,
            manifest,
            identity,
        })
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The values in force. Null means that one is needed.
    pub fn settings(&self) -> Map<String, Value> {
        let mut values = self.configuration().values;
        values.retain(|key, _| self.manifest.settings.contains_key(key));
        values
    }

    /// Saves it among the user's settings. Where the default is text, so is the value.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), Error> {
        let value: Value = match self.manifest.settings.get(key) {
            Some(Value::String(_)) => text.into(),
            Some(_) => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
            None => {
                let known: Vec<_> = self.manifest.settings.keys().map(String::as_str).collect();
                let (name, known) = (self.name(), known.join(", "));
                return Err(Error::Usage(format!(
                    "`{name}` has no setting `{key}`. It has: {known}. Secrets are asked for, \
                     or read from standard input"
                )));
            }
        };
        if let Some(default) = self
            .manifest
            .settings
            .get(key)
            .filter(|default| !fits(&value, default))
        {
            return Err(Error::Usage(format!(
                "`{key}` takes JSON of the same kind as its default, {default}"
            )));
        }
        let alone = Map::from_iter([(key.to_owned(), value.clone())]);
        let problems = Configuration::new(&self.manifest, Some(&alone)).problems;
        if let Some(problem) = problems
            .into_iter()
            .find(|problem| problem.contains(&format!("`{key}`")))
        {
            return Err(Error::Usage(problem));
        }
        let Plugins { place, options, .. } = self.plugins;
        SettingsFile::set(
            place,
            SettingsScope::User,
            &format!("plugins.settings.{}.{key}", self.name()),
            value,
        )?;
        self.settings = Effective::load(place, options)?.settings;
        Ok(())
    }

    /// Each secret whose host is known: its name, that host, and whether it has a value.
    pub fn secrets(&self) -> Result<Vec<(String, String, bool)>, Error> {
        let secrets = self
            .manifest
            .capabilities
            .secrets
            .keys()
            .filter_map(|name| Some((name, self.host(name)?)));
        let described = secrets.map(|(name, host)| {
            let value = secrets::value(
                name,
                &host,
                &self.identity,
                &self.settings,
                &self.plugins.place.home,
            );
            Ok((
                name.clone(),
                host.to_string(),
                value.map_err(Error::Failed)?.is_some(),
            ))
        });
        described.collect()
    }

    pub fn save_secret(&self, name: &str, value: String) -> Result<(), Error> {
        let host = self
            .host(name)
            .ok_or_else(|| Error::Usage(format!("{name} has no host yet. Set that first")))?;
        let store = SecretStore::new(&self.plugins.place.home);
        store
            .set(&self.identity, name, &host, value)
            .map_err(Error::Failed)
    }

    fn host(&self, secret: &str) -> Option<HostPattern> {
        self.configuration()
            .host(&self.manifest.capabilities.secrets.get(secret)?.host)
            .cloned()
    }

    pub(super) fn configuration(&self) -> Configuration {
        Configuration::new(
            &self.manifest,
            self.settings.plugins.settings.get(self.name()),
        )
    }
}

/// Whether a value is of the kind that its default is. A null default takes anything.
pub(crate) fn fits(value: &Value, default: &Value) -> bool {
    default.is_null() || std::mem::discriminant(value) == std::mem::discriminant(default)
}
