//! MCP servers in the settings files, and `.mcp.json`, which other agents read too.

use std::path::Path;

use agent_system::jsonc;
use serde_json::{Map, Value, json};

use super::{
    Effective, Settings, SettingsFile, SettingsScope,
    layer::{Layer, mend, merge},
};
use crate::{Error, Place};

pub(super) const KEY: &str = "mcpServers";

/// Other agents' keys for a server, which label it or spare a question. Nothing is lost with them.
const IDLE_KEYS: [&str; 10] = [
    "alwaysAllow",
    "alwaysLoad",
    "autoApprove",
    "gallery",
    "name",
    "source",
    "transport",
    "transportType",
    "trust",
    "version",
];
const BY_RULE: &str = "To withhold a tool, add a deny rule such as `mcp__SERVER__TOOL`";
/// Those that someone may rely on, each with what to do instead.
const MISSED_KEYS: [(&str, &str); 7] = [
    ("disabledTools", BY_RULE),
    ("enabledTools", BY_RULE),
    ("envFile", "Put its variables under `env`"),
    ("excludeTools", BY_RULE),
    ("headersHelper", "Put its headers under `headers`"),
    ("includeTools", BY_RULE),
    ("tools", BY_RULE),
];

impl Layer {
    /// It may hold what only another agent knows, so a bad server does not hide the others.
    pub(super) fn of_servers(path: &Path, bytes: &[u8], place: &Place) -> Result<Self, Error> {
        let origin = path.display().to_string();
        let document = jsonc::parse::<Option<Map<String, Value>>>(path, bytes);
        let mut document = document.map_err(mend)?.unwrap_or_default();
        let mut servers = match document.shift_remove(KEY) {
            Some(Value::Object(servers)) => servers,
            None | Some(Value::Null) => Map::new(),
            Some(_) => {
                return Err(Error::Usage(format!(
                    "{origin}: `{KEY}` must be an object in braces, with a key for each server"
                )));
            }
        };
        let strays = document.keys().filter(|key| *key != "$schema");
        let mut warnings = Vec::from_iter(strays.map(|key| {
            format!("{origin}: skipped `{key}`. This file holds only servers, under `{KEY}`.")
        }));
        servers.retain(|name, server| {
            let alone = json!({ KEY: { name: server } });
            let problem = match serde_path_to_error::deserialize::<_, Settings>(&alone) {
                _ if !server.is_object() => "it must be an object in braces".to_owned(),
                Ok(_) => return true,
                Err(error) => jsonc::plain_words(&error.to_string()),
            };
            warnings.push(format!("{origin}: skipped the server `{name}`: {problem}."));
            false
        });
        let mut layer = Self::checked_file(origin, json!({ KEY: servers }), place)?;
        layer.warnings.append(&mut warnings);
        Ok(layer)
    }

    /// Like [`Self::checked`], for a file whose servers may have been written for another agent.
    pub(super) fn checked_file(
        origin: String,
        mut document: Value,
        place: &Place,
    ) -> Result<Self, Error> {
        let mut warnings = Vec::new();
        let servers = document.get_mut(KEY).and_then(Value::as_object_mut);
        for (name, server) in servers.into_iter().flatten() {
            let Some(fields) = server.as_object_mut() else {
                continue;
            };
            fields.retain(|key, _| !IDLE_KEYS.contains(&&**key));
            let says_nothing = [Value::Null, json!([])];
            for (key, advice) in MISSED_KEYS {
                let value = fields.shift_remove(key).unwrap_or_default();
                let offers_all = key == "tools" && value == json!(["*"]);
                if !offers_all && !says_nothing.contains(&value) {
                    warnings.push(format!(
                        "{origin}: `{KEY}.{name}.{key}` is for another agent, and has no effect \
                         here. {advice}."
                    ));
                }
            }
        }
        let mut layer = Self::checked(origin, document, place)?;
        layer.warnings.append(&mut warnings);
        Ok(layer)
    }
}

impl<'a> SettingsFile<'a> {
    /// The warning for a `.mcp.json` that cannot be used, and so has nothing to approve.
    pub fn servers_warning(place: &'a Place) -> Option<String> {
        let file = Self::of_servers(place).transpose()?;
        file.and_then(|file| file.layer()).err().map(skipped)
    }

    /// The project's `.mcp.json`, if it can be used and is not trusted as it is.
    pub(crate) fn of_untrusted_servers(place: &'a Place) -> Option<Self> {
        let file = Self::of_servers(place).ok()??;
        (file.layer().is_ok() && !file.is_trusted().unwrap_or(false)).then_some(file)
    }

    /// The name as this file writes it, which may be in another letter case.
    pub(crate) fn server_named(&self, typed: &str) -> Result<Option<String>, Error> {
        let document = jsonc::parse::<Value>(self.path(), self.bytes()).map_err(mend)?;
        let names = document[KEY].as_object().into_iter().flat_map(Map::keys);
        let alike = names.filter(|name| name.eq_ignore_ascii_case(typed));
        Ok(alike.max_by_key(|name| *name == typed).cloned())
    }

    /// Like [`Self::set`], for a server whose name may have dots. `None` removes it.
    pub(crate) fn set_server(
        place: &'a Place,
        scope: SettingsScope,
        name: &str,
        server: Option<&Value>,
    ) -> Result<Vec<String>, Error> {
        Self::rewrite(place, scope, |path, bytes| match server {
            Some(server) => jsonc::set(path, bytes, &[KEY, name], server),
            None => jsonc::remove(path, bytes, &[KEY, name]),
        })
    }
}

impl Effective {
    /// The name of the layer whose command or address for this server is in force.
    pub(crate) fn layer_of_server(&self, name: &str) -> Option<&'static str> {
        let mut layers = self.layers.iter();
        let found = layers.rfind(|(_, document)| is_whole(&document[KEY][name]));
        found.map(|(layer, _)| *layer)
    }
}

/// `.mcp.json` may be there for another agent alone, so it never stops this one.
pub(super) fn skipped(error: Error) -> String {
    format!("Skipped MCP servers: {error}.")
}

/// A new command or address starts afresh, or the keys that are meant for one server would go to
/// another of its name. Only an entry that is a mere switch stays, since it is meant for any.
pub(super) fn lay_over(lower: &mut Value, upper: Value) {
    if is_whole(&upper) {
        let switch = lower["disabled"].as_bool().filter(|_| !is_whole(lower));
        *lower = switch.map_or(Value::Null, |switch| json!({ "disabled": switch }));
    }
    merge(lower, upper, "");
}

fn is_whole(server: &Value) -> bool {
    server["command"].is_string() || server["url"].is_string()
}

/// `mcpServers.NAME` for a key within a server, so that a list of keys names each server once.
pub(super) fn outline(whole: &Value, key: String) -> String {
    let names = whole[KEY].as_object().into_iter().flat_map(Map::keys);
    let mut servers = names.map(|name| format!("{KEY}.{name}"));
    let server = servers.find(|server| key.starts_with(&format!("{server}.")));
    server.unwrap_or(key)
}
