//! Caches and trust records that a disk or a power cut has spoiled.

use std::{fs, path::Path};

use serde_json::json;

use super::{entries, files_under, write_keeper};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server},
};

/// Runs `check` with the file spoiled in each way, and then puts it back. A bit is flipped in the
/// first letter of each of `words`, which leaves JSON valid.
fn with_each_damage(path: &Path, words: &[&str], check: impl Fn(&[u8])) {
    let whole = fs::read(path).unwrap();
    let half = whole.len() / 2;
    let flipped = |at: usize| {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        bytes
    };
    let mut zeroed = whole.clone();
    zeroed[half / 2..half].fill(0);
    let mut damages = vec![Vec::new(), whole[..half].to_vec(), zeroed, flipped(half)];
    for word in words {
        let mut windows = whole.windows(word.len());
        let at = windows.rposition(|it| it == word.as_bytes());
        damages.push(flipped(at.unwrap_or_else(|| panic!("no {word}"))));
    }
    for damaged in damages {
        replace(path, &damaged);
        check(&damaged);
    }
    replace(path, &whole);
}

/// Git makes its packs read-only.
fn replace(path: &Path, bytes: &[u8]) {
    fs::remove_file(path).ok();
    fs::write(path, bytes).unwrap();
}

fn greet_and_read(project: &Project) -> Vec<String> {
    project.write("notes", "private");
    let calls = [("hello", json!({})), ("read", json!({ "path": "notes" }))];
    project.calls(&[], &calls)
}

#[test]
fn damaged_machine_code_is_compiled_again_and_never_run() {
    let project = Project::new();
    project.probe("probe", json!({}), json!({}));
    let cache = project.home.join("cache/compiled");
    fs::remove_file(&cache).unwrap();
    project.trust_plugin("probe");
    let code = entries(&cache).remove(0);
    with_each_damage(&code, &[], |damaged| {
        let echo = json!({ "op": "echo", "text": "sound" });
        assert_eq!(project.call(&[], "probe", echo), "sound");
        assert!(fs::read(&code).unwrap() != damaged, "it was not replaced");
    });
}

#[test]
fn a_damaged_index_hides_no_tool_and_no_hook() {
    let project = Project::new();
    write_keeper(&project, "hi");
    project.trust_plugin("keeper");
    greet_and_read(&project);
    let index = entries(project.home.join("cache/plugins")).remove(0);
    with_each_damage(&index, &["read\"", "hello"], |_| {
        let results = greet_and_read(&project);
        assert_eq!(results[0], "hi");
        assert_contains!(results[1], "No reading.");
    });
}

#[test]
fn a_damaged_record_or_copy_never_lets_an_unapproved_version_run() {
    let project = Project::new();
    write_keeper(&project, "approved");
    project.trust_plugin("keeper");
    write_keeper(&project, "unseen");
    project.settings(&json!({ "plugins": { "required": ["keeper"] } }));
    project.write("notes", "private");
    for file in files_under(project.home.join("trust")) {
        with_each_damage(&file, &[], |_| {
            let both = Reply::call("hello", json!({})).and_call("read", json!({ "path": "notes" }));
            let server = Server::new([both, Reply::text("Done.")]);
            let run = project.turn(&server, &["-y"]);
            assert!(matches!(run.code, Some(0 | 2)), "{run:#?}");
            assert_contains!(run.stderr, "keeper");
            for result in server.requests().iter().flat_map(|it| it.tool_results()) {
                assert_lacks!(result, "unseen");
                assert_lacks!(result, "private");
            }
        });
    }
    assert_eq!(greet_and_read(&project)[0], "approved");
}

#[test]
fn a_damaged_record_never_trusts_a_projects_changed_settings() {
    let project = Project::new();
    let allow = |rule| json!({ "permissions": { "allow": [rule] } }).to_string();
    project.write(".agent/settings.json", allow("write(a)"));
    project.run(&["trust", "-y"]).success();
    project.write(".agent/settings.json", allow("write(b)"));
    let write = || project.call(&[], "write", json!({ "path": "b", "content": "" }));
    let record = files_under(project.home.join("trust")).remove(0);
    with_each_damage(&record, &["settings.json", "version"], |damaged| {
        assert_contains!(write(), "Refused");
        assert_eq!(fs::read(&record).unwrap(), damaged);
    });
    replace(&record, b"\0\0");
    project.write(".agent/settings.local.json", allow("write(c)"));
    let list = project.run(&["config", "list"]).success();
    assert_eq!(list.stderr.matches("is damaged").count(), 1);
    fs::remove_file(project.root.join(".agent/settings.local.json")).unwrap();
    project.run(&["trust", "-y"]).success();
    assert_lacks!(write(), "Refused");
}

#[test]
fn a_damaged_record_is_replaced_only_by_an_approval_which_says_so_and_keeps_it() {
    let project = Project::new();
    write_keeper(&project, "hi");
    let (trust, record) = (project.home.join("trust"), "user.json");
    let damages = ["{\"version\": 1, \"plu", r#"{"version": 1, "qlugins": {}}"#];
    for damaged in damages {
        project.write(trust.join(record), damaged);
        let untrust = project.run(&["plugin", "untrust", "keeper"]);
        untrust.failure(1, "Mend it and try again, delete it");
        assert_eq!(project.read(trust.join(record)), damaged);
        let run = project.run(&["plugin", "trust", "keeper", "-y"]).success();
        assert_contains!(run.stderr, "user.json was damaged");
    }
    let mut kept = entries(&trust);
    kept.retain(|path| path.extension().is_some_and(|it| it == "damaged"));
    let mut kept = Vec::from_iter(kept.iter().map(|path| project.read(path)));
    kept.sort();
    assert_eq!(kept, damages);
    assert_eq!(greet_and_read(&project)[0], "hi");
}

#[test]
fn a_record_that_is_too_large_is_named_with_the_way_out() {
    let project = Project::new();
    write_keeper(&project, "hi");
    project.write(project.home.join("trust/user.json"), " ".repeat(17_000_000));
    let trust = project.run(&["plugin", "trust", "keeper", "-y"]);
    trust.failure(1, "user.json is too large for a record of trust. Move it");
}

#[test]
fn a_damaged_copy_of_a_marketplace_is_fetched_again() {
    let (owner, user) = (Project::new(), Project::new());
    let manifest = json!({ "name": "kit", "version": "1.0.0", "description": "Text." });
    owner.write("kit/plugin.json", manifest.to_string());
    owner.git(&["add", "."]);
    owner.git(&["commit", "-qm", "Add"]);
    let url = format!("file://{}", owner.root.display());
    user.run(&["marketplace", "add", &url]).success();
    let index = entries(user.home.join("cache/marketplaces")).remove(0);
    with_each_damage(&index, &["kit"], |_| {
        assert_contains!(user.run(&["plugin", "search"]).success().stdout, "kit@");
    });
    for file in files_under(user.home.join("cache")) {
        for damaged in ["", "j@[nk"] {
            replace(&file, damaged.as_bytes());
            assert_contains!(user.run(&["plugin", "search"]).success().stdout, "kit");
            user.run(&["plugin", "install", "kit", "-y"]).success();
            user.run(&["plugin", "remove", "kit"]).success();
        }
    }
}

#[test]
fn a_damaged_snapshot_restores_the_right_bytes_or_says_that_it_cannot() {
    let project = Project::new();
    let text = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        String::from_iter((0..4000).map(|_| random.alphanumeric()))
    };
    let (old, new) = (text(1), text(2));
    project.write("file", &old);
    let edit = json!({ "path": "file", "old_text": old, "new_text": new });
    project.call(&["-y", "-s", "work"], "edit", edit);
    let session = project.home.join("sessions/work.jsonl");
    let stored = files_under(project.home.join("checkpoints"));
    let whole = stored.iter().chain([&session]);
    let whole = Vec::from_iter(whole.map(|path| (path, fs::read(path).unwrap())));
    for file in stored.iter().filter(|it| it.metadata().unwrap().len() > 0) {
        with_each_damage(file, &[], |damaged| {
            fs::remove_dir_all(project.home.join("checkpoints")).unwrap();
            for (path, bytes) in &whole {
                project.write(path, if *path == file { damaged } else { bytes });
            }
            project.write("file", &new);
            let run = project.run(&["sessions", "rewind", "work", "1"]);
            if file.ends_with("HEAD") || file.ends_with("ledger") {
                assert_eq!(run.code, Some(0), "{file:?}: {run:#?}");
            }
            let expected = match run.code {
                Some(0) => &old,
                Some(1) => &new,
                _ => panic!("{file:?}: {run:#?}"),
            };
            assert!(project.read("file") == *expected, "{file:?}: {run:#?}");
        });
    }
}
