//! `agent plugin search` against `git grep`, in one run: `cargo bench --bench search`.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

mod measure;
mod programs;

use std::{fs, path::Path, time::Duration};

use serde_json::json;
use tempfile::TempDir;

use self::{
    measure::{in_turns, timed, verdict},
    programs::{agent, commit_all, git, output},
};

const RUNS: usize = 101;
/// One plugin in this many has the word that is searched for.
const RARITY: usize = 50;
const WORD: &str = "weather";

fn main() {
    let [small, large] = [1_000, 10_000].map(measure);
    println!("10,000 against 1,000: {}", verdict(large, small, 10.0));
}

fn measure(plugins: usize) -> Duration {
    let scratch = TempDir::new().unwrap();
    let marketplace = scratch.path().join("marketplace");
    write_marketplace(&marketplace, plugins);
    let home = scratch.path().join("home");
    let run = |args: &[&str]| output(agent(&home, scratch.path()).args(args));
    run(&["marketplace", "add", "./marketplace"]);
    let [search, grep] = in_turns(RUNS, |_| {
        let search = timed(|| run(&["plugin", "search", WORD]));
        let grep = timed(|| git(&marketplace, &["grep", "-il", WORD, "--", "*/plugin.json"]));
        [search, grep].map(|(time, found)| {
            assert_eq!(found.lines().count(), plugins / RARITY);
            time
        })
    });
    let ratio = search.as_secs_f64() / grep.as_secs_f64();
    println!("{plugins} plugins: search {search:.1?}, git grep {grep:.1?}, ratio {ratio:.2}");
    search
}

fn write_marketplace(root: &Path, plugins: usize) {
    for number in 0..plugins {
        let subject = if number % RARITY == 0 { WORD } else { "build" };
        let manifest = json!({
            "name": format!("plugin-{number}"),
            "version": "1.2.3",
            "description": format!("Tells the model about the {subject}, for team {number}."),
            "main": "plugin.js",
            "kinds": ["tools", "commands"],
            "capabilities": { "read": ["docs/**"], "http": ["api.example.com"] },
        });
        let folder = root.join(format!("plugins/plugin-{number}"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("plugin.json"), format!("{manifest:#}\n")).unwrap();
        fs::write(folder.join("plugin.js"), "export const tools = {};\n").unwrap();
    }
    commit_all(root);
}
