//! `auto` mode under real bubblewrap, against files, sockets and servers that the tests make.

mod asking;
mod fences;
mod programs;
mod work;

use std::{os::unix::fs::symlink, path::PathBuf, process::Command};

use serde_json::Value;

use crate::support::{Project, Reply, Run, Server, calls::bash, sandboxed};

const AUTO: [&str; 2] = ["--mode", "auto"];
const HINT: &str = "[This ran in the sandbox.";

/// Runs the commands in one turn of `auto` mode, in an agent that `adjust` may change.
fn results(project: &Project, commands: &[&str], adjust: impl FnOnce(&mut Command)) -> Vec<String> {
    let calls = commands.iter().map(|command| bash(command));
    turn(project, calls.collect(), adjust).0
}

fn turn(
    project: &Project,
    calls: Vec<(&str, Value)>,
    adjust: impl FnOnce(&mut Command),
) -> (Vec<String>, Run) {
    let replies = calls.into_iter().map(|it| Reply::call(it.0, it.1));
    let server = Server::new(replies.chain([Reply::text("Done.")]));
    let mut agent = project.command_for(&server, &["-p", "Go."]);
    adjust(agent.args(AUTO));
    let run = Run::of(&mut agent).success();
    (server.last_request().tool_results(), run)
}

/// Each command's result must contain its text.
#[track_caller]
fn expect(project: &Project, flags: &[&str], cases: &[(&str, &str)]) -> Vec<String> {
    let commands = Vec::from_iter(cases.iter().map(|case| case.0));
    let results = results(project, &commands, |agent| _ = agent.args(flags));
    assert_eq!(results.len(), cases.len());
    let mut wrong = String::new();
    for ((command, expected), result) in cases.iter().zip(&results) {
        if !result.contains(expected) {
            wrong += &format!("{command}\n  wanted {expected:?}\n  got {result}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
    results
}

/// A `PATH` with a shell, and with `bwrap` only if a script for it is given.
fn path_without_sandbox(project: &Project, bwrap: Option<&str>) -> PathBuf {
    let folder = project.user.join("bin");
    std::fs::create_dir(&folder).unwrap();
    symlink("/bin/sh", folder.join("sh")).unwrap();
    if let Some(script) = bwrap {
        project.write_program(folder.join("bwrap"), script);
    }
    folder
}

/// A command that prints `reached` if it can connect to the Unix socket at `address`.
fn connect(address: &str) -> String {
    let connect = format!("IO::Socket::UNIX->new(Peer => \"{address}\") or die \"failed: $!\"");
    format!("perl -MIO::Socket::UNIX -e '{connect}; print \"reached\"'")
}
