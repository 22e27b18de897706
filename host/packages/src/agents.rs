//! What an `agents/*.md` file says.

use agent_core::{ModelChoice, Profile, Role};

use crate::{Kind, documents, front_matter::Document};

const MAX_NAME_BYTES: usize = 64;
/// The keys that take rights away. Passing over one would leave the agent with all its parent's.
const LIMITS: [&str; 4] = ["tools", "allowedTools", "disallowedTools", "permissionMode"];
/// Elsewhere, these run programs.
const GRANTS: [&str; 2] = ["hooks", "mcpServers"];

/// The default name of the agent in the file at `path` below an `agents` folder, if it holds one.
pub fn agent_name(path: &str) -> Option<String> {
    let path = format!("agents/{path}");
    let found = documents::classify(&path).filter(|(kind, _)| *kind == Kind::Agents);
    found.map(|(_, name)| name.to_owned())
}

pub struct AgentFile {
    /// A model that the file names is only [suggested](ModelChoice::Suggested).
    pub profile: Profile,
    /// Those that it starts with.
    pub skills: Vec<String>,
    /// A clause for each thing that does not do what its writer may expect.
    pub remarks: Vec<String>,
}

impl AgentFile {
    /// An error is a clause.
    pub fn read(default_name: &str, text: &str) -> Result<Self, String> {
        let document = Document::parse_strictly(text, &LIMITS)?;
        Ok(Self {
            skills: document.list("skills").unwrap_or_default(),
            remarks: remarks(&document),
            profile: profile(default_name, document)?,
        })
    }
}

fn remarks(document: &Document) -> Vec<String> {
    let mode = document.text("permissionMode").map(|it| it.to_lowercase());
    let widens = mode.is_some_and(|mode| !matches!(&*mode, "plan" | "default"));
    let ignored = GRANTS.into_iter().filter(|key| document.has(key));
    let ignored = ignored.chain(widens.then_some("permissionMode"));
    let mut remarks = Vec::from_iter(
        ignored.map(|key| format!("its `{key}` is ignored, since a file can only narrow rights")),
    );
    if document.has("tools") && document.list("tools").is_none() {
        remarks.push("its `tools` is blank, so it has every tool; write `[]` for none".to_owned());
    }
    remarks
}

fn profile(default_name: &str, document: Document) -> Result<Profile, String> {
    let name = document.text("name").unwrap_or(default_name.to_owned());
    let name = Vec::from_iter(name.split_whitespace()).join("-");
    let is_part = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    if name.is_empty() || name.len() > MAX_NAME_BYTES || !name.chars().all(is_part) {
        return Err(format!(
            "give it a `name` of up to {MAX_NAME_BYTES} letters, digits and dashes"
        ));
    }
    let description = document.text("description").unwrap_or_default();
    if description.is_empty() && document.body.is_empty() {
        return Err("it is empty; write the agent's prompt in it".to_owned());
    }
    let max_requests = document.text("maxTurns").map(|count| {
        let number = count.parse().ok().filter(|number| *number > 0);
        number.ok_or("its `maxTurns` must be a whole number above 0")
    });
    let model = match (document.text("model"), document.text("role")) {
        (Some(model), _) if !model.eq_ignore_ascii_case("inherit") => {
            role(&model).map_or(ModelChoice::Suggested(model), ModelChoice::Role)
        }
        (_, Some(name)) => role(&name)
            .map(ModelChoice::Role)
            .ok_or("its `role` must be cheap, medium or high")?,
        _ => ModelChoice::Inherited,
    };
    let mode = document.text("permissionMode").unwrap_or_default();
    let (tools, denied_tools) = tools(&document);
    Ok(Profile {
        name: name.to_lowercase(),
        description: Vec::from_iter(description.split_whitespace()).join(" "),
        tools,
        names_are_exact: false,
        denied_tools,
        model,
        only_plans: mode.eq_ignore_ascii_case("plan"),
        max_requests: max_requests.transpose()?,
        prompt: document.body,
    })
}

/// Claude Code's files name a size of model, which is what a role is.
fn role(name: &str) -> Option<Role> {
    match &*name.to_lowercase() {
        "cheap" | "haiku" => Some(Role::Cheap),
        "medium" | "sonnet" => Some(Role::Medium),
        "high" | "opus" => Some(Role::High),
        _ => None,
    }
}

/// Those that it may have, and those that it may not.
fn tools(document: &Document) -> (Option<Vec<String>>, Vec<String>) {
    let keys = ["tools", "allowedTools", "tool"];
    let mut listed = keys.into_iter().find_map(|key| document.list(key));
    let mut denied = document.list("disallowedTools").unwrap_or_default();
    // `write: false` switches one tool off, and leaves the others on.
    let is_switch = |item: &String| item.ends_with(":true") || item.ends_with(":false");
    let switches = listed.take_if(|items| items.iter().any(is_switch));
    let switches = switches.unwrap_or_default();
    let off = switches.iter().filter_map(|it| it.strip_suffix(":false"));
    denied.extend(off.map(str::to_owned));
    listed.take_if(|items| items.iter().any(|item| item.eq_ignore_ascii_case("all")));
    (listed, denied)
}
