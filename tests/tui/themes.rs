//! Themes, and the colours that each kind of terminal gets.

use serde_json::json;
use vt100::Color;

use super::{probe::*, *};
use crate::{assert_contains, assert_lacks, support::Reply};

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
    terminal.send("\t\r");
    eventually("it is light", || background(&terminal) == Color::Idx(231));

    terminal.send("/theme\r");
    let screen = terminal.wait_for("Esc declines");
    assert_contains!(screen, "╭ ◆ agent asks ─");
    assert_lacks!(screen, "plugin");
    let options = screen.lines().skip_while(|line| !line.starts_with("│ ›"));
    let steps = options.take_while(|line| !line.contains(" dark")).count();
    terminal.send(&format!("{}\r", DOWN.repeat(steps)));
    eventually("it is dark", || background(&terminal) == Color::Idx(234));
}
