//! Plugins' widgets, in each slot.

use serde_json::{Value, json};

use super::{probe::*, *};
use crate::{assert_contains, assert_lacks, support::Reply};

const SLOTS: [&str; 4] = ["sidebar", "above-prompt", "below-prompt", "status"];

fn in_each_slot(run: impl Fn(&str) -> Value) -> Value {
    let widget = |slot| json!({"name": slot, "details": {"slot": slot}, "run": run(slot)});
    json!({"widgets": SLOTS.map(widget)})
}

fn ticking(run: Value) -> Value {
    json!({"name": "tick", "details": {"slot": "above-prompt", "intervalMs": 250}, "run": run})
}

#[test]
fn each_slot_has_its_place_and_a_narrow_screen_keeps_the_sidebar_above_the_prompt() {
    let project = with_probe(&in_each_slot(|slot| reply(format!("in {slot}"))));
    let server = Server::new([]);
    let terminal = open_wide(&project.command_for(&server, &[]));
    let all_show = |text: &str| {
        SLOTS
            .iter()
            .all(|slot| text.contains(&format!("in {slot}")))
    };
    insta::assert_snapshot!(
        "wide",
        versionless(&terminal.wait_until("all show", all_show))
    );
    terminal.resize(80, 15);
    insta::assert_snapshot!(
        "narrow",
        versionless(&terminal.wait_for("probe ┆ in sidebar"))
    );
}

#[test]
fn ctrl_b_hides_and_shows_the_sidebar_at_any_width() {
    let project = with_probe(&in_each_slot(|slot| reply(format!("in {slot}"))));
    let server = Server::new([]);
    for columns in [110, 80] {
        let mut terminal = Terminal::sized(&project.command_for(&server, &[]), columns, 24);
        terminal.wait_for("in sidebar");
        terminal.send("\x02");
        assert_lacks!(terminal.wait_for("The sidebar is hidden."), "in sidebar");
        terminal.send("\x02");
        terminal.wait_for("in sidebar");
    }
}

#[test]
fn the_largest_views_leave_the_prompt_and_the_mode_on_the_smallest_screen() {
    let lines = |slot: &str| reply(vec![format!("{slot} {}", "語".repeat(490)); 50]);
    let (mut terminal, _project, _server) = open_probe(&in_each_slot(lines));
    terminal.resize(60, 15);
    terminal.send("typed");
    let screen = terminal.wait_until("all show", |text| {
        let rows = text.lines();
        rows.filter(|row| row.contains("probe ┆ ")).count() == 4 && text.contains("│ › typed")
    });
    for text in ["ask mode", "openai:test in", "+49 more"] {
        assert_contains!(screen, text);
    }
}

#[test]
fn spans_have_their_styles_and_no_escape_codes() {
    let spans = json!([[
        {"text": "\x1b]52;c;aGk=\x07\x1b[2Jplain\r\n "},
        {"text": "loud", "color": "error", "bold": true},
        {"text": "soft", "color": "#ff8000", "italic": true},
    ]]);
    let (terminal, _project, _server) = open_probe(&json!({"widgets": [ticking(reply(spans))]}));
    terminal.wait_for_all(&["loudsoft", "plain"]);
    assert_lacks!(terminal.output(), "\x1b]52");
    let (loud, soft) = (terminal.cell_of("loud"), terminal.cell_of("soft"));
    assert_eq!((loud.fgcolor(), loud.bold()), (vt100::Color::Idx(1), true));
    assert_eq!(
        (soft.fgcolor(), soft.italic()),
        (vt100::Color::Idx(208), true)
    );
}

#[test]
fn a_widget_with_an_interval_redraws_by_itself() {
    let (terminal, _project, _server) =
        open_probe(&json!({"widgets": [ticking(json!({"op": "count"}))]}));
    terminal.wait_until("it has counted to 3", |text| {
        let count = text.lines().find_map(|row| row.strip_prefix("  probe ┆ "));
        count.is_some_and(|count| count.parse::<u32>().unwrap() >= 3)
    });
}

#[test]
fn a_failed_redraw_keeps_the_last_view_marked_as_stale() {
    let mut widget = ticking(json!({"op": "read", "path": "state.txt"}));
    widget["name"] = json!("state");
    let script = json!({"capabilities": {"read": ["state.txt"]}, "widgets": [widget]});
    let (terminal, project, _server) = open_probe(&script);
    let state = project.write("state.txt", "all green");
    terminal.wait_for("probe ┆ all green");
    assert!(!terminal.cell_of("all green").dim());
    std::fs::remove_file(state).unwrap();
    terminal.wait_for("probe (stale) ┆ all green");
    assert!(terminal.cell_of("all green").dim());
    project.write("state.txt", "back");
    terminal.wait_for("probe ┆ back");
}

#[test]
fn a_looping_widget_delays_neither_typing_nor_a_turn_nor_leaving() {
    let stuck = json!({"name": "stuck", "run": {"op": "loop"}});
    let project = with_probe(&json!({"widgets": [stuck, ticking(reply("alive"))]}));
    let server = Server::new([Reply::text("Done.")]);
    let mut terminal = open(&project, &server, &[]);
    terminal.wait_for("alive");
    terminal.send("typed");
    terminal.wait_for("│ › typed");
    terminal.send("\r");
    assert_lacks!(settled(&terminal, "Done."), "stale");
    terminal.send(CTRL_D);
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn the_sidebar_comes_and_goes_with_the_todo_list() {
    let items = json!([
        {"text": "Read the parser", "status": "done"},
        {"text": "Fix the handling of carriage returns", "status": "active"},
    ]);
    let project = Project::new();
    project.share_compiled_code();
    let server = Server::new([
        Reply::call("todo", json!({"items": items})),
        Reply::text("Done."),
    ]);
    let mut terminal = open_wide(&project.command_for(&server, &[]));
    let has_sidebar = |text: &str| text.lines().next().is_some_and(|row| row.contains('│'));
    assert!(!has_sidebar(&terminal.text()));
    terminal.send("Plan.\r");
    settled(&terminal, "Done.");
    terminal.wait_for_all(&["│  ● Fix the handling of carriage\n", "│    returns\n"]);
    terminal.resize(60, 12);
    assert_lacks!(terminal.wait_for("┆ ● Fix the handling"), "┆ ✓");
    terminal.resize(110, 24);
    terminal.wait_until("the sidebar is back", has_sidebar);
    terminal.send("/todo clear\r");
    terminal.wait_until("the sidebar goes", |text| !has_sidebar(text));
}
