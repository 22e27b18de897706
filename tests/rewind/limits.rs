//! Budgets, and what is said when there is no snapshot.

use std::{
    fs::{self, File},
    time::SystemTime,
};

use serde_json::json;

use super::{exported, rewind, snapshots, store, turn};
use crate::{assert_contains, assert_lacks, support::Project};

const NONE_TAKEN: &str = "No snapshot was taken";

fn with_size(project: &Project, name: &str, bytes: u64) {
    let file = File::create(project.root.join(name)).unwrap();
    file.set_len(bytes).unwrap();
}

#[test]
fn a_workspace_over_the_budget_works_on_and_says_that_it_has_no_snapshot() {
    let project = Project::new();
    project.settings(&json!({ "rewind": { "maxMegabytes": 1 } }));
    with_size(&project, "big", 1_000_001);
    let warning = turn(&project, "Alpha", "rm big").0.stderr;
    assert_contains!(warning, NONE_TAKEN);
    assert_contains!(warning, "the workspace holds more than 1 MB");
    turn(&project, "Beta", "touch f");

    // The second turn's snapshot must not pass for the first's.
    rewind(&project, &["1"]).failure(1, "no snapshot was taken then");
    assert!(project.exists("f"));
    rewind(&project, &["1", "--only", "conversation"]).success();
    assert_lacks!(exported(&project), "Alpha");
}

#[test]
fn a_home_folder_is_never_copied() {
    let mut project = Project::new();
    project.root = project.user.clone();
    assert_contains!(
        turn(&project, "Go.", "touch f").0.stderr,
        "a whole home folder"
    );
    assert!(project.exists("f") && !project.home.join("checkpoints").exists());
}

#[test]
fn snapshots_can_be_turned_off() {
    let project = Project::new();
    project.settings(&json!({ "rewind": { "snapshots": false } }));
    assert_lacks!(turn(&project, "Go.", "touch f").0.stderr, NONE_TAKEN);
    assert!(!project.home.join("checkpoints").exists());
    rewind(&project, &["1"]).failure(1, "no snapshot was taken then");
}

#[test]
fn a_large_file_and_a_pipe_are_left_as_they_are() {
    let project = Project::new();
    with_size(&project, "big", 20_000_001);
    turn(&project, "Alpha", "mkfifo pipe .gitignore");
    turn(&project, "Beta", "echo small > big");
    assert_contains!(
        rewind(&project, &["1"]).success().stdout,
        ".gitignore, big, pipe"
    );
    assert_eq!(project.read("big"), "small\n");
}

#[test]
fn the_oldest_snapshots_go_when_the_budget_is_full() {
    let project = Project::new();
    project.settings(&json!({ "rewind": { "maxMegabytes": 1 } }));
    let (mut last, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
    for _ in 0..5 {
        last = Vec::from_iter((0..400_000).map(|_| random.u8(..)));
        project.write("noise", &last);
        turn(&project, "Go.", "rm noise");
    }
    let packs = fs::read_dir(store(&project).join("objects/pack")).unwrap();
    let bytes = packs.map(|pack| pack.unwrap().metadata().unwrap().len());
    assert!(bytes.sum::<u64>() <= 1_000_000);

    rewind(&project, &["1"]).failure(1, "their snapshot is no longer kept");
    rewind(&project, &["5"]).success();
    assert!(fs::read(project.root.join("noise")).unwrap() == last);
}

#[test]
fn snapshots_and_workspaces_expire() {
    let project = Project::new();
    turn(&project, "Go.", "touch a");
    let refs = store(&project).join("refs/snapshots");
    let first = fs::read_dir(&refs).unwrap().next().unwrap().unwrap();
    fs::rename(first.path(), refs.join("1000000000000000000")).unwrap();
    let idle = project.home.join("checkpoints/v1/idle");
    fs::create_dir(&idle).unwrap();
    let folder = File::open(&idle).unwrap();
    folder.set_modified(SystemTime::UNIX_EPOCH).unwrap();

    turn(&project, "Go.", "touch b");
    assert!(!idle.exists());
    assert_eq!(snapshots(&project), 1);
}

#[test]
fn a_damaged_store_costs_only_the_snapshots_in_it() {
    let project = Project::new();
    project.write("f", "old");
    turn(&project, "Go.", "touch a");
    for pack in fs::read_dir(store(&project).join("objects/pack")).unwrap() {
        fs::remove_file(pack.unwrap().path()).unwrap();
    }
    assert_lacks!(turn(&project, "Go.", "rm f").0.stderr, NONE_TAKEN);
    rewind(&project, &["1"]).failure(1, "no longer kept");
    rewind(&project, &["2"]).success();
    assert_eq!(project.read("f"), "old");
}
