//! Writing a message.

use super::*;
use crate::{assert_contains, support::Reply};

/// Sends the draft, and returns it as the model got it.
fn submit(terminal: &mut Terminal, server: &Server) -> String {
    terminal.send("\r");
    settled(terminal, "Got it.");
    assert_eq!(server.requests().len(), 1);
    let request = server.last_request();
    let content = &request.messages().last().unwrap()["content"];
    content.as_str().unwrap().to_owned()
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
        ("wrong\x1b[1;2D\x03right", "right"),
        ("kept\x03\x1f", "kept"),
        ("wrong\x15right", "right"),
        ("xab\x01\x04", "ab"),
        ("/usr/bin/cc fails", "/usr/bin/cc fails"),
        (" /exit", " /exit"),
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
    assert_contains!(terminal.wait_for("No command /exti"), "│ › /exti");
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
    terminal.paste(&format!("first{}last", "\n".repeat(20)));
    terminal.wait_for("last");
    terminal.send(&"\x7f".repeat(23));
    terminal.send("second");
    assert_contains!(terminal.wait_for("second"), "│ › first");
    assert_eq!(submit(&mut terminal, &server), "first\nsecond");
}
