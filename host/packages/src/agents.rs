//! What an `agents/*.md` file says.

use agent_core::{ModelChoice, Profile, Role};

use crate::{Document, Kind, documents, front_matter::plain};

const MAX_NAME_BYTES: usize = 64;
/// The keys that take rights away. Passing over one would leave the agent with all its parent's.
const LIMITS: [&str; 4] = ["tools", "allowedTools", "disallowedTools", "permissionMode"];

/// The default name of the agent in the file at `path` below an `agents` folder, if it holds one.
pub fn agent_name(path: &str) -> Option<String> {
    let path = format!("agents/{path}");
    let found = documents::classify(&path).filter(|(kind, _)| *kind == Kind::Agents);
    found.map(|(_, name)| name.to_owned())
}

/// A model that the file names is only [suggested](ModelChoice::Suggested). An error is a clause.
pub fn read_agent(default_name: &str, text: &str) -> Result<Profile, String> {
    let document = Document::parse(text).map_err(|error| error.to_string())?;
    if let Some(key) = unread_limit(text, &document) {
        return Err(format!(
            "its `{key}` would have no effect; start the file with a line of `---`, and write \
             `{key}:` below that, unquoted and unindented"
        ));
    }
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

/// One that stands where front matter was meant, but that was not read as a key.
fn unread_limit(text: &str, document: &Document) -> Option<&'static str> {
    let lines = Vec::from_iter(text.split(['\r', '\n']).map(str::trim));
    let is_rule = |line: &str| {
        let line = line.trim_start_matches('\u{feff}');
        !line.is_empty() && line.chars().all(|c| "-–—+".contains(c))
    };
    let rules = (0..lines.len()).filter(|&index| is_rule(lines[index]));
    let head = &lines[..rules.take(2).last()?];
    let keys = head.iter().filter_map(|line| {
        let key = line.split_once([':', '='])?.0;
        // A capital starts a sentence of the prompt.
        let key = key.trim_matches([' ', '"', '\'']);
        key.starts_with(char::is_lowercase).then(|| plain(key))
    });
    let keys = Vec::from_iter(keys);
    let is_unread = |limit: &&str| keys.contains(&plain(limit)) && !document.has(limit);
    LIMITS.into_iter().find(is_unread)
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
