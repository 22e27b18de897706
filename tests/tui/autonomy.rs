//! Background jobs, and leaving the sandbox.

use serde_json::json;

use super::*;
use crate::{assert_contains, support::Reply};

#[test]
fn jobs_are_listed_and_the_model_learns_of_one_that_the_user_stops() {
    let start = json!({ "command": "sleep 600", "background": true });
    let replies = [
        Reply::call("bash", start),
        Reply::text("Begun."),
        Reply::text("Noted."),
    ];
    let (project, server) = (Project::new(), Server::new(replies));
    let mut terminal = open(&project, &server, &["-y", "Go."]);
    settled(&terminal, "Begun.");
    for (typed, shown) in [
        ("/jobs \r", "1  running for"),
        ("/jobs stop 9\r", "There is no job 9"),
        ("/jobs stop 1\r", "Stopped job 1: sleep 600"),
        ("And now?\r", "Noted."),
    ] {
        terminal.send(typed);
        terminal.wait_for(shown);
    }
    assert_contains!(server.last_request().body, "Job 1 (sleep 600) has ended");
}

#[test]
fn a_command_runs_outside_the_sandbox_once_the_user_agrees() {
    let leave = json!({ "command": "touch ../made", "outside": true });
    let server = Server::new([Reply::call("bash", leave), Reply::text("Done.")]);
    let project = Project::new();
    let mut terminal = open(&project, &server, &["--mode", "auto", "-y", "Go."]);
    assert_contains!(dialog(&asked(&terminal)), "sandbox");
    assert!(!project.exists("../made"));
    terminal.send("y");
    settled(&terminal, "Done.");
    assert!(project.exists("../made"));
}
