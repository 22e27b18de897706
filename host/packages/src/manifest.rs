//! `plugin.json`.

use std::{fmt, num::NonZeroU32, time::Duration};

use schemars::JsonSchema;
use semver::{Version, VersionReq};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::{Map, Value};

use crate::{Capabilities, Kind};

pub const MANIFEST: &str = "plugin.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object with `name`, `version` and `description`")]
pub struct Manifest {
    /// Up to 64 lower-case letters, digits, `-` and `_`.
    #[schemars(with = "String", pattern(r"^[a-z0-9][a-z0-9_-]{0,63}$"))]
    pub name: Name,
    /// Three numbers, such as `1.0.0`.
    #[serde(deserialize_with = "version")]
    #[schemars(with = "String", pattern(r"^\d+\.\d+\.\d+([-+].+)?$"))]
    pub version: Version,
    /// A sentence for users to read before they trust it.
    #[serde(default)]
    pub description: String,
    /// The component or the script, from the plugin's folder. A plugin without one is data only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub main: Option<String>,
    /// The versions of the host that it works with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub requires: Option<VersionReq>,
    /// What searches show of it. `agent plugin check` verifies it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kinds: Option<Vec<Kind>>,
    /// Whether a small model is better off not seeing its tools until it searches.
    #[serde(
        default,
        rename = "seldomNeeded",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub seldom_needed: bool,
    /// What it asks to be allowed. The default is nothing.
    #[serde(default)]
    pub capabilities: Capabilities,
    /// More than the defaults counts as a wider capability.
    #[serde(default)]
    pub limits: Limits,
    /// The defaults. Null means that the user must give a value.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub settings: Map<String, Value>,
}

impl Manifest {
    pub const KEYS: [&str; 10] = [
        "name",
        "version",
        "description",
        "main",
        "requires",
        "kinds",
        "seldomNeeded",
        "capabilities",
        "limits",
        "settings",
    ];

    /// The path of `main` among the plugin's files.
    pub(crate) fn main_path(&self) -> Option<&str> {
        Some(self.main.as_ref()?.trim_start_matches("./"))
    }

    /// The path of `main`, if that is a script rather than a component.
    pub fn script(&self) -> Option<&str> {
        self.main_path()
            .filter(|main| has_extension(main, &["js", "mjs"]))
    }

    /// What the types alone do not rule out.
    pub(crate) fn check(&self) -> Result<(), String> {
        let main = self.main_path().unwrap_or_default();
        if has_extension(main, &["ts", "mts", "cts", "tsx", "jsx", "cjs"]) {
            return Err(format!(
                "`main` is {main}, but a script must be a plain JavaScript ES module. Write it as \
                 plugin.js, or bundle it into that, and name that file"
            ));
        }
        let is_key = |key: &str| {
            !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        };
        if let Some(key) = self.settings.keys().find(|key| !is_key(key)) {
            return Err(format!(
                "the setting {key:?} needs a name of letters, digits, `_` and `-`"
            ));
        }
        if let Some(key) = self
            .capabilities
            .host_settings()
            .find(|key| !self.settings.contains_key(*key))
        {
            return Err(format!(
                "a host comes from a setting that is not declared. Add \"settings\": {{ \
                 {key:?}: null }}"
            ));
        }
        self.capabilities
            .secrets
            .iter()
            .try_for_each(|(name, secret)| secret.check(name))
    }
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let (_, extension) = path.rsplit_once('.').unwrap_or_default();
    extensions.contains(&extension.to_ascii_lowercase().as_str())
}

fn version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Version, D::Error> {
    let text = String::deserialize(deserializer)?;
    let advice = |_| {
        D::Error::custom(format!(
            r#"{text:?} is not a version; write three numbers, such as "1.0.0""#
        ))
    };
    text.parse().map_err(advice)
}

/// A plugin's name. It is safe as a file's name and as one part of a dotted key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        if name.len() <= 64
            && name.starts_with(plain)
            && name.chars().all(|c| plain(c) || "-_".contains(c))
        {
            return Ok(Self(name));
        }
        Err(format!(
            "{name:?} is not a plugin name; use up to 64 lower-case letters, digits, `-` and `_`"
        ))
    }
}

impl std::ops::Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Limits {
    /// For each call.
    pub timeout_ms: NonZeroU32,
    /// For all the memories of one instance together.
    pub memory_mb: NonZeroU32,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        timeout_ms: NonZeroU32::new(30_000).unwrap(),
        memory_mb: NonZeroU32::new(256).unwrap(),
    };

    pub fn timeout(self) -> Duration {
        Duration::from_millis(self.timeout_ms.get().into())
    }

    /// These limits, but none above its default.
    pub fn without_increases(self) -> Self {
        Self {
            timeout_ms: self.timeout_ms.min(Self::DEFAULT.timeout_ms),
            memory_mb: self.memory_mb.min(Self::DEFAULT.memory_mb),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}
