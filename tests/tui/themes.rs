//! Themes, and the colours that each kind of terminal gets.

use serde_json::json;
use vt100::Color;

use super::{probe::*, *};
use crate::{assert_contains, support::Reply};

#[test]
fn a_theme_applies_at_once_in_the_colours_that_the_terminal_has() {
    let colors = json!({"background": "#00005f", "user": "#ff8000"});
    let theme = json!({"name": "sea", "details": {"colors": colors, "logo": ["~ SEA ~"]}});
    let (navy, orange, red) = (Color::Rgb(0, 0, 95), Color::Rgb(255, 128, 0), Color::Idx(1));
    for (variables, background, user, error) in [
        (&[("COLORTERM", "truecolor")][..], navy, orange, red),
        (&[], Color::Idx(17), Color::Idx(208), red),
        (
            &[("COLORTERM", "truecolor"), ("NO_COLOR", "1")],
            Color::Default,
            Color::Default,
            Color::Default,
        ),
    ] {
        let project = with_probe(&json!({"themes": [theme]}));
        let server = Server::new([Reply::error(400, "No.")]);
        let mut command = project.command_for(&server, &["Earlier words."]);
        let mut terminal = Terminal::start(command.envs(variables.iter().copied()));
        settled(&terminal, "✗ ");
        terminal.send("/theme sea\r");
        settled(&terminal, "~ SEA ~");
        assert_eq!(terminal.cell_of("Earlier").fgcolor(), user);
        assert_eq!(terminal.cell_of("✗ ").fgcolor(), error);
        let screen = terminal.screen();
        let mut cells = (0..24 * 80).filter_map(|index| screen.cell(index / 80, index % 80));
        assert!(cells.all(|cell| cell.bgcolor() == background));
    }
}

#[test]
fn the_bundled_themes_are_offered_by_completion_and_in_a_dialog() {
    let (project, server) = (Project::new(), Server::new([]));
    let mut terminal = open(&project, &server, &[]);
    let background = |terminal: &Terminal| terminal.cell_of("ask mode").bgcolor();
    terminal.send("/theme lig");
    terminal.wait_for("  light");
    terminal.send("\t");
    terminal.wait_for("│ › /theme light");
    terminal.send("\r");
    eventually("it is light", || background(&terminal) == Color::Idx(231));

    terminal.send("/theme\r");
    let screen = terminal.wait_for("› light");
    assert_contains!(screen, "╭ Choose a theme ─");
    terminal.send("dark\r");
    settled(&terminal, "The theme is now dark.");
    assert_eq!(background(&terminal), Color::Idx(234));
}

#[test]
fn the_selected_theme_is_previewed_and_esc_brings_the_old_one_back() {
    let (project, server) = (Project::new(), Server::new([]));
    let mut terminal = open(&project, &server, &["/theme"]);
    let background = |terminal: &Terminal| terminal.cell_of("ask mode").bgcolor();
    terminal.wait_for("› terminal");
    terminal.send("lig");
    terminal.wait_for("› light");
    assert_eq!(background(&terminal), Color::Idx(231));
    terminal.send(ESC);
    settled(&terminal, EMPTY_PROMPT);
    assert_eq!(background(&terminal), Color::Default);
    assert!(!project.home.join("settings.json").exists());
}
