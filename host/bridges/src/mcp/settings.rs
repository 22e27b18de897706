//! A server as settings describe it, in the shape that other agents use.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::sign_in::OAuth;

/// Every field is optional, since one layer of settings may only turn off another's server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    default,
    rename_all = "camelCase",
    expecting = "an object with a `command` or a `url`"
)]
pub struct ServerSettings {
    /// `stdio` or `http`. Absent, it follows from the other fields.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// For people.
    pub description: Option<String>,
    pub command: Option<String>,
    pub args: Option<Vec<Word>>,
    #[serde(deserialize_with = "without_nulls")]
    pub env: BTreeMap<String, Word>,
    /// From the workspace's root.
    pub cwd: Option<String>,
    pub url: Option<String>,
    #[serde(deserialize_with = "without_nulls")]
    pub headers: BTreeMap<String, Word>,
    pub oauth: Option<OAuth>,
    pub disabled: Option<bool>,
    /// How long a call may go without progress, in milliseconds.
    pub timeout: Option<u32>,
    /// How long it may take to start, in milliseconds.
    pub startup_timeout: Option<u32>,
    /// How long after its start a request to the model waits for it, in milliseconds.
    pub startup_wait: Option<u32>,
}

impl ServerSettings {
    pub fn is_disabled(&self) -> bool {
        self.disabled == Some(true)
    }

    /// Whether it says what to run or where to connect.
    pub fn is_whole(&self) -> bool {
        self.command.is_some() || self.url.is_some()
    }

    /// Takes what `other` says of how to run it.
    pub fn adjust(&mut self, other: &Self) {
        self.env.extend(other.env.clone());
        self.headers.extend(other.headers.clone());
        self.disabled = other.disabled.or(self.disabled);
        self.timeout = other.timeout.or(self.timeout);
        self.startup_timeout = other.startup_timeout.or(self.startup_timeout);
        self.startup_wait = other.startup_wait.or(self.startup_wait);
    }

    /// The command line or the URL, with no variable filled in.
    pub fn summary(&self) -> String {
        let first = self.command.iter().chain(&self.url).cloned();
        let rest = self.args.iter().flatten().map(Word::to_string);
        Vec::from_iter(first.chain(rest)).join(" ")
    }
}

/// Programs that write these files put `null` for what is absent.
fn without_nulls<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, Word>, D::Error> {
    let fields = Option::<BTreeMap<String, Option<Word>>>::deserialize(from)?;
    let fields = fields.into_iter().flatten();
    Ok(BTreeMap::from_iter(
        fields.filter_map(|(name, value)| Some((name, value?))),
    ))
}

/// Text, which people write without quotes when it is a port or a switch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "write text in quotes")]
pub enum Word {
    Text(String),
    Number(serde_json::Number),
    Switch(bool),
}

impl std::fmt::Display for Word {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Switch(switch) => switch.fmt(f),
        }
    }
}
