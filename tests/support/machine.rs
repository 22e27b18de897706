//! Programs that this machine may lack.

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
    process::Command,
};

use super::Project;

/// Says that the test is skipped if something is missing, or fails if no test may be.
pub(crate) fn require<T>(found: Option<T>, what: &str) -> Option<T> {
    if found.is_none() {
        let note = format!("this machine lacks what {what} needs; .ci/run installs it");
        assert!(env::var_os("AGENT_TEST_NO_SKIP").is_none(), "{note}");
        // The test harness would swallow `eprintln!`.
        _ = writeln!(io::stderr(), "skipped: {note}");
    }
    found
}

pub(crate) fn find(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut places = env::split_paths(&path).map(|folder| folder.join(program));
    places.find(|place| place.is_file())
}

/// None, after saying that the test is skipped, where bubblewrap does not work.
pub(crate) fn sandboxed() -> Option<Project> {
    let trial = "--unshare-all --ro-bind / / --proc /proc true".split(' ');
    let ran = Command::new("bwrap").args(trial).output();
    let works = ran.is_ok_and(|ran| ran.status.success());
    require(works.then(Project::new), "the sandbox")
}
