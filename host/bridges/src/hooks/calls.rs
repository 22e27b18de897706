//! Gives our tools, their arguments and their results the names that Claude Code has for them.

use agent_system::Workspace;
use serde_json::{Map, Value, json};

struct Translation {
    ours: &'static str,
    /// Hooks are told the first.
    theirs: &'static [&'static str],
    /// Ours, then theirs.
    arguments: &'static [(&'static str, &'static str)],
}

const FILE: (&str, &str) = ("path", "file_path");
const BACKGROUND: (&str, &str) = ("background", "run_in_background");
const TOOLS: [Translation; 12] = [
    tool(
        "bash",
        &["Bash"],
        &[BACKGROUND, ("outside", "dangerouslyDisableSandbox")],
    ),
    tool("read", &["Read"], &[FILE]),
    tool("write", &["Write"], &[FILE]),
    tool(
        "edit",
        &["Edit"],
        &[FILE, ("old_text", "old_string"), ("new_text", "new_string")],
    ),
    tool("grep", &["Grep"], &[]),
    tool("glob", &["Glob"], &[]),
    tool(
        "subagent",
        &["Task", "Agent"],
        &[("task", "prompt"), ("agent", "subagent_type"), BACKGROUND],
    ),
    tool(
        "skill",
        &["Skill"],
        &[("name", "skill"), ("arguments", "args")],
    ),
    tool("ask_user", &["AskUserQuestion"], &[]),
    tool("todo", &["TodoWrite"], &[]),
    tool("web_fetch", &["WebFetch"], &[]),
    tool("web_search", &["WebSearch"], &[]),
];
/// Their `timeout` is in milliseconds, and ours in seconds.
const MILLISECONDS: f64 = 1000.0;

const fn tool(
    ours: &'static str,
    theirs: &'static [&'static str],
    arguments: &'static [(&'static str, &'static str)],
) -> Translation {
    Translation {
        ours,
        theirs,
        arguments,
    }
}

fn translation(tool: &str) -> Option<&'static Translation> {
    TOOLS.iter().find(|it| it.ours == tool)
}

/// All that a matcher may call `tool`. Hooks are told the first.
pub(super) fn names(tool: &str) -> Vec<&str> {
    let theirs = translation(tool).map(|it| it.theirs).unwrap_or_default();
    theirs.iter().copied().chain([tool]).collect()
}

pub(super) fn our_name(name: &str) -> &str {
    let known = TOOLS.iter().find(|it| it.theirs.contains(&name));
    known.map_or(name, |it| it.ours)
}

pub(super) fn their_input(tool: &str, input: &Value, workspace: &Workspace) -> Map<String, Value> {
    let renamed = translation(tool).map(|it| it.arguments).unwrap_or_default();
    let fields = input.as_object().into_iter().flatten().map(|(key, value)| {
        let pair = renamed.iter().find(|(ours, _)| ours == key);
        let key = pair.map_or(key.as_str(), |(_, theirs)| theirs);
        let converted = match (tool, key) {
            ("bash", "timeout") => value.as_f64().map(|it| json!((it * MILLISECONDS) as u64)),
            ("read" | "write" | "edit", "file_path") | ("grep" | "glob", "path") => {
                value.as_str().and_then(|path| absolute(path, workspace))
            }
            _ => None,
        };
        (key.to_owned(), converted.unwrap_or_else(|| value.clone()))
    });
    fields.collect()
}

fn absolute(path: &str, workspace: &Workspace) -> Option<Value> {
    let target = workspace
        .target(path)
        .ok()
        .filter(|_| !path.contains("://"))?;
    Some(target.named.to_string_lossy().into())
}

/// The call that a hook wants in the place of `input`. What the tool requires and the hook leaves
/// out stays as it was.
pub(super) fn our_input(
    tool: &str,
    schema: &Value,
    input: &Value,
    shown: &Value,
    updated: &Map<String, Value>,
) -> Value {
    let known = translation(tool);
    let renamed = known.map(|it| it.arguments).unwrap_or_default();
    let required = schema["required"].as_array().into_iter().flatten();
    let kept = required.filter_map(|key| input.as_object()?.get_key_value(key.as_str()?));
    let mut fields = Map::from_iter(kept.map(|(key, value)| (key.clone(), value.clone())));
    for (theirs, value) in updated {
        let pair = renamed.iter().find(|(_, other)| other == theirs);
        let key = pair.map_or(theirs.as_str(), |(ours, _)| ours);
        let value = match (tool, key, value.as_f64()) {
            // It only tells a person why the call is made.
            (_, "description", _) if known.is_some() => continue,
            _ if shown[theirs] == *value => input[key].clone(),
            ("bash", "timeout", Some(time)) => json!(time / MILLISECONDS),
            _ => value.clone(),
        };
        fields.insert(key.to_owned(), value);
    }
    fields.into()
}

/// `input` has their names.
pub(super) fn their_response(tool: &str, input: &Value, output: &Value) -> Value {
    let path = &input["file_path"];
    match tool {
        "bash" => json!({ "stdout": output, "stderr": "", "interrupted": false }),
        "read" => json!({ "type": "text", "file": { "filePath": path, "content": output } }),
        "write" | "edit" => json!({ "filePath": path, "success": true }),
        _ => json!([{ "type": "text", "text": output }]),
    }
}
