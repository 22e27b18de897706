//! However a command or the agent ends, nothing is left running.

use std::{
    fs::{self, File},
    process::{Child, Stdio},
};

use rustix::process::Signal;
use serde_json::json;

use crate::{
    assert_contains,
    support::{Project, Reply, Server, eventually, find, is_running, require, signal},
};

/// It leaves its id in the file `pid`.
const SLEEPER: &str = "sh -c 'trap \"\" TERM INT HUP; echo $$ > pid; exec sleep 300'";

/// Ways to put the sleeper below the shell. `timeout` moves it to a process group of its own, and
/// `setsid` to a session.
fn commands(project: &Project) -> Vec<String> {
    let mut commands = vec![
        format!("{SLEEPER} | cat"),
        format!("({SLEEPER} &); sleep 300"),
    ];
    let programs = find("timeout").and(find("setsid"));
    if cfg!(target_os = "linux") && require(programs, "leaving a process group").is_some() {
        // An orphan, in the session of a grandchild.
        project.write("orphan", format!("({SLEEPER} &); sleep 300"));
        commands.extend([
            format!("timeout 300 {SLEEPER}; true"),
            format!("setsid {SLEEPER}; true"),
            "setsid sh -c 'setsid sh orphan; true'; true".to_owned(),
        ]);
    }
    commands
}

fn start(project: &Project, command: &str) -> (Server, Child) {
    let call = Reply::bash(command);
    let server = Server::new([call, Reply::text("Done.")]);
    let flags = ["-p", "Go.", "-y", "--output-format", "stream-json"];
    let events = File::create(project.root.join("events")).unwrap();
    let mut agent = project.command_for(&server, &flags);
    (
        server,
        agent.stdout(events).stderr(Stdio::null()).spawn().unwrap(),
    )
}

fn sleeper_id(project: &Project) -> String {
    let id = project.wait_for_line("pid");
    fs::remove_file(project.root.join("pid")).unwrap();
    id
}

#[test]
fn an_interrupt_or_a_kill_ends_the_command() {
    let project = Project::new();
    for command in commands(&project) {
        for (sent, code) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
            let (_server, mut agent) = start(&project, &command);
            let sleeper = sleeper_id(&project);
            assert!(is_running(&sleeper));
            signal(&agent, sent);
            assert_eq!(agent.wait().unwrap().code(), code);
            eventually(&format!("{command} ends"), || !is_running(&sleeper));
        }
    }
}

#[test]
fn a_timeout_ends_the_command_while_the_agent_goes_on() {
    let project = Project::new();
    let wait = "while ps -o stat= -p $(cat pid) | grep -qv Z; do sleep 0.05; done; echo gone";
    for command in commands(&project) {
        let calls = [
            (
                "bash",
                json!({ "command": format!("echo begun; {command}"), "timeout": 2 }),
            ),
            ("bash", json!({ "command": wait })),
        ];
        let results = project.calls(&["-y"], &calls);
        assert_contains!(results[0], "begun\n[Timed out after 2 s");
        assert_eq!(results[1], "gone");
        assert!(!is_running(&sleeper_id(&project)));
    }
}

#[test]
fn a_background_process_outlives_its_call_but_not_the_agent() {
    let project = Project::new();
    let check = "until [ -s pid ]; do sleep 0.05; done; kill -0 $(cat pid) && echo alive";
    let detached = commands(&project).into_iter();
    let detached = detached.map(|command| format!("{{ {command}; }} >/dev/null 2>&1"));
    let own_group = format!("set -m; {SLEEPER} >/dev/null 2>&1");
    let own_group = cfg!(target_os = "linux").then_some(own_group);
    for command in detached.chain([SLEEPER.to_owned()]).chain(own_group) {
        let calls = [format!("{command} & echo ok"), check.to_owned()];
        let calls = calls.map(|command| ("bash", json!({ "command": command })));
        assert_eq!(project.calls(&["-y"], &calls), ["ok", "alive"]);
        let sleeper = sleeper_id(&project);
        eventually(&format!("{command} ends"), || !is_running(&sleeper));
    }
}

#[test]
fn the_latest_lines_are_shown_while_a_command_is_silent() {
    let project = Project::new();
    let (_server, mut agent) = start(&project, "seq 99; until [ -e go ]; do sleep 0.05; done");
    let latest = r#""text":"90\n91\n92\n93\n94\n95\n96\n97\n98\n99""#;
    eventually("progress is shown", || {
        project.read("events").contains(latest)
    });
    project.write("go", "");
    assert!(agent.wait().unwrap().success());
}
