//! Kills, bad disks, damaged files and crowds lose nothing acknowledged, and grant no trust.

mod claims;
mod crowd;
mod damage;
#[cfg(target_os = "linux")]
mod disks;
#[cfg(target_os = "linux")]
mod escapes;
mod kills;
mod leftovers;
mod saved;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::json;

use crate::support::{Project, Reply, Server, Step};

const KEEPER: &str = r#"import { store } from "agent";
export const tools = {
  hello: { description: "Greets.", run: () => "GREETING" },
};
export const commands = {
  keep: { description: "Stores a key.", run: (key) => store.user.set(key, true) },
  kept: { description: "Lists the keys.", run: async () => (await store.user.keys()).join(" ") },
};
export const hooks = {
  tool_call: { tools: ["read"], run: () => ({ block: "No reading." }) },
};
"#;

/// Writes a plugin of the user's, untrusted. It greets, stores keys, and blocks `read`.
fn write_keeper(project: &Project, greeting: &str) -> PathBuf {
    let fields = json!({ "capabilities": { "hooks": ["tool_call"] } });
    let script = KEEPER.replace("GREETING", greeting);
    project.script_at(project.home.join("plugins/keeper"), fields, &script)
}

/// A model that answers the prompt `P` by making the calls that `work` gives for it, one a reply,
/// and then saying `Finished P`.
fn worker(work: impl Fn(&str) -> Vec<Reply> + Send + 'static) -> Server {
    Server::scripted(move |request| {
        let (mut prompt, mut done) = (String::new(), 0);
        for step in request.steps() {
            match step {
                Step::User(text) => (prompt, done) = (text, 0),
                Step::Result { .. } => done += 1,
                _ => {}
            }
        }
        // A prompt that got no answer is sent together with the next.
        let prompt = prompt.split_whitespace().last().unwrap();
        let next = work(prompt).into_iter().nth(done);
        next.unwrap_or_else(|| Reply::text(format!("Finished {prompt}")))
    })
}

/// What is in the folder, in order.
fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}

/// The files in the folder at any depth, in order.
fn files_under(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let below = |path: PathBuf| match path.is_dir() {
        true => files_under(path),
        false => vec![path],
    };
    entries(folder).into_iter().flat_map(below).collect()
}
