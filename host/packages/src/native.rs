//! The MCP servers and command hooks that a plugin brings. No sandbox of ours holds them.

use std::path::Path;

use agent_system::jsonc::{self, JsonError};
use serde_json::{Map, Value};

use crate::Package;

/// A kind of native program.
#[derive(Clone, Copy)]
pub struct Native {
    /// The file that lists them, from the plugin's folder.
    pub file: &'static str,
    /// What they are under, in that file or in a manifest of Claude Code's.
    pub(crate) key: &'static str,
}

impl Native {
    pub const SERVERS: Self = Self {
        file: ".mcp.json",
        key: "mcpServers",
    };
    pub const HOOKS: Self = Self {
        file: "hooks/hooks.json",
        key: "hooks",
    };

    /// Servers by their names, or hooks by their events. What is shown for approval and what runs
    /// both come from here.
    pub fn read(self, package: &Package) -> Result<Map<String, Value>, JsonError> {
        let Some(bytes) = package.files().get(self.file) else {
            return Ok(Map::new());
        };
        let document = jsonc::parse(Path::new(self.file), bytes)?;
        let members = members(&document, self.key).map(|(name, it)| (name.clone(), it.clone()));
        Ok(members.collect())
    }
}

/// A clause for each, with all that decides what it runs.
pub fn native_programs(package: &Package) -> Vec<String> {
    let mut programs = Vec::new();
    let [servers, hooks] = [Native::SERVERS, Native::HOOKS].map(|kind| {
        let unreadable = |error| programs.push(format!("a file that cannot be read: {error}"));
        kind.read(package).map_err(unreadable).unwrap_or_default()
    });
    for (name, server) in &servers {
        programs.push(format!("the MCP server `{name}` {}", action(server)));
    }
    for (event, groups) in &hooks {
        let each = list(groups).flat_map(|group| list(group.get("hooks").unwrap_or(group)));
        programs.extend(each.map(|hook| match hook["type"].as_str() {
            Some(kind) if !kind.trim().eq_ignore_ascii_case("command") => {
                format!("a {event} hook of the type `{kind}`, which is not supported")
            }
            _ => format!("a {event} hook {}", action(hook)),
        }));
    }
    programs
}

/// The members of the object under `key`, or of the whole where people leave that level out.
pub(crate) fn members<'a>(
    document: &'a Value,
    key: &str,
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    let object = document.get(key).unwrap_or(document).as_object();
    let members = object.into_iter().flatten();
    members.filter(|(_, value)| value.is_object() || value.is_array())
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn action(program: &Value) -> String {
    // Serde would take a list for the fields in their order.
    if !program.is_object() {
        return format!("is written as {program}");
    }
    let word = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
    let words = program.get("command").filter(|it| !it.is_null());
    let words = Vec::from_iter(words.into_iter().chain(list(&program["args"])).map(word));
    let (mut action, also) = match program["url"].as_str() {
        Some(url) if words.is_empty() => (format!("connects to {url}"), None),
        _ => (format!("runs `{}`", words.join(" ")), Some("url")),
    };
    for key in also
        .into_iter()
        .chain(["cwd", "env", "headers", "headersHelper"])
    {
        if let Some(value) = program.get(key) {
            action += &format!(", with {key} {value}");
        }
    }
    action
}
