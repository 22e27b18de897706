//! Rewinding where a person is there to be asked.

use serde_json::json;

use super::{SESSION, turn};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server, Terminal},
};

fn two_turns() -> Project {
    let project = Project::new();
    turn(&project, "Alpha", "echo one > f");
    turn(&project, "Beta", "echo two > f");
    project
}

fn open(project: &Project, server: &Server) -> Terminal {
    let terminal = Terminal::start(&project.command_for(server, &SESSION));
    terminal.wait_for("Answered: Beta");
    terminal
}

#[test]
fn rewind_shows_what_would_change_then_redraws_and_returns_the_prompt() {
    let (project, server) = (two_turns(), Server::new([Reply::text("Went on.")]));
    let mut terminal = open(&project, &server);
    terminal.send("/rewind\r");
    terminal.wait_for("1. Alpha");
    terminal.send("\r");
    terminal.wait_for_all(&["› Both", "restore     f"]);
    assert_eq!(project.read("f"), "two\n");

    terminal.send("\r");
    assert_lacks!(terminal.wait_for("To undo this"), "Answered: Beta");
    assert_eq!(project.read("f"), "one\n");
    terminal.send(" again\r");
    terminal.wait_for("Went on.");
    assert_contains!(server.last_request().text(), "Beta again");
    assert_lacks!(server.last_request().text(), "Answered: Beta");
}

#[test]
fn what_a_hook_said_at_the_start_outlasts_a_rewind_and_is_said_once() {
    let project = two_turns();
    let run = json!({ "op": "reply", "value": { "context": "<at start>" } });
    project.trusted_probe(
        "opener",
        json!({ "capabilities": { "hooks": ["session_start"] } }),
        json!({ "tools": [], "hooks": [{ "name": "session_start", "run": run }] }),
    );
    project.share_compiled_code();
    let server = Server::new(["First try.", "Second try."].map(Reply::text));
    let mut terminal = open(&project, &server);
    terminal.send("Gamma\r");
    terminal.wait_for("First try.");
    terminal.wait_until("the turn ends", |screen| !screen.contains("to interrupt"));
    terminal.send("/undo\r");
    terminal.wait_for("› Yes");
    terminal.send("\r");
    terminal.wait_for("To undo this");
    terminal.send("\r");
    terminal.wait_for("Second try.");
    let sent = server.last_request().text();
    assert_lacks!(sent, "First try.");
    assert_eq!(sent.matches("<at start>").count(), 1, "{sent}");
}

#[test]
fn a_running_turn_is_not_rewound() {
    let project = two_turns();
    let call = Reply::bash("echo three > f");
    let server = Server::new([call, Reply::text("Thinking it over at length").hang()]);
    let mut terminal = open(&project, &server);
    terminal.send("Gamma\r");
    terminal.wait_for("Thinking");
    terminal.send("/undo\r");
    terminal.wait_for("A turn is running.");
    assert_eq!(project.read("f"), "three\n");
}

#[test]
fn at_a_terminal_the_command_line_asks_first() {
    let project = two_turns();
    for (answer, code, content) in [("n\r", 1, "two\n"), ("y\r", 0, "one\n")] {
        let command = project.command(&["sessions", "rewind", "work", "2"]);
        let mut terminal = Terminal::start(&command);
        terminal.wait_for_all(&["[y/N]", "restore     f"]);
        terminal.send(answer);
        assert_eq!((terminal.exit_code(), &*project.read("f")), (code, content));
    }
}
