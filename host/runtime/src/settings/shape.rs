//! The settings that there are.

use std::collections::BTreeMap;

use agent_protocol::Mode;
use agent_providers::ProviderSettings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object of settings")]
pub(crate) struct Settings {
    /// For editors.
    #[serde(rename = "$schema")]
    schema: Option<String>,
    /// The file's format. Absent means 1.
    pub(super) version: Option<u32>,
    /// `provider:model`.
    pub(crate) model: Option<String>,
    pub(crate) providers: BTreeMap<String, ProviderSettings>,
    pub(crate) prompt: Prompt,
    pub(crate) permissions: Permissions,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object with `base`, `append` or `files`")]
pub(crate) struct Prompt {
    /// Replaces the built-in system prompt.
    pub(crate) base: Option<String>,
    /// Added to the system prompt.
    pub(crate) append: Option<String>,
    /// Files to add to the system prompt, from the workspace's root.
    pub(crate) files: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object with `mode`, `allow` or `deny`")]
pub(crate) struct Permissions {
    #[schemars(with = "String")]
    pub(crate) mode: Mode,
    pub(crate) allow: Vec<String>,
    pub(crate) deny: Vec<String>,
}
