//! Calls that are written as text, or in JSON that is not quite JSON.

use serde_json::json;

use super::{LARGE, SMALL, chat};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server, Terminal},
};

const CALL: &str = r#"{"name": "shell", "arguments": {"cmd": "touch m"}}"#;

/// Whether the reply made the file `m`, and the results that the model got.
fn outcome(flags: &[&str], reply: Reply) -> (bool, Vec<String>) {
    let (project, server) = (Project::new(), Server::new([reply, Reply::text("Done.")]));
    project.share_compiled_code();
    project.turn(&server, flags).success();
    (project.exists("m"), server.last_request().tool_results())
}

fn native(arguments: &str, finish_reason: &str) -> Reply {
    let call = json!({ "id": "c", "function": { "name": "bash", "arguments": arguments } });
    chat(json!({ "tool_calls": [call] }), finish_reason)
}

#[test]
fn a_call_written_as_text_runs_in_the_small_tier_only() {
    for text in [
        format!("I will.\n<tool_call>\n{CALL}\n</tool_call>"),
        format!("[TOOL_CALLS][{CALL}]"),
        format!("<think>A file.</think>\n```json\n{CALL}\n```"),
        "<function=bash><parameter=command>touch m</parameter></function>".to_owned(),
    ] {
        let ran = (true, vec!["[No output.]".to_owned()]);
        assert_eq!(outcome(SMALL, Reply::text(&text)), ran, "{text}");
        assert_eq!(outcome(LARGE, Reply::text(&text)), (false, vec![]));
    }
}

#[test]
fn the_history_has_the_call_in_the_place_of_its_text() {
    let text = format!("I will. <tool_call>{CALL}</tool_call> It printed 42.");
    let server = Server::new([Reply::text(text), Reply::text("Done.")]);
    Project::new().turn(&server, &SMALL[1..]).success();
    let request = server.last_request();
    assert_eq!(request.messages()[2]["content"], "I will.");
    assert_lacks!(request.text(), "It printed");
    assert_contains!(request.tool_results()[0], "nobody is here to approve");
}

#[test]
fn the_screen_has_the_call_in_the_place_of_its_text() {
    let text = format!("I will. <tool_call>{CALL}</tool_call>");
    let server = Server::new([Reply::text(text), Reply::text("Answered.")]);
    let project = Project::new();
    project.share_compiled_code();
    let terminal = Terminal::start(&project.command_for(&server, &[SMALL, &["Go."]].concat()));
    let screen = terminal.wait_for("Answered.");
    assert_contains!(screen, "I will.");
    assert_contains!(screen, "bash touch m");
    assert_lacks!(screen, "arguments");
}

#[test]
fn a_call_that_is_quoted_or_only_considered_does_not_run() {
    for text in [
        format!("A call looks like this:\n```json\n{CALL}\n```"),
        format!("Models write `<tool_call>{CALL}</tool_call>`."),
        format!("<think><tool_call>{CALL}</tool_call></think>No need."),
    ] {
        assert_eq!(outcome(SMALL, Reply::text(text)), (false, vec![]));
    }
}

#[test]
fn malformed_arguments_that_are_complete_are_repaired_in_the_small_tier_only() {
    let reply = native("{'command': 'true\ntouch m',}", "tool_calls");
    assert!(outcome(SMALL, reply.clone()).0);
    let (ran, results) = outcome(LARGE, reply);
    assert!(!ran);
    assert_contains!(results[0], "not a valid JSON object");
}

#[test]
fn a_call_that_was_cut_short_never_runs_and_the_model_is_told() {
    let text = |end: usize| format!("<tool_call>{}", &CALL[..CALL.len() - end]);
    for reply in [
        native(r#"{"command": "touch m"#, "tool_calls"),
        native(r#"{"command": "touch m""#, "stop"),
        native(r#"{"command": "touch m"}"#, "length"),
        native(r#"{"command": "touch m",}"#, "length"),
        Reply::text(text(1)),
        Reply::text(text(3)),
        Reply::text("<function=bash><parameter=command>touch m</parameter>"),
        chat(json!({ "content": text(0) }), "length"),
    ] {
        let (ran, results) = outcome(SMALL, reply.clone());
        assert!(!ran, "{reply:?}");
        assert_contains!(results[0], "cut short");
    }
}
