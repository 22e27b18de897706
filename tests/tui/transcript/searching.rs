//! Finding text in the transcript.

use super::*;

const CTRL_S: &str = "\x13";
const CTRL_U: &str = "\x15";

#[test]
fn a_search_steps_through_matches_and_leaves_the_draft_alone() {
    let filler = "filler\n".repeat(60);
    let reply = format!("Émile **one**\n{filler}émile two\n{filler}Done.");
    let (project, server) = (Project::new(), Server::new([Reply::text(reply)]));
    let mut terminal = after_turn(&project, &server);
    terminal.send(&format!("my draft{CTRL_S}émile"));
    terminal.wait_until("it is found", |text| {
        text.contains("émile two") && text.contains(": émile")
    });
    assert!(terminal.cell_of("émile two").inverse());
    for (key, shown) in [("\r", "Émile one"), (UP, "émile two"), (DOWN, "Émile one")] {
        terminal.send(key);
        terminal.wait_for(shown);
    }
    terminal.send(&format!("{CTRL_U}Émile two"));
    terminal.wait_for("No match");
    terminal.send(&format!("{CTRL_U}émile one"));
    terminal.wait_until("it spans markup", |text| {
        text.contains(": émile one") && text.contains("↑ older")
    });
    terminal.send(ESC);
    let screen = terminal.wait_until("it closes", |text| !text.contains("Search:"));
    assert_contains!(screen, "Émile one");
    assert_contains!(screen, "› my draft ");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_match_in_folded_output_is_unfolded_while_it_is_the_current_one() {
    let server = Server::new([
        Reply::call("read", json!({"path": "a.txt"})),
        Reply::text("Done."),
    ]);
    let project = Project::new();
    project.write("a.txt", "hay\nneedle here\n");
    let mut terminal = after_turn(&project, &server);
    terminal.send(&format!("{CTRL_S}needle"));
    terminal.wait_for("needle here");
    terminal.send("s");
    assert_lacks!(terminal.wait_for("No match"), "needle here");
}
