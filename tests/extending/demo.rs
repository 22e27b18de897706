//! `agent demo`.

use std::fs;

use crate::{
    assert_contains,
    support::{Project, Run, Terminal},
};

#[test]
fn the_tour_runs_with_no_terminal_and_leaves_nothing_behind() {
    let project = Project::new();
    let temporary = project.user.join("tmp");
    fs::create_dir(&temporary).unwrap();
    let run = Run::of(project.command(&["demo"]).env("TMPDIR", &temporary)).success();

    let mut rest = run.stdout.as_str();
    for step in [
        "The replies are scripted",
        "FAILED: expected release-notes, got Release-Notes",
        "passed: 1 test",
        "Loaded `headings`",
        "## Making one",
        "may not read diary.md",
        "[scripted] The sandbox refused",
    ] {
        assert_contains!(rest, step);
        rest = rest.split_once(step).unwrap().1;
    }
    assert_eq!(fs::read_dir(temporary).unwrap().count(), 0);
    assert!(!project.home.exists());
}

#[test]
fn the_tour_asks_a_person_and_always_says_that_it_is_scripted() {
    let project = Project::new();
    let mut terminal = Terminal::sized(&project.command(&["demo"]), 100, 100);
    for (said, answer) in [
        ("First I will run", "› Yes"),
        ("Allow edit?", "› Yes"),
        ("Allow bash?", "› Yes"),
        ("it changes headings/plugin.json", "› Yes"),
        ("it changes headings/plugin.js.", "› Yes"),
        ("reads your files that match docs/**", "› Load it for now"),
    ] {
        terminal.wait_for_all(&[said, answer, "scripted replies"]);
        terminal.send("\r");
    }
    terminal.wait_for_all(&["That was the tour", "scripted replies"]);
}

#[test]
fn the_tour_claims_nothing_that_the_user_refused() {
    let project = Project::new();
    let mut terminal = Terminal::start(&project.command(&["demo"]));
    terminal.wait_for("› Yes");
    terminal.send("n");
    terminal.wait_for("the scripted tour needs");
}
