//! The terminal interface, driven by keys and read off the screen.

mod approvals;
mod attention;
mod autonomy;
mod bindings;
mod commands;
mod inquiries;
mod leaving;
mod panels;
mod pickers;
mod probe;
mod prompt;
mod reload;
mod status;
mod themes;
mod transcript;
mod widgets;

use self::transcript::timeless;
use crate::support::{Project, Server, Terminal, eventually};

const ESC: &str = "\x1b";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const CTRL_P: &str = "\x10";
const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";
const PAGE_UP: &str = "\x1b[5~";
const PAGE_DOWN: &str = "\x1b[6~";
const EMPTY_PROMPT: &str = "Ask anything";

/// Starts `agent`, and waits for its first screen.
fn open(project: &Project, server: &Server, args: &[&str]) -> Terminal {
    let terminal = Terminal::start(&project.command_for(server, args));
    terminal.wait_for("openai:test");
    terminal
}

/// The screen once it shows `part` and no turn is running.
#[track_caller]
fn settled(terminal: &Terminal, part: &str) -> String {
    settled_with(terminal, &[part])
}

#[track_caller]
fn settled_with(terminal: &Terminal, parts: &[&str]) -> String {
    let screen = terminal.wait_until(&format!("the turn ends with {parts:?}"), |text| {
        let is_busy = text.contains("Esc to interrupt") || text.contains("Allow ");
        let text = timeless(text);
        !is_busy && parts.iter().all(|part| text.contains(part))
    });
    timeless(&screen)
}

/// The screen once a dialog is ready for its answer.
#[track_caller]
fn asked(terminal: &Terminal) -> String {
    timeless(&terminal.wait_for("› Yes"))
}

/// A screen as a snapshot keeps it, so that a release changes none.
fn versionless(screen: &str) -> String {
    let version = env!("CARGO_PKG_VERSION");
    // Whatever stands to the right of it stays in its column.
    let screen = screen.replace(&format!("{version:20}"), &format!("{:20}", "VERSION"));
    // The tools' descriptions alone fill about one percent of the window.
    let screen = screen.replace(" 0% context", " 1% context");
    screen.replace(version, "VERSION")
}

/// The rows of the dialog that is on a screen.
fn dialog(screen: &str) -> String {
    let rows = screen
        .lines()
        .filter(|row| row.starts_with(['╭', '│', '╰', '╔', '║', '╚']));
    Vec::from_iter(rows).join("\n")
}
