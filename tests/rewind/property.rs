//! Random changes, taken back in a random order.

use std::{collections::BTreeMap, fs, path::PathBuf};

use fastrand::Rng;
use serde_json::{Value, json};

use super::{SESSION, rewind, tree};
use crate::support::{Project, Run};

const SEEDS: u64 = 6;
const TURNS: usize = 5;
const CHANGES: usize = 12;
/// Few, so that changes collide and a path goes from one kind to another.
const NAMES: [&str; 7] = ["a", "b", "a.txt", "two words", "-é\"\\", "line\nbreak", "*"];

fn path(rng: &mut Rng) -> String {
    let parts = (0..rng.usize(1..=3)).map(|_| NAMES[rng.usize(..NAMES.len())]);
    format!("./{}", Vec::from_iter(parts).join("/"))
}

/// Many fail, on a path that is missing or read-only. Links lead nowhere above themselves.
fn command(rng: &mut Rng) -> String {
    let bytes = String::from_iter((0..rng.usize(..40)).map(|_| format!("\\{:03o}", rng.u8(..))));
    let mode = ["755", "700", "600", "664", "444", "555", "4711"][rng.usize(..7)];
    let action = match rng.usize(..12) {
        0 | 1 => format!(r#"mkdir -p "${{new%/*}}"; printf '{bytes}' > "$new""#),
        2 => format!(r#"printf '{bytes}\r\n' >> "$old""#),
        3 => r#"rm -rf "$old""#.to_owned(),
        4 => r#"mv "$old" "$new""#.to_owned(),
        5 => format!(r#"chmod {mode} "$old"; [ -d "$old" ] && chmod u+x "$old""#),
        6 => r#"ln -s "$new" "$old.link""#.to_owned(),
        7 => r#"mkdir -p "$new""#.to_owned(),
        8 => r#"rm -rf "$old" && mkdir "$old" && echo inside > "$old/a""#.to_owned(),
        9 => r#"rm -rf "$old" && ln -s "$new" "$old""#.to_owned(),
        10 => r#"rm -rf "$old" && echo plain > "$old""#.to_owned(),
        _ => r#"cp -RP "$old" "$old.copy""#.to_owned(),
    };
    format!("new='{}'; {action}", path(rng))
}

fn changes(rng: &mut Rng, project: &Project) -> Vec<(&'static str, Value)> {
    let mut existing = Vec::from_iter(tree(&project.root).into_keys());
    existing.retain(|path| !path.starts_with(".git"));
    let mut calls = Vec::new();
    for serial in 0..CHANGES {
        let old = match rng.choice(&existing) {
            Some(old) => format!("./{}", old.display()),
            None => path(rng),
        };
        // No two calls are alike, or the agent would end the turn as stuck.
        let read = json!({ "path": old, "limit": 100 + serial });
        let new_text = format!("first of {serial}");
        let edit = json!({ "path": old, "old_text": "first", "new_text": new_text });
        match rng.usize(..6) {
            0 => {
                let content = format!("first {}\n", rng.u32(..));
                calls.push(("write", json!({ "path": path(rng), "content": content })));
            }
            1 => calls.extend([("read", read), ("edit", edit)]),
            _ => {
                let command = format!("old='{old}'; {}; echo {serial}", command(rng));
                calls.push(("bash", json!({ "command": command })));
            }
        }
    }
    calls
}

/// With a commit, a stash, a staged change, and settings that would spoil a snapshot.
fn repository_in_use() -> Project {
    let project = Project::new();
    project.write("a.txt", "first\r\n$Id$\n");
    project.write("b/a", "first");
    project.git(&["add", "."]);
    project.git(&["commit", "-qm", "Start"]);
    project.write("b/a", "stashed");
    project.git(&["stash", "-q"]);
    project.write("b/b", "first, staged");
    project.git(&["add", "."]);
    project.write(".gitattributes", "* text eol=crlf ident filter=spoil\n");
    for scope in ["--local", "--global"] {
        for key in [
            "filter.spoil.clean",
            "filter.spoil.smudge",
            "core.fsmonitor",
        ] {
            let spoil = format!("touch {}/ran; tr a-z A-Z", project.user.display());
            project.git(&["config", scope, key, &spoil]);
        }
    }
    project
}

#[track_caller]
fn assert_same(project: &Project, wanted: &BTreeMap<PathBuf, String>, when: &str) {
    let found = tree(&project.root);
    let paths = found.keys().chain(wanted.keys());
    let wrong = paths.map(|path| (path, found.get(path), wanted.get(path)));
    let wrong = Vec::from_iter(wrong.filter(|(_, found, wanted)| found != wanted));
    assert!(wrong.is_empty(), "{when}: (path, found, wanted) {wrong:#?}");
}

#[test]
fn random_changes_rewind_to_an_identical_tree_and_leave_git_alone() {
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let mut project = repository_in_use();
        if seed % 3 == 2 {
            project.root = project.user.join("no repository");
            project.write("a.txt", "first");
        }
        // These hold every byte of `.git` too.
        let mut trees = Vec::new();
        for _ in 0..TURNS {
            trees.push(tree(&project.root));
            project.calls(&SESSION, &changes(&mut rng, &project));
        }
        let last = tree(&project.root);
        assert_ne!(last, trees[0], "seed {seed} changed nothing");

        let mut order = Vec::from_iter(1..=TURNS);
        rng.shuffle(&mut order);
        let mut rewinds = 0;
        for turn in order {
            let run = rewind(&project, &[&turn.to_string(), "--only", "files"]).success();
            rewinds += usize::from(run.stdout.starts_with("Took"));
            let when = format!("seed {seed}, turn {turn}");
            assert_same(&project, &trees[turn - 1], &when);
        }
        rewind(&project, &["undo", &rewinds.to_string()]).success();
        assert_same(&project, &last, &format!("seed {seed}, undone"));
        assert!(!fs::exists(project.user.join("ran")).unwrap());
        // Read-only folders would outlast the test.
        Run::of(project.program("chmod").args(["-R", "u+w", "."])).success();
    }
}
