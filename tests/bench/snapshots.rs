//! A snapshot after one change against `git status`, in one run: `cargo bench --bench snapshots`.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

mod measure;
mod programs;
mod tree;

use std::{fs, thread, time::Duration};

use agent_system::{Home, checkpoints::Checkpoints};
use tempfile::TempDir;

use self::{
    measure::{in_turns, timed, verdict},
    programs::{commit_all, git},
};

const FILES: usize = if cfg!(debug_assertions) {
    5_000
} else {
    50_000
};
const RUNS: usize = 31;
const BUDGET_MEGABYTES: u64 = 1_000;

fn main() {
    let scratch = TempDir::new().unwrap();
    let root = scratch.path().canonicalize().unwrap().join("work");
    let home = Home::at(&scratch.path().join("home")).unwrap();
    tree::write(&root, FILES);
    commit_all(&root);
    // Neither git nor a snapshot trusts the times of a file that was written just now.
    thread::sleep(Duration::from_secs(4));
    git(&root, &["status"]);
    // All that a turn waits for.
    let snapshot = || {
        let checkpoints = Checkpoints::open(&root, &home, BUDGET_MEGABYTES, <_>::default());
        let checkpoints = checkpoints.unwrap();
        let id = checkpoints.take().unwrap();
        checkpoints.prune().unwrap();
        id
    };
    let (first, mut last) = timed(snapshot);

    let [snapshot, status] = in_turns(RUNS, |run| {
        fs::write(root.join(tree::name(0)), format!("change {run}\n")).unwrap();
        let (taking, id) = timed(snapshot);
        assert_ne!(id, last);
        last = id;
        let (asking, status) = timed(|| git(&root, &["status", "--porcelain"]));
        assert_eq!(status.lines().count(), 1);
        [taking, asking]
    });
    let verdict = verdict(snapshot, status, 2.0);
    println!("{FILES} files: the first snapshot takes {first:.1?}");
    println!("after one change: snapshot {snapshot:.1?}, git status {status:.1?}, {verdict}");
}
