//! `agent -p`: its input, its three outputs and its exit status.

use std::{
    io::{PipeWriter, Write},
    process::Stdio,
};

use serde_json::json;

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, eventually},
};

fn read_then_answer() -> Server {
    let looking = Reply::text("Looking.").and_call("read", json!({ "path": "a.txt" }));
    Server::new([looking, Reply::text("It says hi.")])
}

/// One that nobody reads. A child that another test is starting may hold its other end a moment.
fn closed_pipe() -> PipeWriter {
    let (reader, mut writer) = std::io::pipe().unwrap();
    drop(reader);
    eventually("the pipe is closed", || writer.write(b" ").is_err());
    writer
}

#[test]
fn text_prints_the_final_answer_alone() {
    let project = Project::new();
    project.write("a.txt", "hi\n");
    let run = project.turn(&read_then_answer(), &[]).success();
    assert_eq!(run.stdout, "It says hi.\n");
    assert_eq!(run.stderr, "• read a.txt\n");
}

#[test]
fn json_prints_one_result() {
    let project = Project::new();
    let server = Server::new([Reply::bash("ls"), Reply::text("No.")]);
    let run = project
        .turn(&server, &["-s", "one", "--output-format", "json"])
        .success();
    let expected = json!({
        "type": "result",
        "text": "No.",
        "session_id": "one",
        "is_error": false,
        "stop_reason": "end_turn",
        "refused": [{
            "tool": "bash",
            "input": { "command": "ls" },
            "reason": "it runs a command, and nobody is here to approve that",
            "rules": ["bash(ls)"],
        }],
        "usage": {
            "input_tokens": 20,
            "output_tokens": 10,
            "cache_read_tokens": 0,
            "cache_write_tokens": 0,
        },
    });
    assert_eq!(run.json(), expected);
}

#[test]
fn stream_json_prints_an_event_a_line_and_ends_with_the_result() {
    let project = Project::new();
    project.write("a.txt", "hi\n");
    let run = project
        .turn(&read_then_answer(), &["--output-format", "stream-json"])
        .success();
    let events = run.events().into_iter();
    let mut kinds: Vec<_> = events
        .map(|event| event["type"].as_str().unwrap().to_owned())
        .collect();
    kinds.dedup();
    let expected = "session status turn_started text_delta reply tool_started tool_finished \
        text_delta reply result";
    assert_eq!(kinds.join(" "), expected);
}

#[test]
fn a_run_that_cannot_start_still_gives_scripts_their_result() {
    let run = Project::new()
        .run(&["-p", "Go.", "--output-format", "json"])
        .failure(2, "model");
    assert_eq!(
        (&run.json()["is_error"], &run.json()["stop_reason"]),
        (&json!(true), &json!("error"))
    );
}

#[test]
fn piped_input_is_the_prompt_or_is_added_to_it() {
    for (args, piped, sent) in [
        (
            &["-p"][..],
            &b"\xef\xbb\xbfFrom a pipe.\r\n"[..],
            "From a pipe.",
        ),
        (&["-p", "Explain."], b"caf\xe9\n", "Explain.\n\ncaf\u{fffd}"),
        (&["-p", "Explain."], b"", "Explain."),
    ] {
        let (project, server) = (Project::new(), Server::new([Reply::text("Ok.")]));
        Run::with_stdin(&mut project.command_for(&server, args), piped).success();
        assert_eq!(
            server.last_request().messages().last().unwrap()["content"],
            sent
        );
    }
}

#[test]
fn a_silent_pipe_does_not_hang_the_run() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Ok.")]));
    let (silent, _held_open) = std::io::pipe().unwrap();
    let run = Run::of(project.command_for(&server, &["-p", "Go."]).stdin(silent)).success();
    assert_eq!(run.stdout, "Ok.\n");
    assert_contains!(run.stderr, "nothing came on standard input");
}

#[test]
fn a_closed_output_ends_the_run_quietly() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Ok.")]));
    let mut command = project.command_for(&server, &["-p", "Go."]);
    assert_eq!(
        Run::of(command.stdout(closed_pipe()).stderr(Stdio::piped()))
            .success()
            .stderr,
        ""
    );
}

#[test]
fn escape_codes_in_an_answer_never_reach_the_terminal() {
    let server = Server::new([Reply::text("\x1b]0;title\x07\x1b[2Jplain")]);
    assert_eq!(
        Project::new().turn(&server, &[]).success().stdout,
        "plain\n"
    );
}

#[test]
fn max_turns_ends_with_a_request_that_has_no_tools() {
    let server = Server::scripted(|request| match request.tool_names().is_empty() {
        true => {
            Reply::text("So far, so good.").and_call("write", json!({ "path": "x", "content": "" }))
        }
        false => Reply::call("glob", json!({ "pattern": "*" })),
    });
    let project = Project::new();
    let run = project
        .turn(&server, &["-y", "--max-turns", "2"])
        .failure(1, "--max-turns");
    assert_eq!(run.stdout, "So far, so good.\n");
    assert_eq!(server.requests().len(), 3);
    assert!(!project.exists("x"));
}

#[test]
fn tools_that_are_not_chosen_are_neither_offered_nor_run() {
    let project = Project::new();
    let server = Server::new([Reply::bash("touch m"), Reply::text("Ok.")]);
    project
        .turn(&server, &["-y", "--tools", "Read, grep"])
        .success();
    let request = server.last_request();
    assert_eq!(request.tool_names(), ["read", "grep"]);
    assert_eq!(
        request.tool_results(),
        ["There is no tool `bash`. Call one of these: read, grep."]
    );
}

#[test]
fn an_image_is_attached_by_its_content_and_obeys_deny_rules() {
    let (project, server) = (Project::new(), Server::new([Reply::text("A dot.")]));
    project.write("dot.jpg", b"\x89PNG\r\n\x1a\n");
    project.turn(&server, &["--image", "dot.jpg"]).success();
    assert_contains!(
        server.last_request().text(),
        "data:image/png;base64,iVBORw0KGgo="
    );
    project
        .turn(&server, &["--image", "dot.jpg", "--deny", "read(*.jpg)"])
        .failure(2, "read(*.jpg)");
}

#[test]
fn wrong_usage_exits_2_with_its_cause_and_leaves_no_session() {
    let (project, server) = (Project::new(), Server::new([]));
    project.write("notes.txt", "text");
    for (args, message) in [
        (&["-p"][..], "there is no prompt"),
        (&["-p", "  "], "there is no prompt"),
        (&["Hello"], "agent -p"),
        (&["-p", "x", "--mode", "fast"], "ask, edit, auto, plan"),
        (&["-p", "x", "--tools", "raed"], "Choose from read"),
        (&["-p", "x", "--allow", "bash(ls"], "must end in `)`"),
        (&["-p", "x", "--set", "model"], "KEY=VALUE"),
        (
            &["-p", "x", "--set", "permissions.deny=1"],
            "`permissions.deny`",
        ),
        (&["-p", "x", "--max-turns", "0"], "--max-turns"),
        (&["-p", "x", "-C", "nowhere"], "cannot work in nowhere"),
        (
            &["-p", "x", "--add-dir", "notes.txt"],
            "cannot add notes.txt",
        ),
        (&["-p", "x", "--image", "notes.txt"], "not a PNG"),
        (&["-p", "x", "-s", "../up"], "not a session id"),
        (&["-p", "x", "--plugin", "nowhere"], "has no plugin.json"),
        (&["-y", "trust"], "Put its own flags after it"),
    ] {
        let run = Run::of(&mut project.command_for(&server, args)).failure(2, message);
        assert_eq!(run.stdout, "");
        assert_lacks!(run.stderr, "panicked");
    }
    assert_eq!(
        project.run(&["sessions", "list", "--json"]).json(),
        json!([])
    );
}

#[test]
fn a_mistyped_subcommand_is_not_taken_for_a_prompt() {
    let project = Project::new();
    let (slip, singular) = (project.run(&["doctro"]), project.run(&["session", "list"]));
    slip.failure(2, "Did you mean `agent doctor`?");
    singular.failure(2, "Did you mean `agent sessions`?");
    project.run(&["--", "doctro"]).failure(2, "terminal");
}

#[test]
fn a_prompt_that_is_a_subcommands_name_is_still_a_prompt() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Ok.")]));
    project.write(
        ".agent/settings.json",
        r#"{ "prompt": { "append": "Hi" } }"#,
    );
    Run::of(&mut project.command_for(&server, &["-p", "trust", "-y"])).success();
    assert_eq!(
        server.last_request().messages().last().unwrap()["content"],
        "trust"
    );
    project
        .run(&["config", "get", "prompt.append"])
        .failure(1, "untrusted");
}

#[test]
fn a_turn_that_a_closed_output_cuts_short_is_a_failure() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Ok.").hang()]));
    let mut command =
        project.command_for(&server, &["-p", "Go.", "--output-format", "stream-json"]);
    Run::of(command.stdout(closed_pipe())).failure(1, "the turn was cancelled");
}

#[test]
fn a_failed_compaction_is_told_once() {
    let (project, server) = (Project::new(), Server::new([]));
    let run = Run::of(&mut project.command_for(&server, &["-p", "/compact"]));
    assert_eq!(run.code, Some(1));
    assert_eq!(run.stderr.matches("not compacted").count(), 1);
}
