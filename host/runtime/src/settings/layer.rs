//! One source of settings, checked by itself so that an error can name it.

use std::path::Path;

use agent_core::permissions::{Effect, Rule};
use agent_providers::Script;
use agent_system::jsonc::{self, JsonError};
use serde_json::{Value, json};

use super::{Settings, keys, servers, shape::VERSION};
use crate::{Error, Place};

/// What a project's files may set before they are trusted. None of it can widen anything.
const SAFE_KEYS: [&str; 5] = [
    "$schema",
    "version",
    "theme",
    "permissions.deny",
    "plugins.required",
];
const ADDITIVE_KEYS: [&str; 3] = ["permissions.deny", "plugins.required", "redaction.patterns"];

pub(super) struct Layer {
    /// A file's path, or the option that set it.
    pub(super) origin: String,
    pub(super) document: Value,
    pub(super) warnings: Vec<String>,
}

impl Layer {
    pub(super) fn empty(warning: String) -> Self {
        Self {
            origin: String::new(),
            document: json!({}),
            warnings: vec![warning],
        }
    }

    pub(super) fn of_file(path: &Path, bytes: &[u8], place: &Place) -> Result<Self, Error> {
        let document = jsonc::parse::<Option<Value>>(path, bytes)
            .map_err(mend)?
            .unwrap_or_else(|| json!({}));
        let origin = path.display().to_string();
        if let Some(version) = document["version"]
            .as_u64()
            .filter(|&version| version > VERSION.into())
        {
            return Err(Error::Usage(format!(
                "{origin} is for a newer agent (format {version}). Upgrade agent"
            )));
        }
        let layer = Self::checked_file(origin, document, place)?;
        // Parsed again as settings, a wrong type comes with its line and column.
        jsonc::parse::<Option<Settings>>(path, bytes).map_err(mend)?;
        Ok(layer)
    }

    pub(super) fn of_value(key: &str, value: Value, place: &Place) -> Result<Self, Error> {
        let document = keys::nest(&keys::split(key)?, value);
        serde_path_to_error::deserialize::<_, Settings>(&document).map_err(|error| {
            Error::Usage(format!(
                "bad value for `{}`: {}",
                error.path(),
                jsonc::plain_words(&error.inner().to_string())
            ))
        })?;
        Self::checked("the command line".to_owned(), document, place)
    }

    pub(super) fn checked(origin: String, document: Value, place: &Place) -> Result<Self, Error> {
        let review = keys::review(&document);
        if let Some(key) = review.not_an_object {
            let what = if key.is_empty() {
                "the settings".to_owned()
            } else {
                format!("`{key}`")
            };
            return Err(Error::Usage(format!(
                "{origin}: {what} must be an object in braces, not a list"
            )));
        }
        for (list, effect) in [("allow", Effect::Allow), ("deny", Effect::Deny)] {
            let rules = document["permissions"][list]
                .as_array()
                .into_iter()
                .flatten();
            for rule in rules.filter_map(Value::as_str) {
                Rule::parse(rule, effect, &place.workspace)
                    .map_err(|error| Error::Usage(format!("{origin}: {error}")))?;
            }
        }
        let warnings = review
            .unknown
            .iter()
            .map(|unknown| format!("{origin}: {unknown}"))
            .collect();
        Ok(Self {
            origin,
            document,
            warnings,
        })
    }

    /// Drops what no project may set, since it could send the user's keys or code elsewhere.
    /// Returns the keys dropped.
    pub(super) fn drop_user_only(&mut self) -> Vec<&'static str> {
        let model = self.document["model"].as_str();
        let is_script = model.and_then(Script::file_of).is_some();
        let mut dropped = if is_script {
            vec!["providers", "telegram", "model"]
        } else {
            vec!["providers", "telegram"]
        };
        dropped.retain(|key| {
            self.document
                .as_object_mut()
                .and_then(|fields| fields.shift_remove(*key))
                .is_some()
        });
        dropped
    }

    /// Drops what needs trust. Returns the keys dropped.
    pub(super) fn drop_untrusted(&mut self) -> Vec<String> {
        let whole = std::mem::replace(&mut self.document, json!({}));
        let mut dropped = Vec::new();
        for (key, _) in keys::flatten(&whole) {
            // The look-up fails for a key that only looks safe because its own name has a dot.
            let parts: Vec<_> = key.split('.').collect();
            match keys::get(&whole, &parts).filter(|_| SAFE_KEYS.contains(&&*key)) {
                Some(value) => {
                    merge(&mut self.document, keys::nest(&parts, value.clone()), "");
                }
                None => dropped.push(servers::outline(&whole, key)),
            }
        }
        dropped.dedup();
        dropped
    }
}

pub(super) fn mend(error: JsonError) -> Error {
    Error::Usage(format!("{error}. Mend that file and try again"))
}

/// Whether every layer adds to this list, so that none can take away another's guard.
pub(super) fn adds_up(key: &str) -> bool {
    ADDITIVE_KEYS.contains(&key) || key.starts_with("hooks.")
}

/// Lays `upper` over `lower`, both of which are at `key`.
pub(super) fn merge(lower: &mut Value, upper: Value, key: &str) {
    match (lower, upper) {
        (Value::Object(lower), Value::Object(upper)) if key == servers::KEY => {
            for (name, server) in upper {
                servers::lay_over(lower.entry(name).or_insert(Value::Null), server);
            }
        }
        (Value::Object(lower), Value::Object(upper)) => {
            for (name, value) in upper {
                let key = if key.is_empty() {
                    name.clone()
                } else {
                    format!("{key}.{name}")
                };
                merge(lower.entry(name).or_insert(Value::Null), value, &key);
            }
        }
        (Value::Array(lower), Value::Array(mut upper)) if adds_up(key) => {
            upper.retain(|item| !lower.contains(item));
            lower.extend(upper);
        }
        (lower, upper) => *lower = upper,
    }
}
