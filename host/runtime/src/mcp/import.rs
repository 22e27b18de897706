//! The servers that Claude Code keeps in `~/.claude.json`, for `agent mcp import`.

use std::{collections::BTreeMap, path::PathBuf};

use agent_system::{files, jsonc};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Address, NewServer};
use crate::{
    Error, Place,
    settings::{SettingsFile, SettingsScope},
};

/// It also holds each project's history.
const MAX_FILE_BYTES: u64 = 64_000_000;

/// The whole file, or its entry for one project.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object of settings")]
struct Document {
    mcp_servers: Option<Map<String, Value>>,
    disabled_mcp_servers: Option<Vec<String>>,
    projects: BTreeMap<PathBuf, Document>,
}

pub struct ClaudeServer {
    pub name: String,
    scope: SettingsScope,
    entry: Value,
}

impl ClaudeServer {
    /// The user's, and then those for this project.
    pub fn all(place: &Place) -> Result<Vec<Self>, Error> {
        let mut document = read(place)?;
        let project = document.projects.remove(place.root()).unwrap_or_default();
        let turned_off = project.disabled_mcp_servers.unwrap_or_default();
        let mut all = Vec::new();
        for (scope, servers) in [
            (SettingsScope::User, document.mcp_servers),
            (SettingsScope::Local, project.mcp_servers),
        ] {
            for (name, mut entry) in servers.unwrap_or_default() {
                if entry.is_object() && turned_off.contains(&name) {
                    entry["disabled"] = true.into();
                }
                all.push(Self { name, scope, entry });
            }
        }
        Ok(all)
    }

    /// A sentence for a user who has no servers here, if there are some to bring over.
    pub fn advice(place: &Place) -> Option<String> {
        let names = Vec::from_iter(Self::all(place).ok()?.into_iter().map(|it| it.name));
        (!names.is_empty()).then(|| {
            let names = names.join(", ");
            format!("`agent mcp import` copies those that Claude Code has: {names}.")
        })
    }

    /// Whether the file that it would go into has one of its name.
    pub fn is_there(&self, place: &Place) -> bool {
        let file = SettingsFile::read(place, self.scope);
        matches!(file.and_then(|it| it.server_named(&self.name)), Ok(Some(_)))
    }

    /// Returns the file that it went into, and warnings.
    pub fn save(&self, place: &Place) -> Result<(PathBuf, Vec<String>), Error> {
        if self.entry["type"] == "sse" {
            return Err(Error::usage(
                "the older SSE transport is not supported. Add its streamable HTTP address, which \
                 often ends in /mcp, with `agent mcp add`",
            ));
        }
        let server = NewServer {
            name: &self.name,
            address: Address::Json(&self.entry.to_string()),
        };
        server.save(place, self.scope)
    }
}

fn read(place: &Place) -> Result<Document, Error> {
    let Some(path) = place.home.user_folder().map(|it| it.join(".claude.json")) else {
        return Ok(Document::default());
    };
    let bytes = files::optional(files::read_path(&path, MAX_FILE_BYTES));
    let bytes = bytes.map_err(Error::io("read", &path))?.unwrap_or_default();
    let document = jsonc::parse::<Option<Document>>(&path, &bytes);
    let mend = |error| Error::Usage(format!("{error}. Mend that file, or use `agent mcp add`"));
    Ok(document.map_err(mend)?.unwrap_or_default())
}
