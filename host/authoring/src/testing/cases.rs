//! `plugin.test.json`.

use std::{
    collections::BTreeMap,
    path::{Component, Path},
};

use agent_runtime::trial::Invocation;
use agent_system::jsonc;
use anyhow::{Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::expect::Expect;
use crate::files;

const FILE: &str = "plugin.test.json";
const VERSION: u64 = 1;
const EXAMPLE: &str =
    r#"{"tool": "greet", "input": {"name": "Ada"}, "expect": {"output": "Hello, Ada!"}}"#;

/// One thing to ask of a plugin, and what should come of it.
pub struct Case {
    pub name: String,
    pub(super) invocation: Invocation,
    pub(super) files: BTreeMap<String, String>,
    pub(super) settings: Map<String, Value>,
    pub(super) expect: Expect,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `version` and `cases`")]
struct Versioned {
    version: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: u64,
    #[serde(default)]
    cases: Vec<Written>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a case, which is an object")]
struct Written {
    name: Option<String>,
    tool: Option<String>,
    command: Option<String>,
    hook: Option<String>,
    input: Option<Value>,
    files: BTreeMap<String, String>,
    settings: Map<String, Value>,
    expect: Expect,
}

/// The cases in a plugin's folder, of which there is at least one.
pub(super) fn read(folder: &Path) -> Result<Vec<Case>> {
    let path = folder.join(FILE);
    let shown = path.display();
    ensure!(
        path.exists(),
        r#"there is no {shown}. Write one such as {{"version": 1, "cases": [{EXAMPLE}]}}"#
    );
    let bytes = files::read(&path)?;
    // Comes first, since a later version may have keys that this one rejects.
    let Versioned { version } = jsonc::parse(&path, &bytes)?;
    ensure!(
        version == VERSION,
        "{shown} has version {version}, and this agent reads {VERSION}. Correct it, or upgrade"
    );
    let Document { cases, .. } = jsonc::parse(&path, &bytes)?;
    ensure!(
        !cases.is_empty(),
        "{shown} has no cases. Under `cases`, add one such as {EXAMPLE}"
    );
    let checked = (1..).zip(cases).map(|(number, case): (usize, _)| {
        let label = case.name.as_ref().map(|name| format!(" ({name})"));
        let place = format!("{shown}: case {number}{}", label.unwrap_or_default());
        case.check(number)
            .map_err(|problem| anyhow!("{place}: {problem}"))
    });
    checked.collect()
}

impl Written {
    fn check(self, number: usize) -> Result<Case> {
        let invocation = match (self.tool, self.command, self.hook) {
            (Some(name), None, None) => {
                let input = object(self.input, json!({}))?;
                Invocation::Tool { name, input }
            }
            (None, Some(name), None) => {
                let Value::String(arguments) = self.input.unwrap_or_else(|| "".into()) else {
                    bail!("a command's `input` is what follows its name. Write a string");
                };
                Invocation::Command { name, arguments }
            }
            (None, None, Some(event)) => {
                let payload = object(self.input, usual_payload(&event))?;
                Invocation::Hook { event, payload }
            }
            _ => bail!("give it exactly one of `tool`, `command` and `hook`"),
        };
        let is_hook = matches!(invocation, Invocation::Hook { .. });
        self.expect.check(is_hook)?;
        for path in self.files.keys().chain(self.expect.files.keys()) {
            ensure!(
                stays_inside(path),
                "{path:?} is not a file in the workspace. Write a path such as \"docs/a.txt\""
            );
        }
        Ok(Case {
            name: self.name.unwrap_or_else(|| format!("case {number}")),
            invocation,
            files: self.files,
            settings: self.settings,
            expect: self.expect,
        })
    }
}

/// The keys of `input` over those of `defaults`.
fn object(input: Option<Value>, mut defaults: Value) -> Result<Value> {
    let Value::Object(fields) = input.unwrap_or_else(|| json!({})) else {
        bail!(r#"`input` is not an object. Write one such as {{"name": "Ada"}}"#);
    };
    for (key, value) in fields {
        defaults[key] = value;
    }
    Ok(defaults)
}

/// The keys that the host always sends, and that few cases care about.
fn usual_payload(event: &str) -> Value {
    match event {
        "tool_call" => json!({ "input": {}, "final": false }),
        "tool_result" => json!({ "input": {}, "is_error": false, "changed": [] }),
        _ => json!({}),
    }
}

fn stays_inside(path: &str) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    Path::new(path).file_name().is_some() && Path::new(path).components().all(is_plain)
}
