//! `agent plugin search` against `git grep`, in one run: `cargo bench --bench search`.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

use std::{
    fs,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use serde_json::json;
use tempfile::TempDir;

const RUNS: usize = 101;
/// One plugin in this many has the word that is searched for.
const RARITY: usize = 50;
const WORD: &str = "weather";

fn main() {
    let [small, large] = [1_000, 10_000].map(measure);
    let ratio = large.as_secs_f64() / small.as_secs_f64();
    println!("10,000 plugins take {ratio:.2} times as long as 1,000 (goal: at most 10)");
}

fn measure(plugins: usize) -> Duration {
    let scratch = TempDir::new().unwrap();
    let marketplace = scratch.path().join("marketplace");
    write_marketplace(&marketplace, plugins);
    let agent = |args: &[&str]| {
        let mut agent = Command::new(env!("CARGO_BIN_EXE_agent"));
        agent.env("AGENT_HOME", scratch.path().join("home"));
        agent.current_dir(scratch.path()).args(args);
        agent
    };
    run(&mut agent(&["marketplace", "add", "./marketplace"]));
    let grep = git(&marketplace, &["grep", "-il", WORD, "--", "*/plugin.json"]);
    let mut commands = [agent(&["plugin", "search", WORD]), grep];
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            let start = Instant::now();
            let found = run(command);
            times.push(start.elapsed());
            assert_eq!(found.lines().count(), plugins / RARITY);
        }
    }
    let [search, grep] = times.map(|mut times| *times.select_nth_unstable(RUNS / 2).1);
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
    run(&mut git(root, &["init", "-q"]));
    run(&mut git(root, &["add", "."]));
    let who = [
        "-c",
        "user.name=Bench",
        "-c",
        "user.email=bench@example.com",
    ];
    run(git(root, &who).args(["-c", "gc.auto=0", "commit", "-qm", "Add plugins"]));
}

fn git(folder: &Path, args: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).args(args);
    git
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
