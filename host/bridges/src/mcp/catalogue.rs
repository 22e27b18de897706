//! What a server offers, under names that every provider takes.

use std::collections::HashSet;

use agent_core::ToolSpec;
use agent_protocol::text::shortened;
use agent_system::digest::Digest;
use rmcp::{Peer, RoleClient};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{client::Client, request::list};

/// The strictest provider's limit.
const MAX_NAME: usize = 64;
/// It leaves room for a tool's name.
const MAX_SERVER_NAME: usize = 40;
const MAX_DESCRIPTION: usize = 4000;
const MAX_SCHEMA_BYTES: usize = 100_000;

#[derive(Default, PartialEq)]
pub struct Catalogue {
    pub tools: Vec<ListedTool>,
    pub prompts: Vec<ListedPrompt>,
    pub has_resources: bool,
    /// What the server wants a model to know.
    pub instructions: Option<String>,
    /// A clause for each thing that was left out.
    pub skipped: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct ListedTool {
    /// The server's name for it.
    pub name: String,
    pub spec: ToolSpec,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct ListedPrompt {
    pub name: String,
    pub description: Option<String>,
    #[serde(default)]
    pub(super) arguments: Vec<Argument>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub(super) struct Argument {
    pub(super) name: String,
    #[serde(default)]
    pub(super) required: bool,
}

impl Catalogue {
    pub(super) async fn read(peer: &Peer<RoleClient>, client: &Client) -> Result<Self, String> {
        let info = peer.peer_info().ok_or("it did not say what it offers")?;
        let offers = &info.capabilities;
        let mut catalogue = Self {
            has_resources: offers.resources.is_some(),
            instructions: info.instructions.clone(),
            ..Self::default()
        };
        if offers.tools.is_some() {
            let tools = list(peer, "tools/list", "tools").await?;
            catalogue.add_tools(&client.definition.name, &tools);
        }
        if offers.prompts.is_some() {
            match list(peer, "prompts/list", "prompts").await {
                Ok(prompts) => {
                    let prompts = prompts.into_iter().flat_map(serde_json::from_value);
                    catalogue.prompts = prompts.collect();
                }
                // Some announce prompts that they do not have.
                Err(problem) => client.log.add(&format!("No prompts: {problem}")),
            }
        }
        Ok(catalogue)
    }

    fn add_tools(&mut self, server: &str, tools: &[Value]) {
        let mut taken = HashSet::new();
        for tool in tools {
            let Some(name) = tool["name"].as_str() else {
                self.skipped.push("a tool with no name".to_owned());
                continue;
            };
            let description = tool["description"].as_str().or(tool["title"].as_str());
            let spec = parameters(&tool["inputSchema"]).map(|parameters| {
                ToolSpec::new(
                    qualified(server, name),
                    shortened(description.unwrap_or(name), MAX_DESCRIPTION),
                    parameters,
                )
            });
            let problem = match spec {
                Ok(spec) if taken.insert(spec.name.clone()) => {
                    let name = name.to_owned();
                    self.tools.push(ListedTool { name, spec });
                    continue;
                }
                Ok(_) => "it is listed twice".to_owned(),
                Err(problem) => problem,
            };
            let name = shortened(name, MAX_NAME);
            (self.skipped).push(format!("the tool `{name}`, since {problem}"));
        }
    }
}

/// A provider refuses a whole request over one bad schema. Unions and references are not bad: each
/// provider's code rewrites them.
fn parameters(schema: &Value) -> Result<Value, String> {
    let mut schema = match schema {
        Value::Null => json!({}),
        Value::Object(_) => schema.clone(),
        _ => return Err("its schema is not an object".to_owned()),
    };
    if schema.to_string().len() > MAX_SCHEMA_BYTES {
        return Err(format!("its schema is over {MAX_SCHEMA_BYTES} bytes"));
    }
    if schema["type"].as_str().is_some_and(|kind| kind != "object") {
        return Err("its arguments are not an object".to_owned());
    }
    schema["type"] = "object".into();
    if schema["properties"].is_null() {
        schema["properties"] = json!({});
    }
    match agent_core::compile_schema(&schema) {
        Ok(_) => Ok(schema),
        Err(problem) => Err(format!(
            "its schema is broken: {}",
            shortened(&problem, 200)
        )),
    }
}

/// `mcp__SERVER`, which rules and agent files use for all of a server's tools.
pub fn family(server: &str) -> String {
    let mut plain = plain(server);
    // Two in a row would make one server's tools look like another's.
    while plain.contains("__") {
        plain = plain.replace("__", "_");
    }
    let plain = plain.trim_matches('_');
    match plain.len() {
        1..=MAX_SERVER_NAME => format!("mcp__{plain}"),
        _ => format!("mcp__{}", marked(plain, server, MAX_SERVER_NAME)),
    }
}

/// `mcp__SERVER__NAME`. One that had to change ends in a digest of the original, so it depends on
/// no other name.
pub(super) fn qualified(server: &str, name: &str) -> String {
    let (family, plain) = (family(server), plain(name));
    let room = MAX_NAME - family.len() - "__".len();
    match plain == name && name.len() <= room {
        true => format!("{family}__{name}"),
        false => format!("{family}__{}", marked(&plain, name, room)),
    }
}

fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

fn marked(plain: &str, original: &str, room: usize) -> String {
    let start = &plain[..plain.len().min(room - 7)];
    format!(
        "{}_{:.6}",
        start.trim_end_matches('_'),
        Digest::of(original)
    )
}
