//! A plugin's settings: the manifest's defaults, with the user's values over them.

use std::collections::BTreeMap;

use agent_system::egress::HostPattern;
use serde_json::{Map, Value};

use crate::{HostGrant, Manifest};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Configuration {
    pub values: Map<String, Value>,
    /// By the setting that names each.
    hosts: BTreeMap<String, HostPattern>,
    /// A clause for each setting that is unset or unusable. The plugin does not run with any.
    pub problems: Vec<String>,
}

impl Configuration {
    pub fn new(manifest: &Manifest, users: Option<&Map<String, Value>>) -> Self {
        let mut values = manifest.settings.clone();
        let set = users
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null());
        values.extend(set.map(|(key, value)| (key.clone(), value.clone())));
        let unset = values.iter().filter(|(_, value)| value.is_null());
        let mut problems: Vec<_> = unset
            .map(|(key, _)| format!("its setting `{key}` has no value"))
            .collect();
        let mut hosts = BTreeMap::new();
        for key in manifest.capabilities.host_settings() {
            // Where the default is empty, the plugin can do without that server.
            let is_optional = manifest.settings.get(key).is_some_and(|it| it == "");
            let is_set = |value: &&Value| !(value.is_null() || (is_optional && *value == ""));
            let Some(value) = values.get(key).filter(is_set) else {
                continue;
            };
            match value.as_str().map_or(
                Err("it is not a string".to_owned()),
                HostPattern::from_setting,
            ) {
                Ok(host) => _ = hosts.insert(key.to_owned(), host),
                Err(problem) => {
                    problems.push(format!("its setting `{key}` must name a server: {problem}"))
                }
            }
        }
        problems.dedup();
        Self {
            values,
            hosts,
            problems,
        }
    }

    /// `None` for a setting that names no host yet.
    pub fn host<'a>(&'a self, grant: &'a HostGrant) -> Option<&'a HostPattern> {
        match grant {
            HostGrant::Fixed(host) => Some(host),
            HostGrant::Setting(key) => self.hosts.get(key),
        }
    }

    /// The part that is approved along with the digest.
    pub(crate) fn hosts(&self) -> BTreeMap<String, String> {
        self.hosts
            .iter()
            .map(|(key, host)| (key.clone(), host.to_string()))
            .collect()
    }
}
