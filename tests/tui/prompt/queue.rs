//! Messages that are written while a turn runs.

use super::*;

/// A turn whose one call lasts until the file `go` exists.
fn held(project: &Project) -> (Terminal, Server) {
    project.settings(&json!({"permissions": {"allow": ["bash"]}}));
    let command = "echo HOLD$((1+1)); until [ -e go ]; do sleep 0.02; done";
    let server = Server::new([Reply::bash(command), Reply::text("Got it.")]);
    let terminal = open(project, &server, &["Start."]);
    terminal.wait_for("HOLD2");
    (terminal, server)
}

#[test]
fn queued_messages_reach_the_model_in_order_at_the_next_step() {
    let project = Project::new();
    project.write("a.txt", "the mentioned file");
    let (mut terminal, server) = held(&project);
    terminal.send("Also this\rAnd @a.txt ");
    terminal.wait_for("Enter queues it");
    terminal.send("\r");
    terminal.wait_for("› Also this · queued 1/2\n  › And @a.txt · queued 2/2 · ↑ to edit");
    project.write("go", "");
    assert_lacks!(settled(&terminal, "Got it."), "queued");

    assert_eq!(server.requests().len(), 2);
    let request = server.last_request().text();
    let places = ["HOLD2", "Also this", "And @a.txt", "the mentioned file"];
    assert!(
        places.map(|text| request.find(text).unwrap()).is_sorted(),
        "{request}"
    );
}

#[test]
fn the_newest_can_be_taken_back() {
    let project = Project::new();
    let (mut terminal, server) = held(&project);
    terminal.send(&format!("Keep this\rNot this\r{UP}"));
    terminal.wait_for_all(&["│ › Not this", "› Keep this · queued\n"]);
    project.write("go", "");
    settled_with(&terminal, &["Got it.", "│ › Not this"]);
    assert_contains!(server.last_request().text(), "Keep this");
    assert_lacks!(server.last_request().text(), "Not this");
}

#[test]
fn an_interrupt_puts_all_that_waits_back_above_the_draft() {
    for key in [ESC, CTRL_C] {
        let project = Project::new();
        let (mut terminal, server) = held(&project);
        terminal.send("one\r");
        terminal.paste(&numbered_lines(20));
        terminal.send("\rthree");
        terminal.wait_for("│ › three");
        terminal.send(key);
        settled(&terminal, "│   [Paste #1 · 20 lines]");
        terminal.send("!\r");
        settled(&terminal, "Got it.");
        let whole = json!(format!("one\n{}\nthree!", numbered_lines(20)));
        assert_contains!(server.last_request().text(), whole);
    }
}

#[test]
fn a_message_that_misses_the_turn_starts_the_next() {
    let project = Project::new();
    let go = project.root.join("go");
    let mut replies = ["First.", "Second."].into_iter();
    let server = Server::scripted(move |_| {
        fs::write(go.with_file_name("asked"), "").unwrap();
        eventually("the test lets it answer", || go.exists());
        Reply::text(replies.next().unwrap())
    });
    let mut terminal = open(&project, &server, &["Start."]);
    eventually("the model is asked", || project.exists("asked"));
    terminal.send("Late\r");
    terminal.wait_for("› Late · queued");
    project.write("go", "");
    assert_lacks!(settled(&terminal, "Second."), "queued");
    assert_eq!(
        server.last_request().messages().last().unwrap()["content"],
        "Late"
    );
}
