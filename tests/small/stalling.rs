//! Models that repeat themselves, or say nothing.

use serde_json::json;

use super::chat;
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server},
};

const NUDGE: &str = "You repeated a call";

/// Makes the calls in a circle for as long as it is offered tools.
fn circling(commands: &'static [&str]) -> Server {
    let mut commands = commands.iter().cycle();
    Server::scripted(move |request| match request.tool_names()[..] {
        [] => Reply::text("I am stuck."),
        _ => Reply::bash(commands.next().unwrap()),
    })
}

#[test]
fn a_repeated_call_gets_one_nudge_and_then_a_forced_answer() {
    // The long output names another file each time.
    for commands in [&["echo a"], &["false"], &["seq 100000"]] {
        let server = circling(commands);
        let run = Project::new().turn(&server, &["-y"]).success();
        assert_eq!(run.stdout, "I am stuck.\n");
        assert_contains!(run.stderr, "kept repeating a call");
        let requests = server.requests();
        let nudges = requests.iter().map(|it| it.text().matches(NUDGE).count());
        assert_eq!(Vec::from_iter(nudges), [0, 0, 1, 1]);
    }
}

#[test]
fn calls_that_alternate_are_stopped_too() {
    let server = circling(&["echo a", "echo b"]);
    Project::new().turn(&server, &["-y"]).success();
    assert_eq!(server.last_request().tool_results().len(), 6);
}

#[test]
fn polling_with_a_pause_is_no_repeat_until_it_has_gone_on_for_long() {
    for commands in [&["sleep 0; echo no"][..], &["sleep 0", "echo no"]] {
        let server = circling(commands);
        let run = Project::new().turn(&server, &["-y"]).success();
        assert_eq!(run.stdout, "I am stuck.\n");
        assert_lacks!(server.requests()[30].text(), NUDGE);
    }
}

#[test]
fn a_call_in_the_forced_answer_does_not_run() {
    let mut replies = vec![Reply::bash("echo a"); 3];
    replies.extend([Reply::bash("touch m"), Reply::text("Done.")]);
    let (project, server) = (Project::new(), Server::new(replies));
    assert_eq!(project.turn(&server, &["-y"]).success().stdout, "Done.\n");
    assert!(!project.exists("m"));
}

#[test]
fn a_call_is_no_repeat_after_a_change_or_with_a_new_result() {
    let count = "echo >> n; wc -l < n";
    let twice = Reply::bash("ls").and_call("bash", json!({ "command": "ls" }));
    let commands = [
        "false", "touch a", "false", "touch b", "false", count, count, count,
    ];
    let replies = commands.map(Reply::bash).into_iter();
    let server = Server::new(replies.chain([twice, Reply::text("Done.")]));
    Project::new().turn(&server, &["-y"]).success();
    assert_lacks!(server.last_request().text(), NUDGE);
}

#[test]
fn an_empty_reply_or_one_with_only_reasoning_is_asked_for_again() {
    let thought = |finish| chat(json!({ "reasoning_content": "Hmm." }), finish);
    let server = Server::new([
        Reply::text(" \n"),
        thought("stop"),
        Reply::bash("true"),
        thought("length"),
        Reply::text("Done."),
    ]);
    let run = Project::new().turn(&server, &["-y"]).success();
    assert_eq!(run.stdout, "Done.\n");
    assert_contains!(server.requests()[1].text(), "Your reply was empty.");
}

#[test]
fn a_model_that_stays_silent_fails_the_turn_and_the_session_goes_on() {
    let (project, server) = (Project::new(), Server::scripted(|_| Reply::text("")));
    let run = project.turn(&server, &[]);
    run.failure(1, "empty 3 times in a row");
    assert_eq!(server.requests().len(), 3);
    let server = Server::new([Reply::text("Back.")]);
    project.turn(&server, &["-c"]).success();
}

#[test]
fn asking_again_counts_towards_max_turns() {
    let server = Server::scripted(|_| Reply::text(""));
    let run = Project::new().turn(&server, &["--max-turns", "1"]);
    run.failure(1, "--max-turns");
    assert_eq!(server.requests().len(), 2);
}
