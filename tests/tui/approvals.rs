//! The approval dialog.

use serde_json::{Value, json};

use super::*;
use crate::{assert_contains, assert_lacks, support::Reply};

fn runs(command: &str) -> Server {
    let call = Reply::bash(command);
    Server::new([call, Reply::text("Done.")])
}

fn edits_notes() -> Server {
    let edit = json!({"path": "notes.txt", "old_text": "two", "new_text": "2"});
    Server::new([
        Reply::text("I will look first.").and_call("read", json!({"path": "notes.txt"})),
        Reply::call("edit", edit),
        Reply::text("Done."),
    ])
}

#[test]
fn an_edit_shows_its_diff_before_and_after_it_is_approved() {
    let (project, server) = (Project::new(), edits_notes());
    project.write("notes.txt", "one\ntwo\nthree\n");
    let mut terminal = open(&project, &server, &["Use a digit."]);
    insta::assert_snapshot!("edit_asked", versionless(&asked(&terminal)));
    assert_eq!(project.read("notes.txt"), "one\ntwo\nthree\n");

    terminal.send("y");
    insta::assert_snapshot!("edit_done", versionless(&settled(&terminal, "Done.")));
    assert_eq!(project.read("notes.txt"), "one\n2\nthree\n");
}

#[test]
fn each_answer_reaches_the_tool_and_the_model() {
    let answers = [
        ("y", None),
        ("\r", None),
        ("a", None),
        ("n", Some("the user said no.")),
        ("\x1b[C\x1b[C\r", Some("the user said no.")),
        ("\x1b[B\x1b[B\r", Some("the user said no.")),
        ("rnot today\r", Some("the user said no: not today.")),
        ("r\x7fy", None),
    ];
    for (keys, refusal) in answers {
        for server in [runs("echo 2 > notes.txt"), edits_notes()] {
            let project = Project::new();
            project.write("notes.txt", "two\n");
            let mut terminal = open(&project, &server, &["Go."]);
            asked(&terminal);
            terminal.send(keys);
            settled(&terminal, "Done.");
            let changed = project.read("notes.txt") == "2\n";
            assert_eq!(changed, refusal.is_none(), "{keys:?}");
            if let Some(refusal) = refusal {
                assert_contains!(server.last_request().tool_results().concat(), refusal);
            }
        }
    }
}

#[test]
fn always_saves_the_rule_that_it_shows_and_the_next_call_does_not_ask() {
    let touch = || Reply::bash("touch made");
    let server = Server::new([touch(), touch(), Reply::text("Done.")]);
    let project = Project::new();
    let mut terminal = open(&project, &server, &["Go."]);
    let screen = asked(&terminal);
    let (_, shown) = screen.split_once("Always saves ").unwrap();
    let rule = shown.split('│').next().unwrap().trim();
    terminal.send("a");
    settled(&terminal, "Done.");
    let saved: Value = serde_json::from_str(&project.read(".agent/settings.local.json")).unwrap();
    assert_eq!(saved["permissions"]["allow"], json!([rule]));
}

#[test]
fn rules_too_many_to_stand_by_the_choices_are_all_listed_above_them() {
    let command = "touch a && mkdir b && rmdir b && cp a c && mv c d";
    let (project, server) = (Project::new(), runs(command));
    let mut terminal = Terminal::sized(&project.command_for(&server, &["Go."]), 60, 15);
    assert_contains!(asked(&terminal), "Always saves what is listed");
    terminal.send("\x1b[F");
    terminal.wait_for("and bash(mv");
}

#[test]
fn a_command_is_shown_with_nothing_hidden() {
    let command = format!("touch made\r\x1b[2Kls\necho {}end", "long ".repeat(14));
    let (project, server) = (Project::new(), runs(&command));
    let terminal = Terminal::sized(&project.command_for(&server, &["Go."]), 60, 15);
    let screen = asked(&terminal);
    assert_contains!(screen, r"$ touch made\r\u{1b}[2Kls");
    insta::assert_snapshot!("command_asked", versionless(&screen));
}

#[test]
fn a_long_diff_scrolls_to_its_end() {
    let content: String = (1..=100).map(|n| format!("line {n}\n")).collect();
    let write = Reply::call("write", json!({"path": "new.txt", "content": content}));
    let (project, server) = (Project::new(), Server::new([write]));
    let mut terminal = Terminal::sized(&project.command_for(&server, &["Go."]), 60, 15);
    assert_contains!(asked(&terminal), "more below");
    terminal.send(&PAGE_DOWN.repeat(20));
    assert_lacks!(terminal.wait_for("100 + line 100"), "more below");
}

#[test]
fn esc_in_the_dialog_ends_the_turn_and_runs_nothing() {
    let (project, server) = (Project::new(), runs("touch made"));
    let mut terminal = open(&project, &server, &["Go."]);
    terminal.wait_for("Allow bash?");
    terminal.send(ESC);
    settled(&terminal, "Interrupted.");
    assert!(!project.exists("made"));
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn shift_tab_changes_what_asks() {
    let (project, server) = (Project::new(), edits_notes());
    project.write("notes.txt", "two\n");
    let mut terminal = open(&project, &server, &[]);
    for mode in ["edit", "auto", "plan", "ask", "edit"].map(|it| format!("{it} mode")) {
        terminal.send("\x1b[Z");
        terminal.wait_for(&mode);
    }
    terminal.send("Go.\r");
    settled(&terminal, "Done.");
    assert_eq!(project.read("notes.txt"), "2\n");
}

#[test]
fn started_in_a_subfolder_it_shows_and_edits_the_file_there() {
    let (project, server) = (Project::new(), edits_notes());
    project.write("notes.txt", "two\n");
    project.write("deep/notes.txt", "two\n");
    let mut command = project.command_for(&server, &["Go."]);
    let mut terminal = Terminal::start(command.current_dir(project.root.join("deep")));
    let screen = asked(&terminal);
    assert_contains!(screen, "~/work/deep");
    assert_contains!(screen, "deep/notes.txt");
    terminal.send("y");
    settled(&terminal, "Done.");
    assert_eq!(project.read("deep/notes.txt"), "2\n");
    assert_eq!(project.read("notes.txt"), "two\n");
}
