//! What needs exact control of time, size or the order of events.

use std::time::Duration;

use agent_protocol::ToolResult;
use crossterm::event::{Event as Input, KeyCode, KeyModifiers};
use serde_json::json;

use super::*;
use crate::app::tests::{app, delta, draw, press, write};

const SIZE: (u16, u16) = (60, 20);

fn start_call(app: &mut App) {
    app.on_event(Event::ToolStarted {
        call_id: "call".into(),
        name: "bash".into(),
        input: json!({"command": "make"}),
        by_user: false,
    });
}

fn mouse(
    app: &mut App,
    kind: MouseEventKind,
    (column, row): (u16, u16),
    now: Instant,
) -> Option<Effect> {
    let modifiers = KeyModifiers::NONE;
    app.on_input(
        Input::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers,
        }),
        now,
    )
}

fn count_to(app: &mut App, numbers: std::ops::Range<u32>) {
    numbers.for_each(|number| app.on_event(delta(&format!("line {number}\n"))));
}

#[test]
fn new_output_does_not_move_a_reader_who_scrolled_up() {
    let (mut app, _sent) = app();
    let now = Instant::now();
    count_to(&mut app, 0..100);
    press(&mut app, KeyCode::PageUp, now);
    let before = draw(&mut app, SIZE, now);
    assert!(!before.concat().contains("line 99"), "{before:#?}");
    count_to(&mut app, 100..2000);
    assert_eq!(draw(&mut app, SIZE, now), before);
}

#[test]
fn nor_one_who_reads_a_commands_text_below_the_reply() {
    let (mut app, _sent) = app();
    let now = Instant::now();
    app.on_event(delta("unbro"));
    app.start_command("go", "");
    app.on_event(delta("ken\n"));
    app.end_command("go", Ok("went".into()));
    let screen = draw(&mut app, SIZE, now).concat();
    assert!(
        screen.contains("unbroken") && screen.contains("│ went"),
        "{screen}"
    );
    assert_eq!(screen.matches("/go").count(), 1);

    app.end_command(
        "help",
        Ok(String::from_iter((0..90).map(|n| format!("{n}\n")))),
    );
    press(&mut app, KeyCode::PageUp, now);
    let before = draw(&mut app, SIZE, now);
    count_to(&mut app, 0..2000);
    assert_eq!(draw(&mut app, SIZE, now), before);
}

#[test]
fn a_bare_command_that_says_nothing_leaves_no_trace() {
    let (mut app, _sent) = app();
    for (name, arguments) in [("bare", ""), ("told", "this")] {
        app.start_command(name, arguments);
        app.end_command(name, Ok(String::new()));
    }
    let screen = draw(&mut app, SIZE, Instant::now()).concat();
    assert!(
        !screen.contains("/bare") && screen.contains("/told this"),
        "{screen}"
    );
}

#[test]
fn a_retry_takes_back_the_text_so_far_and_keeps_notices() {
    let (mut app, _sent) = app();
    app.on_event(delta("first try"));
    app.notice(Level::Info, "a notice".into());
    app.on_event(Event::Retry {
        attempt: 1,
        wait_ms: 1000,
        error: "overloaded".into(),
    });
    app.on_event(delta("second \x1b[3"));
    app.on_event(delta("1mtry"));
    let screen = draw(&mut app, SIZE, Instant::now()).join("\n");
    assert!(!screen.contains("first try"), "{screen}");
    for text in ["a notice", "overloaded", "second try"] {
        assert!(screen.contains(text), "{screen}");
    }
}

#[test]
fn retries_for_one_reason_give_it_once() {
    let (mut app, _sent) = app();
    for (attempt, error) in (1..).zip(["busy", "busy", "busy", "cut off"]) {
        app.on_event(delta("a try"));
        app.on_event(Event::Retry {
            attempt,
            wait_ms: 1000,
            error: error.into(),
        });
    }
    let screen = draw(&mut app, SIZE, Instant::now()).concat();
    let told = ["! busy", "! cut off"].map(|error| screen.matches(error).count());
    assert_eq!(told, [1, 1], "{screen}");
}

#[test]
fn a_commands_table_wraps_within_its_last_column() {
    let (mut app, _sent) = app();
    let row = "grep  built in  Find the lines that match a pattern in any of the files";
    app.end_command("tools", Ok(row.into()));
    let rows = draw(&mut app, SIZE, Instant::now());
    let rows = rows.iter().filter(|row| row.starts_with("    │"));
    assert_eq!(
        Vec::from_iter(rows.map(|row| row.trim())),
        [
            "│ grep  built in  Find the lines that match a pattern",
            "│                 in any of the files",
        ]
    );
}

#[test]
fn a_running_call_has_a_clock_and_a_finished_one_no_timer() {
    let (mut app, _sent) = app();
    start_call(&mut app);
    let later = Instant::now() + Duration::from_secs(7200);
    let screen = draw(&mut app, SIZE, later).concat();
    assert!(screen.contains("● bash make · 120m "), "{screen}");
    assert!(app.reading_changes(later).is_some_and(|tick| tick > later));
    app.on_event(Event::ToolFinished(ToolResult::error("call", "No.")));
    assert_eq!(app.reading_changes(later), None);
}

#[test]
fn a_drag_that_is_held_at_the_top_scrolls_and_selects_all_that_passes() {
    let (mut app, _sent) = app();
    let mut now = Instant::now();
    count_to(&mut app, 0..60);
    let rows = draw(&mut app, SIZE, now);
    let last = (0..)
        .zip(rows)
        .find(|(_, row)| row.contains("line 59"))
        .unwrap()
        .0;
    mouse(
        &mut app,
        MouseEventKind::Down(MouseButton::Left),
        (30, last),
        now,
    );
    mouse(
        &mut app,
        MouseEventKind::Drag(MouseButton::Left),
        (0, 0),
        now,
    );
    while let Some(next) = app.reading_changes(now) {
        now = next;
        draw(&mut app, SIZE, now);
    }
    let copied = mouse(&mut app, MouseEventKind::Up(MouseButton::Left), (0, 0), now);
    let all = Vec::from_iter((0..60).map(|number| format!("line {number}"))).join("\n");
    assert!(
        matches!(&copied, Some(Effect::Copy(text)) if text.ends_with(&all)),
        "{copied:?}"
    );
}

#[test]
fn two_clicks_copy_a_word_and_three_a_line_however_they_wrap() {
    let (mut app, _sent) = app();
    let now = Instant::now();
    let path = "src/".repeat(20) + "語.rs";
    let line = format!("See ({path}), please.");
    app.on_event(delta(&format!("{line}\nMore.")));
    let rows = draw(&mut app, SIZE, now);
    let at = (
        12,
        (0..)
            .zip(rows)
            .find(|(_, row)| row.contains("See"))
            .unwrap()
            .0,
    );
    for expected in [None, Some(path), Some(line)] {
        mouse(&mut app, MouseEventKind::Down(MouseButton::Left), at, now);
        let copied = mouse(&mut app, MouseEventKind::Up(MouseButton::Left), at, now);
        assert_eq!(copied, expected.map(Effect::Copy));
    }
    assert!(app.is_following());
}

#[test]
fn searching_selecting_and_unfolding_work_at_any_size() {
    let text = "| 日本語 | b |\n|-|-|\n| 👩‍💻 | \x1b[2J |\n\n> - a\tb\n>   ```c\n>   \tc\n";
    let (mut app, _sent) = app();
    let now = Instant::now();
    app.on_event(Event::ReasoningDelta { text: text.into() });
    app.on_event(delta(text));
    start_call(&mut app);
    app.on_event(Event::ToolFinished(ToolResult::error(
        "call",
        text.repeat(4),
    )));
    app.reading_action(ReadingAction::Search);
    write(&mut app, "本", now);
    for size in (0..14).flat_map(|width| (0..12).map(move |height| (width, height))) {
        draw(&mut app, size, now);
        mouse(
            &mut app,
            MouseEventKind::Down(MouseButton::Left),
            (3, 1),
            now,
        );
        mouse(
            &mut app,
            MouseEventKind::Drag(MouseButton::Left),
            (5, 3),
            now,
        );
        app.reading_action(ReadingAction::Expand);
        mouse(&mut app, MouseEventKind::Up(MouseButton::Left), (5, 3), now);
        press(&mut app, KeyCode::Up, now);
    }
    draw(&mut app, SIZE, now);
    press(&mut app, KeyCode::Up, now);
    let screen = draw(&mut app, SIZE, now).concat();
    assert!(
        screen.contains("日") && screen.contains("↑ older"),
        "{screen}"
    );
}
