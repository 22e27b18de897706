//! Settings in layers: the user's, the project's, the checkout's, and those for one run.

mod file;
mod first_seen;
mod keys;
mod layer;
mod masking;
pub(crate) mod sandbox;
pub mod schemas;
mod servers;
mod shape;

use serde::Deserialize;
use serde_json::{Value, json};

use self::layer::{Layer, merge};
pub use self::{
    file::{SettingsFile, SettingsScope},
    masking::{has_mask, masked},
};
pub(crate) use self::{
    first_seen::FirstSeen,
    shape::{PluginSettings, Prompt, Settings},
};
use crate::{Error, Options, Place, ProjectFiles};

const FLAGS: &str = "flags";

/// The settings in force.
pub struct Effective {
    pub(crate) settings: Settings,
    /// What was unknown, or left out for want of trust.
    pub warnings: Vec<String>,
    /// By name, the lowest first.
    layers: Vec<(&'static str, Value)>,
    /// Those that flags add to the layers' rules.
    rules: Value,
}

impl Effective {
    pub fn load(place: &Place, options: &Options) -> Result<Self, Error> {
        let user = SettingsFile::read(place, SettingsScope::User)?;
        let mut layers = vec![(SettingsScope::User.layer_name(), user.layer()?)];
        if options.project_files != ProjectFiles::None {
            let servers = SettingsFile::of_servers(place).transpose();
            layers.extend(servers.map(|file| {
                let layer = file.and_then(|file| project_layer(&file, options.project_files));
                let skipped = |error| Layer::empty(servers::skipped(error));
                (
                    SettingsScope::Servers.layer_name(),
                    layer.unwrap_or_else(skipped),
                )
            }));
            for file in SettingsFile::of_project(place)? {
                let layer = project_layer(&file, options.project_files)?;
                layers.push((file.scope.layer_name(), layer));
            }
        }
        if options.project_files == ProjectFiles::All {
            SettingsFile::note_the_rest_as_absent(place);
        }
        for (name, values) in [
            ("environment", &options.environment),
            (FLAGS, &options.settings),
        ] {
            for (key, value) in values {
                layers.push((name, Layer::of_value(key, value.clone(), place)?));
            }
        }
        let (mut document, mut warnings) = (json!({}), Vec::new());
        for (_, layer) in &mut layers {
            merge(&mut document, layer.document.clone(), "");
            // Each of a project's files would tell of the same damaged trust record.
            layer.warnings.retain(|warning| !warnings.contains(warning));
            warnings.append(&mut layer.warnings);
        }
        let mut settings = Settings::deserialize(&document).map_err(Error::usage)?;
        settings.permissions.allow.extend_from_slice(&options.allow);
        settings.permissions.deny.extend_from_slice(&options.deny);
        let layers = layers
            .into_iter()
            .map(|(name, layer)| (name, layer.document));
        let rules = json!({ "permissions": { "allow": options.allow, "deny": options.deny } });
        Ok(Self {
            settings,
            warnings,
            layers: layers.collect(),
            rules,
        })
    }

    /// The names of the layers that a setting's value comes from.
    pub(crate) fn layers_of(&self, key: &str) -> Vec<&'static str> {
        let value_in = |document| {
            let mut values = keys::flatten(document).into_iter();
            values.find_map(|(other, value)| (other == key).then_some(value))
        };
        let setting = self.layers.iter().filter(|(_, it)| value_in(it).is_some());
        let mut names = Vec::from_iter(setting.map(|(name, _)| *name));
        if !layer::adds_up(key) {
            names = Vec::from_iter(names.pop());
        }
        names.extend(
            value_in(&self.rules)
                .filter(|it| **it != json!([]))
                .map(|_| FLAGS),
        );
        names.dedup();
        if names.is_empty() {
            vec!["default"]
        } else {
            names
        }
    }

    /// `None` for a setting that has no value.
    pub fn get(&self, key: &str) -> Result<Option<Value>, Error> {
        let probe = keys::nest(&keys::split(key)?, Value::Null);
        if let Some(unknown) = keys::review(&probe).unknown.pop() {
            return Err(Error::Usage(unknown));
        }
        Ok(keys::get(&json!(self.settings), &keys::split(key)?)
            .filter(|value| !value.is_null())
            .cloned())
    }

    /// Every setting that has a value, by key, and [`masked`].
    pub fn list(&self) -> Vec<(String, Value)> {
        let document = masked("", &json!(self.settings));
        let set = keys::flatten(&document)
            .into_iter()
            .filter(|(_, value)| !value.is_null());
        set.map(|(key, value)| (key, value.clone())).collect()
    }
}

fn project_layer(file: &SettingsFile<'_>, wanted: ProjectFiles) -> Result<Layer, Error> {
    let mut layer = file.layer()?;
    for key in layer.drop_user_only() {
        let origin = &layer.origin;
        layer.warnings.push(format!(
            "{origin}: skipped `{key}`, which only your own settings can set this way."
        ));
    }
    let trusted = (wanted == ProjectFiles::All && file.is_as_first_seen())
        || file.is_trusted().unwrap_or_else(|error| {
            layer.warnings.push(error.to_string());
            false
        });
    let skipped = if trusted {
        Vec::new()
    } else {
        layer.drop_untrusted()
    };
    if !skipped.is_empty() {
        let (origin, skipped) = (&layer.origin, skipped.join(", "));
        layer.warnings.push(format!(
            "{origin} is untrusted; skipped {skipped}. Run `agent trust` to review it."
        ));
    }
    Ok(layer)
}
