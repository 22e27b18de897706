//! Slash commands, their menu and their keys.

use serde_json::{Value, json};

use super::{probe::*, *};
use crate::{assert_contains, assert_lacks, support::Reply};

fn commands() -> Value {
    let fruit = reply(json!(["apple", "apricot", "avocado"]));
    json!({"commands": [
        {"name": "say", "description": "Say it back.", "run": {"op": "echo"}, "complete": fruit},
        {"name": "hello", "details": {"key": "f5"}, "run": reply("Hello there.")},
        {"name": "hint", "details": {"key": "alt+g"}, "run": {"op": "draft", "text": "a hint"}},
        {"name": "do", "complete": {"op": "loop"}},
    ]})
}

#[test]
fn a_command_is_echoed_above_its_text_or_error_and_the_model_sees_neither() {
    let (mut terminal, _project, server) = open_probe(&commands());
    terminal.send("/SAY  one two \r");
    settled(&terminal, "› /say one two\n    │ one two\n");
    terminal.send("/do {\"op\": \"fail\", \"text\": \"no \\u001b[2Jluck\"}\r");
    let screen = settled(&terminal, "no luck");
    assert_contains!(screen, "    ✗ ");
    assert_contains!(screen, EMPTY_PROMPT);
    assert!(server.requests().is_empty());
}

#[test]
fn a_first_message_that_is_a_command_runs_as_one() {
    let (project, server) = (with_probe(&commands()), Server::new([]));
    settled(&open(&project, &server, &["/say first"]), "│ first");
    let unknown = open(&project, &server, &["/sya first"]);
    unknown.wait_for_all(&["No command /sya", "│ › /sya first"]);
    assert_eq!(
        Terminal::start(&project.command_for(&server, &["/exit"])).exit_code(),
        0
    );
    assert!(server.requests().is_empty());
}

#[test]
fn a_command_runs_during_a_turn_and_closing_its_menu_does_not_interrupt() {
    let project = with_probe(&commands());
    let server = Server::new([Reply::text("Thinking it over").hang()]);
    let mut terminal = open(&project, &server, &["Go."]);
    terminal.wait_for("Thinking");
    terminal.send("/sa");
    terminal.wait_for("Say it back");
    terminal.send(ESC);
    terminal.wait_until("the menu closes", |text| !text.contains("Say it back"));
    terminal.send("y meanwhile\r");
    terminal.wait_for_all(&["│ meanwhile", "Working"]);
}

#[test]
fn the_menu_lists_names_and_the_arrows_choose_one() {
    let (mut terminal, _project, _server) = open_probe(&commands());
    terminal.send("/");
    let screen = terminal.wait_for("/compact");
    assert_contains!(screen, "/context");
    terminal.send("h");
    let screen = terminal.wait_for("› /hello");
    insta::assert_snapshot!("menu", versionless(&screen));
    terminal.send(&format!("{DOWN}{DOWN}{UP}{UP}\r"));
    settled(&terminal, "│ Hello there.");
    terminal.send("/xit\r");
    terminal.wait_for_all(&["No command /xit", "  /exit"]);
}

#[test]
fn arguments_are_completed_only_when_the_user_picks_one() {
    for (keys, draft, said) in [
        ("", "a", "a"),
        ("\t", "apple", "apple"),
        ("\x1b[B\x1b[B", "a", "apricot"),
        ("\x1b[A\ts", "avocados", "avocados"),
    ] {
        let (mut terminal, _project, _server) = open_probe(&commands());
        terminal.send("/sa\ta");
        terminal.wait_for_all(&["apricot", "│ › /say a "]);
        terminal.send(keys);
        terminal.wait_for(&format!("│ › /say {draft} "));
        terminal.send("\r");
        settled(&terminal, &format!("    │ {said}\n"));
    }
}

#[test]
fn a_key_runs_its_command_and_no_draft_is_lost() {
    let (mut terminal, _project, _server) = open_probe(&commands());
    terminal.send("my words\x01\x1b[15~");
    settled_with(&terminal, &["│ Hello there.", "│ › my words"]);
    terminal.send("\x1bg");
    terminal.wait_for_all(&["│   a hint", "│ › my words"]);
}

#[test]
fn a_stuck_command_never_delays_typing_and_esc_ends_it() {
    let (mut terminal, _project, _server) = open_probe(&commands());
    for op in ["loop", "sleep"] {
        let stuck =
            json!({"op": "seq", "ops": [{"op": "notify", "text": op.to_uppercase()}, {"op": op}]});
        terminal.send(&format!("/do {stuck}\r"));
        terminal.wait_until("it has begun", |text| {
            text.matches(&op.to_uppercase()).count() == 2
        });
        terminal.send("typed");
        terminal.wait_for_all(&["│ › typed", "Running /do"]);
        terminal.send(ESC);
        settled(&terminal, "✗ Interrupted.");
        terminal.send(CTRL_C);
    }
    terminal.send("/say still here\r");
    settled(&terminal, "│ still here");
}

#[test]
fn esc_ends_a_stuck_tool() {
    for op in ["loop", "sleep"] {
        let stuck = json!({"op": "seq", "ops": [{"op": "progress", "text": "begun"}, {"op": op}]});
        let project = with_probe(&json!({}));
        let server = Server::new([Reply::call("probe", stuck)]);
        let mut terminal = open(&project, &server, &["Go."]);
        terminal.wait_for("│ begun");
        terminal.send(ESC);
        settled_with(&terminal, &["Interrupted.", "✗ probe"]);
    }
}

#[test]
fn a_plugin_can_start_a_turn_and_a_new_session() {
    let project = with_probe(&json!({
        "capabilities": {"session": "control"},
        "commands": [
            {"name": "nudge", "run": {"op": "send_prompt", "text": "Carry on."}},
            {"name": "afresh", "run": {"op": "start_anew"}},
        ],
    }));
    let server = Server::new([
        Reply::text("Carrying on").hang(),
        Reply::text("A clean slate."),
    ]);
    let mut terminal = open(&project, &server, &["/nudge"]);
    terminal.wait_for_all(&[
        "    Carry",
        "`probe` sent a prompt",
        "› Carry on.",
        "Working",
    ]);
    terminal.send(ESC);
    settled(&terminal, "Interrupted.");
    terminal.send("/afresh\r");
    terminal.wait_until("the transcript is new", |text| !text.contains("Carry"));
    terminal.send("Hello.\r");
    settled_with(&terminal, &["A clean slate.", "openai:test in "]);
    assert_lacks!(server.last_request().text(), "Carry on.");
}

#[test]
fn a_rewritten_call_shows_what_ran_and_who_changed_it() {
    let project = with_probe(&json!({
        "capabilities": {"hooks": ["tool_call:rewrite"]},
        "hooks": [{"name": "tool_call", "run": {
            "op": "if",
            "contains": "old.txt",
            "then": reply(json!({"input": {"path": "new.txt"}})),
        }}],
    }));
    project.write("new.txt", "fresh\n");
    let server = Server::new([
        Reply::call("read", json!({"path": "old.txt"})),
        Reply::text("Done."),
    ]);
    let screen = settled(&open(&project, &server, &["Go."]), "Done.");
    assert_contains!(
        screen,
        "✓ read new.txt · 2 lines\n    ↻ Changed by the plugin probe, from: old.txt\n"
    );
}

#[test]
fn a_compaction_shows_its_progress_and_result_and_esc_ends_it() {
    let project = Project::new();
    project.share_compiled_code();
    let server = Server::new([
        Reply::text("word ".repeat(4000) + "First."),
        Reply::text("Second."),
        Reply::text("Half a summ").hang(),
        Reply::text("A summary."),
    ]);
    let mut terminal = open(&project, &server, &["One."]);
    settled(&terminal, "First.");
    terminal.send("Two.\r");
    settled(&terminal, "Second.");
    terminal.send("/compact\r");
    terminal.wait_for("Compacting");
    eventually("the summary is asked for", || server.requests().len() == 3);
    terminal.send(ESC);
    settled(&terminal, "The conversation stays as it was.");
    terminal.send("/compact\r");
    settled_with(&terminal, &["· Compacted ", " → "]);
}
