//! The cards in the terminal interface.

use super::*;
use crate::{assert_contains, assert_lacks};

#[test]
fn each_subagent_has_a_live_card_and_esc_stops_them_all() {
    let project = Project::new();
    project.write("notes", "text");
    let read = |path: &str| Reply::call("read", json!({ "path": path }));
    let both = delegate("Quick.").and_call("subagent", json!({ "task": "Slow." }));
    let slow = vec![read("notes"), read("\x1b[2Jlost"), delegate("Deep.")];
    let server = model([
        (GO, vec![both]),
        ("Quick.", vec![read("notes"), Reply::text("It is short.")]),
        ("Slow.", slow),
        ("Deep.", vec![Reply::text("Never").hang()]),
    ]);
    let mut terminal = open(&project, &server, &[]);
    let screen = terminal.wait_until("one is done and two are at work", |screen| {
        let has_counted = screen.contains("60 in · 30 out");
        has_counted && screen.contains("It is short.") && screen.matches("working").count() == 2
    });
    assert_contains!(
        screen,
        "◆ general · done · 1 call · 30 tokens · openai:test\n"
    );
    assert_contains!(screen, "  ◆ general · working · 3 calls · 45 tokens");
    assert_contains!(screen, "    ✓ read notes\n");
    assert_contains!(screen, "    ✗ read \\u{1b}[2Jlost\n");
    assert_contains!(screen, "    ● subagent Deep.\n");
    assert_lacks!(screen, "Never");

    terminal.send("\x1b");
    terminal.wait_until("both have stopped", |screen| {
        screen.matches("general · stopped").count() == 2
    });
}

#[test]
fn a_card_in_the_background_goes_on_after_the_turn_and_its_answer_reaches_the_model() {
    let project = Project::new();
    let start = Reply::call("subagent", json!({ "task": "Work.", "background": true }));
    let wait = json!({ "command": "until [ -e go ]; do sleep 0.05; done" });
    let parent = vec![
        start,
        Reply::text("It is on its way."),
        Reply::text("Noted."),
    ];
    let child = vec![Reply::call("bash", wait), Reply::text("Found it.")];
    let server = model([(GO, parent), ("Work.", child)]);
    let mut terminal = open(&project, &server, &["-y"]);
    terminal.wait_until("the turn has ended without it", |screen| {
        let is_idle = screen.contains("on its way") && !screen.contains("to interrupt");
        is_idle && screen.contains("● bash until")
    });
    project.write("go", "");
    terminal.wait_for_all(&["Job 1 is over", "◆ general · done"]);
    terminal.send("Well?\r");
    terminal.wait_for("Noted.");
    assert_contains!(last_of(&server, GO).text(), "Found it.");
}
