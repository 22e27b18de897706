//! `agent config`.

use agent_runtime::{
    Error, Options, Place,
    settings::{Effective, SettingsFile, SettingsScope, has_mask, masked},
};
use anyhow::bail;
use clap::{Subcommand, ValueEnum};
use serde_json::Value;

use crate::{Exit, args::parse_value, output};

#[derive(Subcommand)]
pub(crate) enum ConfigCommand {
    /// Print the value in force for a dotted KEY
    Get { key: String },
    /// Change one setting, and keep the rest of its file as it is
    Set {
        key: String,
        /// JSON, or else a string
        #[arg(allow_hyphen_values = true)]
        value: String,
        /// Which file to change
        #[arg(long, default_value = "user")]
        scope: Scope,
    },
    /// Print every value in force, with secrets hidden
    List,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Scope {
    /// $AGENT_HOME/settings.json
    User,
    /// .agent/settings.json
    Project,
    /// .agent/settings.local.json
    Local,
}

impl ConfigCommand {
    pub(crate) fn run(self, place: &Place, options: &Options) -> anyhow::Result<Exit> {
        let effective =
            || Effective::load(place, options).inspect(|loaded| output::warnings(&loaded.warnings));
        match self {
            Self::Get { key } => match effective()?.get(&key)? {
                Some(Value::String(text)) => output::line(text)?,
                Some(group @ (Value::Object(_) | Value::Array(_))) => {
                    output::json(&masked(key.trim(), &group))?;
                }
                Some(value) => output::json(&value)?,
                None => bail!("`{key}` is not set. Set it with `agent config set {key} VALUE`"),
            },
            Self::Set { key, value, scope } => {
                let scope = match scope {
                    Scope::User => SettingsScope::User,
                    Scope::Project => SettingsScope::Project,
                    Scope::Local => SettingsScope::Local,
                };
                let value = parse_value(&value);
                if has_mask(&value) {
                    let problem = "that value has a mask in the place of a secret, which would be \
                                   lost. Set each value under its own key";
                    bail!(Error::Usage(problem.to_owned()));
                }
                output::warnings(&SettingsFile::set(place, scope, &key, value)?);
            }
            Self::List => {
                for (key, value) in effective()?.list() {
                    output::line(format_args!("{key} = {value}"))?;
                }
            }
        }
        Ok(Exit::Success)
    }
}
