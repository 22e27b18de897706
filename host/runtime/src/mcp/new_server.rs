//! A server as `agent mcp add` is told of it.

use std::path::PathBuf;

use agent_bridges::mcp::ServerSettings;
use agent_core::Redact;
use agent_system::{jsonc, redaction::Redactor};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    Error, Place,
    settings::{SettingsFile, SettingsScope},
};

pub struct NewServer<'a> {
    pub name: &'a str,
    pub address: Address<'a>,
}

pub enum Address<'a> {
    /// With its variables, each as `KEY=VALUE`.
    Command(&'a [String], &'a [String]),
    /// With its headers, each as `Name: value`.
    Url(&'a str, &'a [String]),
    /// An entry of `mcpServers`.
    Json(&'a str),
}

impl NewServer<'_> {
    /// Returns the file that it went into, and warnings.
    pub fn save(
        &self,
        place: &Place,
        scope: SettingsScope,
    ) -> Result<(PathBuf, Vec<String>), Error> {
        let name = self.name;
        let is_fit = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        if name.is_empty() || !name.chars().all(is_fit) {
            return Err(Error::Usage(format!(
                "`{name}` cannot be a server's name. Use letters, digits, - and _"
            )));
        }
        let entry = self.address.entry()?;
        let settings = checked(&entry)?;
        let file = SettingsFile::read(place, scope)?;
        let path = file.path();
        if let Some(taken) = file.server_named(name)? {
            return Err(Error::Usage(format!(
                "{} already has `{taken}`. Choose another name, or run `agent mcp remove {taken}`",
                path.display()
            )));
        }
        let mut warnings = SettingsFile::set_server(place, scope, name, Some(&entry))?;
        let text = entry.to_string();
        let has_secret =
            settings.spells_out_a_secret() || Redactor::for_logs().redact(&text) != text;
        if scope == SettingsScope::Servers && has_secret {
            warnings.push(format!(
                "{} now seems to hold a secret, and others get that file. Write '${{NAME}}' in its \
                 place, or use --scope local.",
                path.display()
            ));
        }
        Ok((path.to_owned(), warnings))
    }
}

impl Address<'_> {
    /// In the shape that other agents read too.
    fn entry(&self) -> Result<Value, Error> {
        let (mut entry, key, fields) = match *self {
            Self::Command([command, args @ ..], variables) if !command.trim().is_empty() => {
                if is_url(command) {
                    return Err(Error::usage(
                        "that is a URL. Write --url in the place of --",
                    ));
                }
                let advice = "a variable has no `=`. Write -e KEY=VALUE";
                let entry = json!({ "type": "stdio", "command": command, "args": args });
                (entry, "env", pairs(variables, '=', advice)?)
            }
            Self::Command(..) => {
                return Err(Error::usage("there is no command. Write it after --"));
            }
            Self::Url(url, headers) if is_url(url) || url.starts_with("${") => {
                let advice = "a header has no `:`. Write -H 'Name: value'";
                let entry = json!({ "type": "http", "url": url.trim() });
                (entry, "headers", pairs(headers, ':', advice)?)
            }
            Self::Url(url, _) => {
                return Err(Error::Usage(format!(
                    "`{url}` is not a URL. Start it with https://, or write -- before a command"
                )));
            }
            Self::Json(text) => {
                let advice = |error| format!("that is not JSON: {error}. Put it in single quotes");
                return serde_json::from_str(text).map_err(|error| Error::Usage(advice(error)));
            }
        };
        if !fields.is_empty() {
            entry[key] = fields.into();
        }
        Ok(entry)
    }
}

fn checked(entry: &Value) -> Result<ServerSettings, Error> {
    let problem = match ServerSettings::deserialize(entry) {
        Ok(settings) if entry.is_object() && settings.is_whole() => return Ok(settings),
        Ok(_) => "it has no `command` or `url`".to_owned(),
        Err(error) => jsonc::plain_words(&error.to_string()),
    };
    Err(Error::Usage(format!(
        "that is not a server: {problem}. Give one entry of `mcpServers`, without its name"
    )))
}

fn is_url(text: &str) -> bool {
    let scheme = text
        .trim()
        .split_once("://")
        .map(|(it, _)| it.to_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https"))
}

/// The error quotes no item, since that may be a key.
fn pairs(items: &[String], separator: char, advice: &str) -> Result<Map<String, Value>, Error> {
    let pairs = items.iter().map(|item| match item.split_once(separator) {
        Some((name, value)) if !name.trim().is_empty() => {
            Ok((name.trim().to_owned(), value.trim_start().into()))
        }
        _ => Err(Error::usage(advice)),
    });
    pairs.collect()
}
