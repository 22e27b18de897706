//! What needs exact control of time, size or the order of events.

use std::time::{Duration, Instant};

use agent_protocol::{
    Answer, Approval, CommandSpec, Expected, Inquiry, Part, Preview, Question, Slot, Span,
    ToolResult,
};
use crossterm::event::{Event as Input, KeyCode};
use ratatui::{Terminal, backend::TestBackend};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::*;

pub(super) fn app() -> (App, UnboundedReceiver<Request>) {
    let (requests, sent) = unbounded_channel();
    (App::new(requests, Theme::terminal(), None), sent)
}

pub(super) fn draw(app: &mut App, (width, height): (u16, u16), now: Instant) -> Vec<String> {
    let Ok(mut terminal) = Terminal::new(TestBackend::new(width, height));
    let Ok(frame) = terminal.draw(|frame| app.draw(frame, now));
    let rows = frame.buffer.content.chunks(usize::from(width).max(1));
    rows.map(|cells| cells.iter().map(|cell| cell.symbol()).collect())
        .collect()
}

fn draft_behind_dialog(app: &mut App, now: Instant) -> String {
    let dialog = app.dialog.take();
    let screen = draw(app, (60, 15), now).concat();
    app.dialog = dialog;
    screen
}

pub(super) fn press(app: &mut App, code: KeyCode, now: Instant) {
    app.on_input(Input::Key(code.into()), now);
}

pub(super) fn delta(text: &str) -> Event {
    Event::TextDelta { text: text.into() }
}

fn question(preview: Preview) -> Event {
    let mut approval = Approval::new("call", "edit", "日本語.txt", "it changes a file");
    approval.rules = vec!["edit(日本語.txt)".into()];
    approval.preview = Some(preview);
    let question = Question::Approval(approval);
    Event::Question { id: 1, question }
}

fn inquiry(text: &str, expected: Expected) -> Event {
    let asker = agent_protocol::Asker::Plugin("asker".to_owned());
    let text = text.to_owned();
    let question = Question::Inquiry(Inquiry::new(asker, text, expected));
    Event::Question { id: 1, question }
}

fn offering(name: &str) -> Event {
    let spec = CommandSpec::new(name, "日本語\t\x1b[2J\n".repeat(9));
    let mut status = Status::default();
    status.commands = vec![spec];
    Event::Status(status)
}

pub(super) fn write(app: &mut App, text: &str, now: Instant) {
    text.chars()
        .for_each(|letter| press(app, KeyCode::Char(letter), now));
}

#[test]
fn typing_that_runs_into_a_dialog_stays_in_the_draft_and_does_not_answer() {
    let (mut app, mut sent) = app();
    let mut now = Instant::now();
    press(&mut app, KeyCode::Char('a'), now);
    app.on_event(question(Preview::Command("ls".into())));
    now += Duration::from_secs(5);
    press(&mut app, KeyCode::Char('n'), now);
    draw(&mut app, (60, 15), now);
    for code in "y day now"
        .chars()
        .map(KeyCode::Char)
        .chain([KeyCode::Enter])
    {
        now += Duration::from_millis(200);
        press(&mut app, code, now);
    }
    assert!(sent.is_empty());
    assert!(draft_behind_dialog(&mut app, now).contains("any day now"));

    press(&mut app, KeyCode::Char('y'), now + Duration::from_secs(1));
    let answer = Answer::Yes;
    assert_eq!(sent.try_recv(), Ok(Request::Answer { id: 1, answer }));
}

#[test]
fn a_search_that_a_dialog_breaks_into_keeps_its_keys_and_does_not_answer() {
    let (mut app, mut sent) = app();
    let mut now = Instant::now();
    app.reading_action(ReadingAction::Search);
    write(&mut app, "arr", now);
    app.on_event(question(Preview::Command("ls".into())));
    draw(&mut app, (60, 15), now);
    for letter in ["a", "y"] {
        now += Duration::from_millis(600);
        write(&mut app, letter, now);
    }
    app.on_input(Input::Paste("s".into()), now);
    assert_eq!(sent.try_recv().ok(), None);
    assert!(draft_behind_dialog(&mut app, now).contains("Search: arrays "));
    assert!(app.draft_is_empty());
}

#[test]
fn no_timer_runs_at_the_prompt_or_while_a_dialog_waits() {
    let (mut app, _sent) = app();
    let now = Instant::now();
    assert_eq!(app.next_change(now), None);
    app.open_with(vec![Part::text("Go.")]);
    assert!(app.next_change(now).is_some());
    app.on_event(question(Preview::Command("ls".into())));
    draw(&mut app, (60, 15), now);
    assert_eq!(app.next_change(now + Duration::from_secs(1)), None);
}

#[test]
fn every_part_draws_at_any_size_and_is_whole_afterwards() {
    let text = "日本語 👩‍💻\ttext \x1b[2J\u{9b}\r and more of it\n".repeat(4);
    let diff = format!("@@ -1 +1 @@\n-a\n+{text}");
    let (mut app, _sent) = app();
    let mut now = Instant::now();
    app.open_with(Vec::new());
    app.on_input(Input::Paste("日本語 👩‍💻\tdraft\n".repeat(8)), now);
    app.on_event(delta(&text));
    app.on_event(Event::ToolStarted {
        call_id: "call".into(),
        name: text.clone(),
        input: serde_json::json!({}),
        by_user: false,
    });
    app.on_event(Event::ToolFinished(ToolResult::error("call", &text)));
    for shown in ["draft", "Yes (y)", "Why not?"] {
        match shown {
            "Yes (y)" => app.on_event(question(Preview::Diff(diff.clone()))),
            "Why not?" => press(&mut app, KeyCode::Char('r'), now),
            _ => {}
        }
        for size in (0..14).flat_map(|width| (0..10).map(move |height| (width, height))) {
            draw(&mut app, size, now);
            press(&mut app, KeyCode::PageUp, now);
        }
        now += Duration::from_secs(1);
        let screen = draw(&mut app, (60, 15), now).join("\n");
        assert!(screen.contains(shown), "{screen}");
    }
}

#[test]
fn typing_that_runs_into_a_plugins_question_neither_answers_it_nor_reaches_it() {
    let choice = Expected::Choice(["one".to_owned()].into_iter().collect());
    for (expected, answer) in [
        (Expected::Yes, Answer::Yes),
        (choice, Answer::Choice { index: 0 }),
        (
            Expected::Text,
            Answer::Text {
                text: String::new(),
            },
        ),
    ] {
        let (mut app, mut sent) = app();
        let now = Instant::now();
        write(&mut app, "m", now);
        app.on_event(inquiry("Well?", expected));
        draw(&mut app, (60, 15), now);
        write(&mut app, "y ", now);
        app.on_input(Input::Paste("secret".into()), now);
        press(&mut app, KeyCode::Enter, now);
        assert!(sent.is_empty());
        assert!(draft_behind_dialog(&mut app, now).contains("my secret"));
        press(&mut app, KeyCode::Enter, now + Duration::from_secs(1));
        assert_eq!(sent.try_recv(), Ok(Request::Answer { id: 1, answer }));
    }
}

#[test]
fn esc_interrupts_a_question_that_has_only_just_opened() {
    let (mut app, mut sent) = app();
    let now = Instant::now();
    app.on_event(inquiry("Again?", Expected::Yes));
    draw(&mut app, (60, 15), now);
    press(&mut app, KeyCode::Esc, now);
    assert_eq!(sent.try_recv(), Ok(Request::Cancel));
}

#[test]
fn what_plugins_show_draws_at_any_size_and_leaves_room_to_answer() {
    let text = "日本語 👩‍💻\ttext \x1b[2J\u{9b}\r and more of it\n".repeat(40);
    let span = Span {
        text: text.clone(),
        ..Span::default()
    };
    let slots = [
        Slot::Sidebar,
        Slot::AbovePrompt,
        Slot::BelowPrompt,
        Slot::Status,
    ];
    let views = slots.map(|slot| agent_protocol::View {
        plugin: text.clone(),
        name: String::new(),
        slot,
        lines: vec![vec![span.clone()]; 3],
        stale: true,
    });
    for (event, shown) in [
        (
            Event::Draft {
                text: "draft".into(),
            },
            "› draft",
        ),
        (Event::Draft { text: "/".into() }, "  /exit"),
        (inquiry(&text, Expected::Yes), "Yes (y)"),
        (
            inquiry(
                &text,
                Expected::Choice(vec![text.clone(); 20].into_iter().collect()),
            ),
            "1/20",
        ),
        (inquiry("", Expected::Choice(Default::default())), "asker"),
        (inquiry(&text, Expected::Text), "Type an answer"),
    ] {
        let (mut app, _sent) = app();
        let now = Instant::now();
        app.on_event(offering("go"));
        app.on_event(Event::Widgets {
            views: views.to_vec(),
        });
        app.on_event(event);
        for width in (0..8).chain([24, 100]) {
            (0..10).for_each(|height| _ = draw(&mut app, (width, height), now));
        }
        let screen = draw(&mut app, (60, 15), now).join("\n");
        assert!(
            screen.contains(shown) && screen.contains("ask mode"),
            "{screen}"
        );
    }
}

#[test]
fn an_arrow_meant_for_the_draft_does_not_choose_always() {
    let (mut app, mut sent) = app();
    let now = Instant::now();
    app.on_event(question(Preview::Command("ls".into())));
    draw(&mut app, (60, 15), now);
    press(&mut app, KeyCode::Down, now);
    press(&mut app, KeyCode::Right, now);
    press(&mut app, KeyCode::Enter, now + Duration::from_secs(1));
    let answer = Answer::Yes;
    assert_eq!(sent.try_recv(), Ok(Request::Answer { id: 1, answer }));
}

#[test]
fn the_palette_and_the_help_draw_at_any_size_and_give_way_to_a_question() {
    for open in [App::open_palette, App::open_help] {
        let (mut app, sent) = app();
        let now = Instant::now();
        app.on_event(offering("go"));
        open(&mut app);
        for width in (0..8).chain([24, 100]) {
            (0..10).for_each(|height| _ = draw(&mut app, (width, height), now));
        }
        assert!(draw(&mut app, (100, 40), now).concat().contains("/go"));
        app.on_event(question(Preview::Command("ls".into())));
        assert!(draw(&mut app, (60, 15), now).concat().contains("Allow"));
        write(&mut app, "any", now);
        press(&mut app, KeyCode::Enter, now);
        assert!(sent.is_empty());
    }
}
