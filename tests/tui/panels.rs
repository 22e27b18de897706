//! The palette, and the commands that the interface runs itself.

use super::*;
use crate::{assert_contains, support::Reply};

#[test]
fn the_palette_runs_a_command_or_an_action_and_leaves_the_draft_alone() {
    let (project, server) = (Project::new(), Server::new([]));
    let mut terminal = open(&project, &server, &[]);
    terminal.send(&format!("my words{CTRL_P}\rmode"));
    insta::assert_snapshot!("palette", dialog(&terminal.wait_for("│ › mode ")));
    terminal.send("\x15next mode\r");
    terminal.wait_for_all(&["edit mode", "› my words"]);
    terminal.send(&format!("{CTRL_P}stts\r"));
    settled_with(&terminal, &["› /status", "› my words"]);
}

#[test]
fn an_entry_with_no_key_has_that_room_for_its_description() {
    let (project, server) = (Project::new(), Server::new([]));
    let mut terminal = Terminal::sized(&project.command_for(&server, &[]), 60, 15);
    terminal.wait_for("openai:test");
    terminal.send(&format!("{CTRL_P}help"));
    terminal.wait_for("List the keys and the commands");
}

#[test]
fn closing_the_palette_does_not_interrupt() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Hm").hang()]));
    let mut terminal = open(&project, &server, &["Go."]);
    for key in [ESC, CTRL_C, CTRL_P] {
        terminal.send(&format!("{CTRL_P}zzz\r"));
        terminal.wait_for("Nothing matches.");
        terminal.send(key);
        terminal.wait_until("it closes", |text| !text.contains("Nothing matches."));
    }
    terminal.send("/status\r");
    assert_contains!(
        terminal.wait_until("it ran", |text| {
            text.contains("› /status") && !text.contains("Running") && !text.contains("│ › /")
        }),
        "Working"
    );
}

#[test]
fn the_help_lists_keys_and_commands_and_scrolls_on_a_small_screen() {
    let (project, server) = (Project::new(), Server::new([]));
    let mut terminal = Terminal::sized(&project.command_for(&server, &["/help"]), 110, 50);
    insta::assert_snapshot!("help", dialog(&terminal.wait_for("╭ Help")));
    terminal.resize(60, 15);
    terminal.wait_for("more below");
    terminal.send("\x1b[F");
    terminal.wait_for("/undo");
    terminal.send("typed");
    terminal.wait_for("│ › typed");
}

#[test]
fn copy_puts_the_last_reply_on_the_clipboard_without_its_escape_codes() {
    let reply = Reply::text("**Yes**\x1b[201~");
    let (project, server) = (Project::new(), Server::new([reply]));
    let mut terminal = open(&project, &server, &["Go."]);
    settled(&terminal, "Yes");
    terminal.send("/copy\r");
    terminal.wait_for_output("\x1b]52;c;KipZZXMqKg==");
}
