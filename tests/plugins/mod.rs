//! Plugins, as real components in the real sandbox.

mod built;
mod bundled;
mod check;
mod commands;
mod examples;
mod files;
mod guide;
mod hooks;
mod hostile;
mod network;
mod probing;
mod programs;
mod providers;
mod reload;
mod scripts;
mod services;
mod store;
mod task;
mod trust;

use serde_json::{Value, json};

use crate::support::Project;

/// The script of a probe whose one tool, `hello`, gives `text`.
fn says(text: &str) -> Value {
    json!({ "tools": [{ "name": "hello", "run": { "op": "echo", "text": text } }] })
}

/// As `agent plugin list` has it.
fn state(project: &Project, name: &str) -> String {
    let listed = project.run(&["plugin", "list", "--json"]).success().json();
    let plugin = listed
        .as_array()
        .unwrap()
        .iter()
        .find(|plugin| plugin["name"] == name);
    plugin.unwrap()["state"].as_str().unwrap().to_owned()
}
