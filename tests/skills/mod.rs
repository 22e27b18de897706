//! Skills and Markdown commands, and the agent files that people bring with them.

mod agents;
mod commands;
mod finding;
mod many;
mod rights;

use std::{os::unix::fs::symlink, path::PathBuf};

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Request, Run, Server, Step},
};

/// Writes `SKILL.md` in `folder`, and returns the folder.
fn write_skill(project: &Project, folder: impl Into<PathBuf>, head: &str, body: &str) -> PathBuf {
    let folder = project.root.join(folder.into());
    project.write(
        folder.join("SKILL.md"),
        format!("---\n{head}\n---\n{body}\n"),
    );
    folder
}

/// An empty plugin of the user's that is called `kit`.
fn write_kit(project: &Project) -> PathBuf {
    let folder = project.home.join("plugins/kit");
    let manifest = json!({ "name": "kit", "version": "1.0.0", "description": "Text." });
    project.write(folder.join("plugin.json"), manifest.to_string());
    folder
}

fn open(name: &str) -> (&'static str, Value) {
    ("skill", json!({ "name": name }))
}

/// The first request after the user has typed `line`, and what they were told.
fn send(project: &Project, line: &str, flags: &[&str]) -> (Request, String) {
    let server = Server::new([Reply::text("Done.")]);
    let run = Run::of(project.command_for(&server, &["-p", line]).args(flags)).success();
    (server.last_request(), run.stderr)
}

/// All that the user's messages say.
fn said(request: &Request) -> String {
    let texts = request.steps().into_iter().filter_map(|step| match step {
        Step::User(text) => Some(text),
        _ => None,
    });
    Vec::from_iter(texts).join("\n")
}
