//! The settings that there are.

use std::{collections::BTreeMap, num::NonZeroU64};

use agent_core::Role;
use agent_protocol::{Effort, Mode, Occasion};
use agent_providers::ProviderSettings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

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
    /// How hard the model thinks. Absent leaves it to the model.
    #[schemars(with = "Option<String>", extend("enum" = efforts()))]
    pub(crate) effort: Option<Effort>,
    /// Providers of your own, and changes to the built-in ones, by name.
    pub(crate) providers: BTreeMap<String, ProviderSettings>,
    pub(crate) prompt: Prompt,
    pub(crate) permissions: Permissions,
    /// What commands may reach in `auto` mode, beyond the default.
    pub(crate) sandbox: super::sandbox::SandboxSettings,
    /// `terminal`, or the name of a plugin's theme.
    pub(crate) theme: Option<String>,
    pub(crate) plugins: PluginSettings,
    /// MCP servers, by name.
    pub(crate) mcp_servers: BTreeMap<String, agent_bridges::mcp::ServerSettings>,
    /// Changes, adds or turns off language servers, by name.
    pub(crate) language_servers: BTreeMap<String, agent_bridges::lsp::ServerSettings>,
    pub(crate) hooks: agent_bridges::hooks::HookSettings,
    pub(crate) claude_hooks: crate::wiring::command_hooks::UsesClaudes,
    pub(crate) compaction: Compaction,
    pub(crate) subagents: Subagents,
    pub(crate) skills: crate::skills::SkillSettings,
    pub(crate) rewind: Rewind,
    pub(crate) redaction: crate::wiring::redaction::Redaction,
    /// By action, or by `/command`.
    pub(crate) keys: BTreeMap<String, Keys>,
    pub(crate) notify: Notify,
    telegram: Telegram,
}

fn efforts() -> Vec<Option<Effort>> {
    Vec::from_iter(Effort::ALL.map(Some).into_iter().chain([None]))
}

// The gateway reads these by their keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(
    default,
    rename_all = "camelCase",
    expecting = "an object with `allowedUsers` or `apiUrl`"
)]
struct Telegram {
    /// The ids of the Telegram users whom the bot answers.
    allowed_users: Option<Vec<u64>>,
    /// The address of a Bot API server of your own.
    api_url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "write a key such as \"ctrl+k\", or a list of keys"
)]
pub(crate) enum Keys {
    One(String),
    Many(Vec<String>),
}

impl Keys {
    pub(crate) fn to_vec(&self) -> Vec<String> {
        match self {
            Self::One(key) => vec![key.clone()],
            Self::Many(keys) => keys.clone(),
        }
    }
}

/// When to call a user whose terminal lacks focus: at `turn_end`, at a `question`, or both.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Notify(#[schemars(with = "Vec<String>")] pub(crate) Vec<Occasion>);

impl Default for Notify {
    fn default() -> Self {
        Self(vec![Occasion::TurnEnd, Occasion::Question])
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(
    default,
    expecting = "an object with `disabled`, `required`, `settings` or `overrides`"
)]
pub(crate) struct PluginSettings {
    /// The plugins that are off.
    pub(crate) disabled: Vec<String>,
    /// No tool runs unless all of these do.
    pub(crate) required: Vec<String>,
    /// By plugin.
    pub(crate) settings: BTreeMap<String, Map<String, Value>>,
    /// The plugin that provides a tool, by the tool's name, where more than one could.
    pub(crate) overrides: BTreeMap<String, String>,
}

impl PluginSettings {
    pub(crate) fn disables(&self, plugin: &str) -> bool {
        let mut disabled = self.disabled.iter();
        disabled.any(|name| name.eq_ignore_ascii_case(plugin))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(
    default,
    rename_all = "camelCase",
    expecting = "an object with `strategy`, `auto`, `threshold` or `keepTokens`"
)]
pub(crate) struct Compaction {
    /// The name of the strategy that shortens a long conversation.
    pub(crate) strategy: String,
    /// Whether to compact unasked.
    pub(crate) auto: bool,
    /// The share of the window at which that happens.
    #[schemars(with = "f64", range(min = 0.1, max = 1))]
    pub(crate) threshold: Share,
    /// How many tokens of the latest messages stay as they are.
    pub(crate) keep_tokens: u64,
}

impl Default for Compaction {
    fn default() -> Self {
        Self {
            strategy: "summary".to_owned(),
            auto: true,
            threshold: Share(0.8),
            keep_tokens: 20_000,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(
    default,
    rename_all = "camelCase",
    expecting = "an object with `snapshots` or `maxMegabytes`"
)]
pub(crate) struct Rewind {
    /// Whether to save the files before a turn changes them.
    pub(crate) snapshots: bool,
    /// For one workspace's snapshots.
    pub(crate) max_megabytes: NonZeroU64,
}

impl Default for Rewind {
    fn default() -> Self {
        Self {
            snapshots: true,
            max_megabytes: const { NonZeroU64::new(1000).unwrap() },
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(
    default,
    rename_all = "camelCase",
    expecting = "an object with `models` or `maxDepth`"
)]
pub(crate) struct Subagents {
    pub(crate) models: RoleModels,
    /// How deep subagents may nest.
    pub(crate) max_depth: u8,
}

impl Default for Subagents {
    fn default() -> Self {
        Self {
            models: RoleModels::default(),
            max_depth: 2,
        }
    }
}

/// Each is `provider:model`. Absent means the model of the agent that starts the subagent.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object with `cheap`, `medium` or `high`")]
pub(crate) struct RoleModels {
    cheap: Option<String>,
    medium: Option<String>,
    high: Option<String>,
}

impl RoleModels {
    pub(crate) fn by_role(&self) -> BTreeMap<Role, String> {
        let roles = [Role::Cheap, Role::Medium, Role::High].into_iter();
        let models = roles.zip([&self.cheap, &self.medium, &self.high]);
        BTreeMap::from_iter(models.filter_map(|(role, model)| Some((role, model.clone()?))))
    }
}

/// A part of the model's window.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Share(f64);

impl TryFrom<f64> for Share {
    type Error = String;

    fn try_from(share: f64) -> Result<Self, String> {
        let fits = (0.1..=1.0).contains(&share);
        fits.then_some(Self(share)).ok_or_else(|| {
            format!("{share} is not a share of the window; write one from 0.1 to 1, such as 0.8")
        })
    }
}

impl From<Share> for f64 {
    fn from(share: Share) -> Self {
        share.0
    }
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
    /// What runs unasked.
    #[schemars(with = "String", extend("enum" = Mode::ALL))]
    pub(crate) mode: Mode,
    /// Rules for calls that run unasked, such as `bash(git status*)`.
    pub(crate) allow: Vec<String>,
    /// Rules for calls that are always refused, such as `read(.env)`.
    pub(crate) deny: Vec<String>,
}
