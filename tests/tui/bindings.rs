//! The setting `keys`.

use serde_json::json;

use super::*;
use crate::{assert_contains, assert_lacks, support::Reply};

#[test]
fn rebound_keys_act_and_hints_name_them() {
    let project = Project::new();
    let keys = json!({"send": "ctrl+s", "new_line": "enter", "interrupt": "f8", "/help": ["F1"]});
    project.settings(&json!({ "keys": keys }));
    let server = Server::new([Reply::text("Thinking").hang()]);
    let mut terminal = open(&project, &server, &[]);
    terminal.send("one\rtwo\x13");
    assert_lacks!(terminal.wait_for("F8 to interrupt"), "Setting");
    terminal.wait_for("Thin");
    assert_contains!(server.last_request().text(), r"one\ntwo");
    terminal.send("\x1b[19~");
    terminal.wait_for("Interrupted.");
    terminal.send("\x1bOP");
    terminal.wait_for("Ctrl+S      Send the draft");
}

#[test]
fn a_bad_binding_is_named_once_and_a_mended_one_applies_at_once() {
    let (project, server) = (Project::new(), Server::new([]));
    project.settings(&json!({"keys": {"palette": "ctl+k"}}));
    let mut terminal = open(&project, &server, &[]);
    terminal.wait_for("Setting `keys.palette`: \"ctl+k\" is not a key");
    terminal.send("/reload\r");
    assert_eq!(settled(&terminal, "Reloaded.").matches("ctl+k").count(), 1);

    project.settings(&json!({"keys": {"palette": "f2"}}));
    terminal.send("/reload\r");
    terminal.wait_until("it reloads", |text| text.matches("Reloaded.").count() == 2);
    terminal.send("\x1bOQ");
    terminal.wait_for("Commands and actions");
}

#[test]
fn shift_enter_adds_a_line_where_the_terminal_can_tell_it_from_enter() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Done.")]));
    let mut terminal = open(&project, &server, &[]);
    terminal.send("one\x1b[13;2utwo\r");
    settled(&terminal, "Done.");
    assert_contains!(server.last_request().text(), r"one\ntwo");
}
