//! `bash` with `background`, and the `job` tool.

use std::fs;

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server, calls::bash, eventually, is_running},
};

fn start(command: &str) -> (&'static str, Value) {
    ("bash", json!({ "command": command, "background": true }))
}

fn job(action: &str, id: u32) -> (&'static str, Value) {
    ("job", json!({ "action": action, "id": id }))
}

fn until(test: &str) -> String {
    format!("until {test}; do sleep 0.01; done")
}

#[test]
fn a_job_is_listed_read_waited_for_and_stopped() {
    let project = Project::new();
    let waiting = until("[ -e go ]");
    let calls = [
        start(&format!("echo one; touch a; {waiting}; echo two; exit 3")),
        start("sleep 600 & echo $! > pid; wait"),
        bash(&until("[ -e a -a -s pid ]")),
        job("read", 1),
        ("job", json!({ "action": "wait", "id": 2, "timeout": 0.01 })),
        bash("touch go"),
        job("wait", 1),
        job("stop", 2),
        bash(&until("! ps -o stat= -p $(cat pid) | grep -qv Z")),
        ("job", json!({ "action": "list" })),
        job("read", 7),
        ("job", json!({ "action": "stop" })),
    ];
    let results = project.calls(&["-y"], &calls);
    for (index, expected) in [
        (0, "Started job 1."),
        (3, "one\n[Job 1: running for"),
        (4, "No new output."),
        (6, "two\n[Job 1: failed after"),
        (6, "Exit status 3."),
        (7, "It was stopped."),
        (8, "[No output.]"),
        (9, "2  stopped after"),
        (10, "There is no job 7. The last one is 2."),
        (11, "Give the `id`"),
    ] {
        assert_contains!(results[index], expected);
    }
    assert_lacks!(results[6], "one");
}

#[test]
fn the_model_is_told_once_of_a_job_that_ended_unwatched() {
    let project = Project::new();
    let calls = [start("exit 4"), start("sleep 600"), job("stop", 2)];
    let mut calls = calls.into_iter();
    let (mut rounds, mut told) = (0, 0);
    let server = Server::scripted(move |request| {
        rounds += 1;
        told += usize::from(request.body.to_string().contains("has ended"));
        let (tool, input) = calls.next().unwrap_or(bash(&format!("echo {rounds}")));
        match told {
            0..5 => Reply::call(tool, input),
            _ => Reply::text("Done."),
        }
    });
    let run = project.turn(&server, &["-y"]).success();
    let sent = server.last_request().body.to_string();
    assert_eq!(sent.matches("has ended").count(), 1);
    assert_contains!(sent, "Job 1 (exit 4) has ended");
    assert_contains!(sent, "Exit status 4.");
    assert_contains!(run.stderr, "Job 1 is over, failed after");
}

#[test]
fn a_job_needs_approval_keeps_its_timeout_and_ends_with_the_agent() {
    let project = Project::new();
    assert_contains!(project.calls(&[], &[start("touch f")])[0], "Refused");
    let limited = json!({ "command": "sleep 600", "run_in_background": true, "timeout": 0.05 });
    let calls = [
        ("bash", limited),
        ("job", json!({ "action": "wait" })),
        start("echo $$ > pid; exec sleep 600"),
        bash(&until("[ -s pid ]")),
    ];
    assert_contains!(project.calls(&["-y"], &calls)[1], "Timed out after 0.05 s");
    let pid = fs::read_to_string(project.root.join("pid")).unwrap();
    eventually("the job ends", || !is_running(&pid));
}

#[test]
fn python_in_a_job_is_told_to_print_at_once() {
    let calls = [start("printenv PYTHONUNBUFFERED"), job("wait", 1)];
    let results = Project::new().calls(&["-y"], &calls);
    assert_contains!(results[1], "1\n[Job 1: done");
}
