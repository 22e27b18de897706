//! What the transcript shows of a turn, and Esc at each of its stages.

mod copying;
mod looks;
mod searching;

use serde_json::json;

use super::*;
use crate::{
    assert_contains, assert_lacks,
    support::{Reply, eventually, is_running},
};

const CTRL_O: &str = "\x0f";

/// The column and the row of the first cell of `part`, from 1, as the mouse reports them.
#[track_caller]
fn locate(terminal: &Terminal, part: &str) -> (usize, usize) {
    let screen = terminal.wait_for(part);
    let mut rows = screen.lines().zip(1..);
    let cell = |(line, row): (&str, _)| Some((line[..line.find(part)?].chars().count() + 1, row));
    rows.find_map(cell).unwrap()
}

fn click(terminal: &mut Terminal, part: &str) {
    let (x, y) = locate(terminal, part);
    terminal.send(&format!("\x1b[<0;{x};{y}M\x1b[<0;{x};{y}m"));
}

/// A screen without the times of its calls, which show on a slow machine.
pub(super) fn timeless(screen: &str) -> String {
    let is_time = |text: &str| {
        let number = text.strip_suffix('s').unwrap_or("none");
        number.chars().all(|c| matches!(c, '0'..='9' | 'm' | ' '))
    };
    let rows = screen.lines().map(|row| match row.rsplit_once(" · ") {
        Some((header, time)) if is_time(time) => format!("{header}\n"),
        _ => format!("{row}\n"),
    });
    rows.collect()
}

/// Starts `agent` on a screen with room for a whole turn, and waits for the reply "Done.".
fn after_turn(project: &Project, server: &Server) -> Terminal {
    let terminal = Terminal::sized(&project.command_for(server, &["-y", "Go."]), 80, 50);
    settled(&terminal, "Done.");
    terminal
}

/// The start of a reply that never ends.
fn unfinished(text: &str) -> Reply {
    let deltas = [
        json!({"reasoning_content": "Let me think."}),
        json!({ "content": text }),
    ];
    let event = |delta| format!("data: {}\n\n", json!({"choices": [{"delta": delta}]}));
    Reply::raw(deltas.map(event).concat()).hang()
}

#[test]
fn the_first_screen_names_the_model_the_folder_and_the_keys() {
    let (project, server) = (Project::new(), Server::new([]));
    let terminal = open(&project, &server, &[]);
    insta::assert_snapshot!("welcome", versionless(&terminal.text()));
}

#[test]
fn with_no_model_it_opens_on_setup() {
    let project = Project::new();
    let terminal = Terminal::start(&project.command(&[]));
    terminal.wait_for_all(&["Set up a model", "no model"]);
}

#[test]
fn text_shows_as_it_streams_and_stays_after_an_interrupt() {
    for key in [ESC, CTRL_C] {
        let server = Server::new([unfinished("Half a rep"), Reply::text("Going on.")]);
        let project = Project::new();
        let mut terminal = open(&project, &server, &[]);
        terminal.send("Hello.\r");
        terminal.wait_for_all(&["Half a rep", "Let me think."]);

        terminal.send(key);
        settled_with(&terminal, &["Interrupted.", "▸ Thought"]);

        terminal.send("Go on.\r");
        settled_with(&terminal, &["Going on.", "Half a rep"]);
    }
}

#[test]
fn a_command_shows_its_output_live_and_esc_ends_it() {
    let command = "echo $$ > pid; echo step $((6 * 7)); exec sleep 300";
    let server = Server::new([Reply::bash(command)]);
    let project = Project::new();
    let mut terminal = open(&project, &server, &["-y", "Go."]);
    terminal.wait_for_all(&["step 42", "● bash"]);
    terminal.wait_for("sleep 300 · ");
    terminal.send(ESC);
    settled_with(&terminal, &["Interrupted.", "✗ bash"]);
    eventually("the command ends", || !is_running(&project.read("pid")));
}

#[test]
fn esc_ends_the_wait_for_a_retry() {
    let server = Server::new([Reply::error(429, "Slow down.").header("retry-after", "50")]);
    let project = Project::new();
    let mut terminal = open(&project, &server, &["Go."]);
    terminal.wait_for_all(&["Retrying in ", "Slow down."]);
    terminal.send(ESC);
    assert_lacks!(settled(&terminal, "Interrupted."), "Retrying");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_providers_error_shows_in_its_own_words() {
    let server = Server::new([Reply::error(400, "Unknown flavour.")]);
    let project = Project::new();
    let terminal = open(&project, &server, &["Go."]);
    settled_with(&terminal, &["flavour", "✗ "]);
}

#[test]
fn a_resumed_session_looks_as_it_did() {
    let server = Server::new([
        Reply::text("Two calls.")
            .and_call("write", json!({"path": "deep/a.txt", "content": "a\n"}))
            .and_call("bash", json!({"command": "seq 30; exit 3"})),
        Reply::text("Done."),
    ]);
    let project = Project::new();
    project.write("deep/AGENTS.md", "Not for the screen.");
    let start = |args| Terminal::sized(&project.command_for(&server, args), 80, 40);
    let mut terminal = start(&["-y", "Go."]);
    let live = settled(&terminal, "Done.");
    assert_contains!(server.last_request().text(), "Not for the screen.");
    assert_lacks!(live, "Not for the screen.");
    terminal.send(CTRL_D);
    assert_eq!(terminal.exit_code(), 0);

    let transcript = |screen: &str| timeless(screen).split("Done.").next().map(str::to_owned);
    let resumed = start(&["-y", "-c"]);
    resumed.wait_until("it is the same", |text| {
        transcript(text) == transcript(&live)
    });
}

#[test]
fn escape_codes_from_the_model_and_from_tools_never_reach_the_terminal() {
    let codes = "\x1b]52;c;aGk=\x07\x1b[?1049l\x1b[41m\u{9b}";
    let server = Server::new([
        Reply::text(format!("{codes}model text"))
            .and_call("bash", json!({"command": "cat codes.txt"}))
            .and_call("write", json!({"path": "a.txt", "content": codes}))
            .and_call("read", json!({ "path": codes })),
        Reply::error(400, format!("{codes}error text")),
    ]);
    let project = Project::new();
    project.write("codes.txt", format!("10%\r{codes}tool text\n"));
    let terminal = Terminal::sized(&project.command_for(&server, &["-y", "Go."]), 120, 40);
    let screen = settled(&terminal, "error text");
    assert_contains!(screen, "  model text\n");
    assert_contains!(screen, "│ tool text\n");
    for code in ["\x1b]52", "\x07", "\x1b[?1049l", "\x1b[41m", "\u{9b}"] {
        assert_lacks!(terminal.output(), code);
    }
}

#[test]
fn the_wheel_and_the_page_keys_scroll() {
    let lines: String = (1..=100).map(|n| format!("line {n}.\n")).collect();
    let (project, server) = (Project::new(), Server::new([Reply::text(lines)]));
    let mut terminal = open(&project, &server, &["Count."]);
    let end = settled(&terminal, "line 100.");
    terminal.send("\x1b[<64;10;10M");
    let screen = terminal.wait_for("more below");
    assert_contains!(screen, "line 97.");
    assert_lacks!(screen, "line 98.");
    terminal.send(&PAGE_UP.repeat(9));
    terminal.wait_for("› Count.");
    terminal.send(&PAGE_DOWN.repeat(9));
    terminal.wait_until("the end is back", |text| text == end);
}

#[test]
fn a_resize_while_streaming_wraps_again_and_repeats_nothing() {
    let words: String = (1..=30).map(|n| format!("w{n}. ")).collect();
    let (project, server) = (Project::new(), Server::new([unfinished(&words)]));
    let terminal = open(&project, &server, &["Go."]);
    terminal.wait_for("w30.");
    terminal.resize(40, 24);
    let screen = terminal.wait_for(&format!("╰{}╯", "─".repeat(38)));
    for word in words.split_whitespace() {
        assert_eq!(screen.matches(word).count(), 1, "{word} in:\n{screen}");
    }
}

#[test]
fn no_color_turns_every_colour_off() {
    for (value, coloured) in [("", true), ("1", false)] {
        let (project, server) = (Project::new(), Server::new([Reply::error(400, "No.")]));
        let mut command = project.command_for(&server, &["Go."]);
        let terminal = Terminal::start(command.env("NO_COLOR", value));
        settled(&terminal, "✗ ");
        let screen = terminal.screen();
        let mut cells = (0..24 * 80).filter_map(|index| screen.cell(index / 80, index % 80));
        let has_colour = cells.any(|cell| cell.fgcolor() != vt100::Color::Default);
        assert_eq!(has_colour, coloured);
    }
}

#[test]
fn the_conversation_is_left_in_the_terminal_on_exit() {
    let lines: String = (1..=60).map(|n| format!("line **{n}**.\n")).collect();
    let server = Server::new([Reply::text(lines + "\x1b[41mDone.")]);
    let project = Project::new();
    let mut terminal = after_turn(&project, &server);
    terminal.send(CTRL_D);
    assert_eq!(terminal.exit_code(), 0);
    assert_contains!(terminal.text(), "  line 60.\n  Done.\n");
    let output = terminal.output();
    let (_, left) = output.rsplit_once("\x1b[?1049l").unwrap();
    assert_contains!(left, "Go.");
    assert_contains!(left, "line \x1b[1m1\x1b[0m.");
    assert_lacks!(left, "\x1b[41m");
}

#[test]
fn the_users_own_command_shows_as_typed_and_again_on_resuming() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Done.")]));
    let mut terminal = open(&project, &server, &[]);
    terminal.send("!seq 6\r");
    let output: String = (1..=6).map(|n| format!("    │ {n}\n")).collect();
    settled_with(&terminal, &["› !seq 6", &output]);
    terminal.send("Go.\r");
    settled(&terminal, "Done.");
    terminal.send(CTRL_D);
    assert_eq!(terminal.exit_code(), 0);
    open(&project, &server, &["-c"]).wait_for(&format!("› !seq 6\n{output}\n  › Go."));
}
