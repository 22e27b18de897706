//! Each input far past its limit, under a cap on memory and time.

mod calls;
mod files;
mod programs;

use std::{
    fs::{self, File},
    process::{Command, Stdio},
};

use crate::support::{Project, Reply, Run, Running, Server, eventually};

/// In KiB. It is of address space, of which each thread takes some, and macOS has no such cap.
const CAP: &str = "ulimit -v 4000000 2>/dev/null; exec \"$0\" \"$@\"";

fn capped(project: &Project, command: &Command, input: impl Into<Stdio>) -> Run {
    let outputs = ["stdout", "stderr"].map(|name| project.user.join(name));
    let [stdout, stderr] = outputs.each_ref().map(|path| File::create(path).unwrap());
    let variables = command.get_envs();
    let mut shell = project.program("sh");
    shell
        .args(["-c", CAP])
        .arg(command.get_program())
        .args(command.get_args());
    shell.envs(variables.filter_map(|(name, value)| Some((name, value?))));
    // With glibc, each further arena reserves 64 MiB, and their number follows that of the cores.
    shell.env("MALLOC_ARENA_MAX", "2");
    let mut running = Running(
        shell
            .stdin(input)
            .stdout(stdout)
            .stderr(stderr)
            .spawn()
            .unwrap(),
    );
    eventually("the agent ends", || running.0.try_wait().unwrap().is_some());
    let [stdout, stderr] = outputs.map(|path| fs::read_to_string(path).unwrap());
    let code = running.0.wait().unwrap().code();
    Run {
        code,
        stdout,
        stderr,
    }
}

/// One turn that starts with `reply`, and the results of its calls.
fn turn(project: &Project, flags: &[&str], reply: Reply) -> (Run, Vec<String>) {
    let server = Server::new([reply, Reply::text("Done.")]);
    let mut command = project.command_for(&server, &["-p", "Go."]);
    let run = capped(project, command.args(flags), Stdio::null());
    let results = server.requests().pop().map(|last| last.tool_results());
    (run, results.unwrap_or_default())
}
