//! `!command`.

use super::*;
use crate::support::is_running;

#[test]
fn a_command_runs_unasked_and_the_model_sees_it_with_the_next_message() {
    let (project, server) = (Project::new(), listener());
    let mut terminal = open(&project, &server, &["--mode", "plan"]);
    terminal.send("!touch made; echo sum $((20+22)); exit 3");
    terminal.wait_for("Enter runs it in the shell");
    terminal.send("\r");
    settled(&terminal, "sum 42");
    assert!(project.exists("made") && server.requests().is_empty());
    terminal.send("Why?\r");
    settled(&terminal, "Got it.");
    let request = server.last_request().text();
    let places = ["the user ran: touch made", "sum 42", "Why?"];
    assert!(
        places.map(|text| request.find(text).unwrap()).is_sorted(),
        "{request}"
    );
}

#[test]
fn a_deny_rule_still_holds() {
    let (project, server) = (Project::new(), listener());
    project.settings(&json!({"permissions": {"deny": ["bash(touch *)"]}}));
    let mut terminal = open(&project, &server, &[]);
    terminal.send("!touch made\r");
    settled(&terminal, "Refused");
    assert!(!project.exists("made"));
}

#[test]
fn an_interrupt_ends_the_command_and_not_the_program() {
    for key in [ESC, CTRL_C] {
        let (project, server) = (Project::new(), listener());
        let mut terminal = open(&project, &server, &[]);
        terminal.send("!echo $$ > pid; echo sum $((20+22)); exec sleep 600\r");
        terminal.wait_for("sum 42");
        terminal.send(key);
        eventually("it ends", || !is_running(&project.read("pid")));
        terminal.send("!\r");
        terminal.wait_for("Type a shell command after the !");
    }
}

#[test]
fn a_first_message_is_never_a_shell_line() {
    let (project, server) = (Project::new(), listener());
    settled(&open(&project, &server, &["!touch made"]), "Got it.");
    assert!(!project.exists("made"));
}
