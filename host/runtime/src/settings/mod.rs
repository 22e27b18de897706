//! Settings in layers: the user's, the project's, the checkout's, and those for one run.

mod file;
mod keys;
mod layer;
mod shape;

use serde::Deserialize;
use serde_json::{Value, json};

pub use self::file::{SettingsFile, SettingsScope};
use self::layer::{Layer, merge};
pub(crate) use self::shape::{PluginSettings, Prompt, Settings};
use crate::{Error, Options, Place, ProjectFiles};

/// The settings in force.
pub struct Effective {
    pub(crate) settings: Settings,
    /// What was unknown, or left out for want of trust.
    pub warnings: Vec<String>,
}

impl Effective {
    pub fn load(place: &Place, options: &Options) -> Result<Self, Error> {
        let mut layers = vec![SettingsFile::read(place, SettingsScope::User)?.layer()?];
        if options.project_files != ProjectFiles::None {
            for file in SettingsFile::of_project(place)? {
                layers.push(project_layer(&file, options.project_files)?);
            }
        }
        for (key, value) in &options.settings {
            layers.push(Layer::of_value(key, value.clone(), place)?);
        }
        let (mut document, mut warnings) = (json!({}), Vec::new());
        for layer in layers {
            merge(&mut document, layer.document, "");
            warnings.extend(layer.warnings);
        }
        let mut settings = Settings::deserialize(&document).map_err(Error::usage)?;
        settings.permissions.allow.extend_from_slice(&options.allow);
        settings.permissions.deny.extend_from_slice(&options.deny);
        Ok(Self { settings, warnings })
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

    /// Every setting that has a value, by key.
    pub fn list(&self) -> Vec<(String, Value)> {
        let document = json!(self.settings);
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
    let trusted = wanted == ProjectFiles::All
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
