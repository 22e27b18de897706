//! Writing a message.

mod elsewhere;
mod history;
mod mentions;
mod queue;
mod shell;

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use serde_json::json;

use super::*;
use crate::{assert_contains, assert_lacks, support::Reply};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\npixels";
const PNG_URL: &str = "data:image/png;base64,iVBORw0KGgpwaXhlbHM=";

/// Sends the draft, and returns it as the model got it.
fn submit(terminal: &mut Terminal, server: &Server) -> String {
    terminal.send("\r");
    settled(terminal, "Got it.");
    assert_eq!(server.requests().len(), 1);
    let request = server.last_request();
    let content = &request.messages().last().unwrap()["content"];
    content.as_str().unwrap().to_owned()
}

fn numbered_lines(count: usize) -> String {
    Vec::from_iter((1..=count).map(|number| format!("line {number}"))).join("\n")
}

/// A shell script in the user's `bin`.
fn script(project: &Project, name: &str, body: &str) {
    let path = project.user.join("bin").join(name);
    project.write_program(path, &format!("#!/bin/sh\n{body}\n"));
}

fn listener() -> Server {
    Server::new([Reply::text("Got it.")])
}

#[test]
fn a_paste_is_one_draft_whatever_its_line_ends() {
    let (project, server) = (Project::new(), listener());
    let mut terminal = open(&project, &server, &[]);
    terminal.paste("one\rtwo\r\n\tthree\n\x1b[31mfour\r");
    terminal.wait_for("four");
    assert_eq!(submit(&mut terminal, &server), "one\ntwo\n\tthree\nfour\n");
}

#[test]
fn keys_edit_the_draft() {
    let burst = "0123456789".repeat(150);
    let drafts = [
        ("a\x1b\rb\nc", "a\nb\nc"),
        ("wrong\x03right", "right"),
        ("a\x1b[13;2ub", "a\nb"),
        ("kept wrong\x1f!", "kept !"),
        ("two one\x17\x01\x19 \x05\x7f", "one two"),
        ("a👩‍💻\x7fb", "ab"),
        ("kept\x03\x1f", "kept"),
        ("wrong\x15right", "right"),
        ("xab\x01\x04", "ab"),
        ("/usr/bin/cc fails", "/usr/bin/cc fails"),
        (" /exit", " /exit"),
        (" !ls", " !ls"),
        (&burst, &burst),
    ];
    for (keys, message) in drafts {
        let (project, server) = (Project::new(), listener());
        let mut terminal = open(&project, &server, &[]);
        terminal.send(keys);
        assert_eq!(submit(&mut terminal, &server), message, "{keys:?}");
    }
}

#[test]
fn an_unknown_command_stays_in_the_prompt() {
    let (project, server) = (Project::new(), listener());
    let mut terminal = open(&project, &server, &[]);
    terminal.send("/exti\r");
    terminal.wait_for_all(&["No command /exti", "│ › /exti"]);
}

#[test]
fn wide_text_wraps_by_cells_and_the_cursor_sits_at_the_caret() {
    let (project, server) = (Project::new(), listener());
    let mut terminal = Terminal::sized(&project.command_for(&server, &[]), 40, 15);
    terminal.wait_for(EMPTY_PROMPT);
    terminal.send(&format!("{}🙂x", "語".repeat(18)));
    let screen = terminal.wait_for("語🙂x");
    assert_contains!(screen, format!("│ › {} │\n│   語🙂x", "語".repeat(17)));
    assert_eq!(terminal.screen().cursor_position(), (12, 9));
}

#[test]
fn a_tall_draft_scrolls_and_comes_back_as_it_shrinks() {
    let (project, server) = (Project::new(), listener());
    let mut terminal = open(&project, &server, &[]);
    terminal.send(&format!("first{}last", "\n".repeat(20)));
    terminal.wait_for_all(&["last", "│ ↑ "]);
    terminal.send(&"\x7f".repeat(23));
    terminal.send("second");
    terminal.wait_for_all(&["second", "│ › first"]);
    assert_eq!(submit(&mut terminal, &server), "first\nsecond");
}

#[test]
fn a_long_paste_is_one_tag_that_is_sent_in_full() {
    let (project, server) = (Project::new(), listener());
    let mut terminal = open(&project, &server, &[]);
    let (lines, word) = (numbered_lines(42), "x".repeat(1_001));
    terminal.send("Compare ");
    terminal.paste(&lines.replace('\n', "\r"));
    terminal.paste(&word);
    terminal.wait_for("› Compare [Paste #1 · 42 lines][Paste #2 · 1001 characters]");
    terminal.send("\x7f, please");
    assert_eq!(
        submit(&mut terminal, &server),
        format!("Compare {lines}, please")
    );
}

#[test]
fn pasting_again_opens_the_tag() {
    let (project, server) = (Project::new(), listener());
    let mut terminal = open(&project, &server, &[]);
    terminal.paste(&numbered_lines(42));
    terminal.paste(&numbered_lines(42));
    terminal.wait_for("│   line 42");
    assert_eq!(submit(&mut terminal, &server), numbered_lines(42));
}

#[test]
fn a_long_paste_is_no_command_and_mentions_nothing() {
    let (project, server) = (Project::new(), listener());
    project.write("private.txt", "not for the model");
    let mut terminal = open(&project, &server, &[]);
    let pasted = format!("!touch ran @private.txt\n{}", numbered_lines(20));
    terminal.paste(&pasted);
    assert_eq!(submit(&mut terminal, &server), pasted);
    assert_lacks!(server.last_request().text(), "not for the model");
}

#[test]
fn a_bare_slash_offers_help_first() {
    let (project, server) = (Project::new(), listener());
    let mut terminal = open(&project, &server, &[]);
    terminal.send("/");
    terminal.wait_for("Tab accepts\n  › /help");
}
