//! The MCP servers and command hooks that a plugin brings. No sandbox of ours holds them.

use std::path::Path;

use agent_system::jsonc;
use serde_json::Value;

use crate::Package;

pub(crate) const SERVERS: &str = ".mcp.json";
pub(crate) const HOOKS: &str = "hooks/hooks.json";

/// A clause for each, with all that decides what it runs.
pub fn native_programs(package: &Package) -> Vec<String> {
    let mut programs = Vec::new();
    let mut read = |path: &str| {
        let parsed = jsonc::parse::<Value>(Path::new(path), package.files().get(path)?);
        let unreadable = |error| programs.push(format!("a file that cannot be read: {error}"));
        parsed.map_err(unreadable).ok()
    };
    let (servers, hooks) = (read(SERVERS), read(HOOKS));
    for (name, server) in servers.iter().flat_map(|it| members(it, "mcpServers")) {
        programs.push(format!("the MCP server `{name}` {}", action(server)));
    }
    for (event, groups) in hooks.iter().flat_map(|it| members(it, "hooks")) {
        let each = list(groups).flat_map(|group| list(&group["hooks"]));
        programs.extend(each.map(|hook| match hook["type"].as_str() {
            Some("command") | None => format!("a {event} hook {}", action(hook)),
            Some(other) => format!("a {event} hook of the type `{other}`, which is not supported"),
        }));
    }
    programs
}

/// Each server's name and settings.
pub fn native_servers(package: &Package) -> Result<Vec<(String, Value)>, jsonc::JsonError> {
    let Some(bytes) = package.files().get(SERVERS) else {
        return Ok(Vec::new());
    };
    let document = jsonc::parse(Path::new(SERVERS), bytes)?;
    let servers = members(&document, "mcpServers");
    Ok(Vec::from_iter(
        servers.map(|(name, it)| (name.clone(), it.clone())),
    ))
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
    let mut words = Vec::from_iter(program["command"].as_str());
    words.extend(list(&program["args"]).filter_map(Value::as_str));
    let mut action = match program["url"].as_str() {
        Some(url) if words.is_empty() => format!("connects to {url}"),
        _ => format!("runs `{}`", words.join(" ")),
    };
    for key in ["env", "headers", "headersHelper"] {
        action.extend(
            program
                .get(key)
                .map(|value| format!(", with {key} {value}")),
        );
    }
    action
}
