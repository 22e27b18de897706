//! Runs a program that may never end, since a model wrote it or drives it.

use std::{
    io::{Read, Seek},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process_group};

const POLL: Duration = Duration::from_millis(10);
const MAX_OUTPUT_BYTES: u64 = 64_000_000;

pub(super) struct Ended {
    /// None if a signal or the time limit ended it.
    pub(super) code: Option<i32>,
    pub(super) stdout: String,
    pub(super) stderr: String,
}

pub(super) fn run(command: &mut Command, limit: Duration) -> Result<Ended> {
    // Unlike a pipe, a file is not held open by what the program leaves running.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null());
    command.stdout(stdout.try_clone()?);
    command.stderr(stderr.try_clone()?);
    let program = command.get_program().display().to_string();
    let mut child = command.spawn().context(format!("cannot run {program}"))?;
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > limit {
            // The group exists only if the caller asked for one.
            _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            child.kill()?;
        }
        thread::sleep(POLL);
    }
    Ok(Ended {
        code: child.wait()?.code(),
        stdout: text(stdout)?,
        stderr: text(stderr)?,
    })
}

fn text(mut file: std::fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
