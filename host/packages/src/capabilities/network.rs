//! Which hosts a plugin may reach, and which secrets go to them.

use agent_system::egress::HostPattern;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum HostGrant {
    Fixed(HostPattern),
    /// `${settings.KEY}`.
    Setting(String),
}

impl TryFrom<String> for HostGrant {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text
            .strip_prefix("${settings.")
            .and_then(|rest| rest.strip_suffix('}'))
        {
            Some(key) => Ok(Self::Setting(key.to_owned())),
            None => text.parse().map(Self::Fixed),
        }
    }
}

impl From<HostGrant> for String {
    fn from(grant: HostGrant) -> Self {
        match grant {
            HostGrant::Fixed(pattern) => pattern.to_string(),
            HostGrant::Setting(key) => format!("${{settings.{key}}}"),
        }
    }
}

/// Where the host puts a secret. The plugin never sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with `host`, `header` and `prefix`"
)]
pub struct SecretGrant {
    #[schemars(with = "String")]
    pub host: HostGrant,
    #[serde(default = "authorization")]
    pub header: String,
    #[serde(default)]
    pub prefix: String,
}

fn authorization() -> String {
    "Authorization".to_owned()
}

impl SecretGrant {
    pub(crate) fn check(&self, name: &str) -> Result<(), String> {
        let made_of = |text: &str, mark| {
            !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == mark)
        };
        let problem = match &self.host {
            _ if !made_of(name, '_') => "its name must be that of an environment variable",
            HostGrant::Fixed(host) if !host.is_exact() => {
                "its `host` must be one host, with no `*`"
            }
            _ if !made_of(&self.header, '-') => "its `header` must be the name of a header",
            _ if self.prefix.contains(char::is_control) => "its `prefix` must be one line",
            _ => return Ok(()),
        };
        Err(format!("the secret {name:?} is not valid: {problem}"))
    }
}
