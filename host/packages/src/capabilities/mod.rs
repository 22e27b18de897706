//! What a manifest asks to be allowed.

mod files;
mod network;
mod programs;

use std::collections::BTreeMap;

use agent_core::{HookEvent, permissions::Reach};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IntoDeserializer};

pub use self::{
    files::WorkspaceGlob,
    network::{HostGrant, SecretGrant},
    programs::ProgramGrant,
};

/// The default is nothing. An unknown key is an error, since the user could not be told its effect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Capabilities {
    /// Globs of the files in the workspace that it may read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub read: Vec<WorkspaceGlob>,
    /// Globs of those that it may write.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub write: Vec<WorkspaceGlob>,
    /// The hosts that it may reach, such as `*.example.org` or `${settings.server}`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub http: Vec<HostGrant>,
    /// Patterns of the programs that it may run, such as `rustfmt *`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exec: Vec<ProgramGrant>,
    /// By the name of the environment variable.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub secrets: BTreeMap<String, SecretGrant>,
    /// The events that it may handle. Rewriting a call takes `tool_call:rewrite`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub hooks: Vec<HookGrant>,
    /// Whether it may ask the model for single completions.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub model: bool,
    /// The tools that its subagents may call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agent: Vec<String>,
    /// Whether it may read the session, or control it too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<SessionGrant>,
    /// Whether it may offer strategies of compaction.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub compaction: bool,
    /// The names of the providers that it may offer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub providers: Vec<String>,
}

impl Capabilities {
    /// What the gate takes a call to one of the plugin's tools for.
    pub fn reach(&self) -> Reach {
        if !self.write.is_empty() || !self.exec.is_empty() {
            Reach::Changes
        } else if !self.http.is_empty() {
            Reach::Network
        } else {
            Reach::Reads
        }
    }

    pub fn may_reach_any_host(&self) -> bool {
        (self.http.iter()).any(|grant| matches!(grant, HostGrant::Fixed(host) if host.is_any()))
    }

    pub fn may_hook(&self, event: HookEvent) -> bool {
        self.hooks.iter().any(|grant| grant.event() == event)
    }

    /// The settings that name hosts.
    pub(crate) fn host_settings(&self) -> impl Iterator<Item = &str> {
        let hosts = self
            .http
            .iter()
            .chain(self.secrets.values().map(|secret| &secret.host));
        hosts.filter_map(|host| match host {
            HostGrant::Setting(key) => Some(key.as_str()),
            HostGrant::Fixed(_) => None,
        })
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum SessionGrant {
    Read,
    /// Includes reading.
    Control,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum HookGrant {
    Event(HookEvent),
    /// Includes `tool_call`.
    RewriteCalls,
}

impl HookGrant {
    const REWRITE: &str = "tool_call:rewrite";

    pub fn event(self) -> HookEvent {
        match self {
            Self::Event(event) => event,
            Self::RewriteCalls => HookEvent::ToolCall,
        }
    }
}

impl TryFrom<String> for HookGrant {
    type Error = serde::de::value::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text == Self::REWRITE {
            return Ok(Self::RewriteCalls);
        }
        HookEvent::deserialize(text.into_deserializer()).map(Self::Event)
    }
}

impl From<HookGrant> for String {
    fn from(grant: HookGrant) -> Self {
        match grant {
            HookGrant::Event(event) => event.to_string(),
            HookGrant::RewriteCalls => HookGrant::REWRITE.to_owned(),
        }
    }
}
