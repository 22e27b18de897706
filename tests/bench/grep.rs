//! The `grep` tool against ripgrep on a large tree: `cargo bench --bench grep`. It needs `rg`.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

mod measure;
mod model;
mod programs;
mod tree;

use std::{fs, path::Path, process::Command, sync::mpsc};

use serde_json::json;
use tempfile::TempDir;

use self::{
    measure::{in_turns, timed, verdict},
    programs::{agent, git, output, use_model},
};

const FILES: usize = 50_000;
const RUNS: usize = 21;
const GOAL: f64 = 1.2;
/// Each matches the lines of one file.
const PATTERNS: [&str; 2] = ["number_49999", r"(?i)FN \w+_49{4}\("];
const LINES: usize = 40;

fn main() {
    let scratch = TempDir::new().unwrap();
    let (home, root) = (scratch.path().join("home"), scratch.path().join("work"));
    tree::write(&root, FILES);
    git(&root, &["init", "-q"]);
    for pattern in PATTERNS {
        compare(&home, &root, pattern, pattern);
    }
    let settings = json!({ "permissions": { "deny": ["read(.env)", "read(secrets/**)"] } });
    fs::write(home.join("settings.json"), settings.to_string()).unwrap();
    compare(&home, &root, PATTERNS[0], "with two deny rules");
}

/// The tool's time runs from the request that the model answers with the call, to the next.
fn compare(home: &Path, root: &Path, pattern: &'static str, label: &str) {
    let (arrived, arrivals) = mpsc::channel();
    let url = model::start_timed(move |request, time| {
        arrived.send(time).unwrap();
        let last = request["messages"].as_array().unwrap().last().unwrap();
        match last["role"] == "tool" {
            true => json!({ "content": last["content"] }),
            false => model::calls(1, "grep", &json!({ "pattern": pattern })),
        }
    });
    let mut agent = agent(home, root);
    use_model(&mut agent, &url).args(["-p", "Search."]);
    let mut ripgrep = Command::new("rg");
    ripgrep.args(["--no-config", "--line-number", pattern]);
    ripgrep.current_dir(root);
    let [tool, ripgrep] = in_turns(RUNS, |_| {
        let ours = output(&mut agent);
        let [asked, answered] = [(); 2].map(|()| arrivals.recv().unwrap());
        let (time, theirs) = timed(|| output(&mut ripgrep));
        assert_eq!(theirs.lines().count(), LINES);
        assert_eq!(ours.trim(), theirs.trim());
        [answered - asked, time]
    });
    let verdict = verdict(tool, ripgrep, GOAL);
    println!("{FILES} files, {label}: grep {tool:.1?}, ripgrep {ripgrep:.1?}, {verdict}");
}
