//! A snapshot after one change against `git status`, in one run: `cargo bench --bench snapshots`.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

use std::{
    fs,
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use agent_system::{Home, checkpoints::Checkpoints};
use tempfile::TempDir;

const FILES: usize = if cfg!(debug_assertions) {
    5_000
} else {
    50_000
};
const FILES_A_FOLDER: usize = 20;
const RUNS: usize = 31;
const BUDGET_MEGABYTES: u64 = 1_000;

fn main() {
    let scratch = TempDir::new().unwrap();
    let root = scratch.path().canonicalize().unwrap().join("work");
    let home = Home::at(&scratch.path().join("home")).unwrap();
    write_repository(&root);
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

    let mut times = [Vec::new(), Vec::new()];
    for run in 0..RUNS {
        fs::write(root.join(name(0)), format!("change {run}\n")).unwrap();
        let (time, id) = timed(snapshot);
        assert_ne!(id, last);
        last = id;
        times[0].push(time);
        let (time, status) = timed(|| git(&root, &["status", "--porcelain"]));
        assert_eq!(status.lines().count(), 1);
        times[1].push(time);
    }
    let [snapshot, status] = times.map(|mut times| *times.select_nth_unstable(RUNS / 2).1);
    let ratio = snapshot.as_secs_f64() / status.as_secs_f64();
    println!("{FILES} files: the first snapshot takes {first:.1?}");
    println!(
        "after one change: snapshot {snapshot:.1?}, git status {status:.1?}, ratio {ratio:.2} \
         (goal: at most 2)"
    );
}

fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let outcome = work();
    (start.elapsed(), outcome)
}

fn name(file: usize) -> String {
    let folder = file / FILES_A_FOLDER;
    format!("crate-{}/module-{folder}/file-{file}.rs", folder / 50)
}

fn write_repository(root: &Path) {
    for file in 0..FILES {
        let path = root.join(name(file));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("pub fn number_{file}() {{}}\n").repeat(40)).unwrap();
    }
    fs::write(root.join(".gitignore"), "/target\n*.log\nnode_modules/\n").unwrap();
    git(root, &["init", "-q"]);
    git(root, &["config", "user.name", "Bench"]);
    git(root, &["config", "user.email", "bench@example.com"]);
    git(root, &["add", "."]);
    git(root, &["-c", "gc.auto=0", "commit", "-qm", "Add files"]);
}

fn git(folder: &Path, args: &[&str]) -> String {
    let output = Command::new("git").current_dir(folder).args(args).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
