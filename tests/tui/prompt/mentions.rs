//! Files, folders and images that a message names.

use super::*;

fn project() -> Project {
    let project = Project::new();
    project.write("src/main.rs", "the main file\n");
    project.write("src/deep/$id.rs", "the deep file\n");
    project.write("my notes/to do.txt", "the spaced file\n");
    project.write("target/main.o", "the ignored file\n");
    project.write(".gitignore", "target\n");
    project
}

/// Sends the draft, and returns the whole request.
fn sent(terminal: &mut Terminal, server: &Server) -> String {
    terminal.send("\r");
    settled(terminal, "Got it.");
    server.last_request().text()
}

#[test]
fn a_few_letters_find_a_file_and_the_model_gets_its_content() {
    for (letters, mention, content) in [
        ("smain", "@src/main.rs", "the main file"),
        ("TODO", "@\"my notes/to do.txt\"", "the spaced file"),
        ("\"to do", "@\"my notes/to do.txt\"", "the spaced file"),
        ("$id", "@src/deep/$id.rs", "the deep file"),
        ("./target/m", "@./target/main.o", "the ignored file"),
    ] {
        let (project, server) = (project(), listener());
        let mut terminal = open(&project, &server, &[]);
        terminal.send(&format!("Explain @{letters}\t"));
        terminal.wait_for(&format!("│ › Explain {mention} "));
        assert_contains!(sent(&mut terminal, &server), content);
    }
}

#[test]
fn the_menu_hides_what_git_or_a_rule_does_and_enter_takes_the_choice() {
    let (project, server) = (project(), listener());
    project.write("main.key", "a key");
    project.write("docs/old/main.md", "the chosen file");
    project.settings(&json!({"permissions": {"deny": ["read(*.key)"]}}));
    let mut terminal = open(&project, &server, &[]);
    terminal.send("@main");
    let screen =
        terminal.wait_for("─ ↑↓ choose · Tab accepts\n  › src/main.rs\n    docs/old/main.md\n╭");
    assert_lacks!(screen, "main.key");
    terminal.send(&format!("{DOWN}\r"));
    terminal.wait_for("│ › @docs/old/main.md ");
    terminal.send("and @main.key");
    let request = sent(&mut terminal, &server);
    assert_contains!(request, "the chosen file");
    assert_lacks!(request, "a key");
    assert_contains!(terminal.text(), "Refused");
}

#[test]
fn a_folder_opens_in_the_menu_and_is_attached_as_a_list() {
    let (project, server) = (project(), listener());
    let mut terminal = open(&project, &server, &[]);
    terminal.send("@myno\t");
    terminal.wait_until("the folder's files show", |text| {
        text.contains("│ › @\"my notes/\"") && text.contains("  my notes/to do.txt")
    });
    let request = sent(&mut terminal, &server);
    assert_contains!(request, "to do.txt");
    assert_lacks!(request, "the spaced file");
}

#[test]
fn a_path_typed_in_full_is_attached_once_and_other_words_are_left_alone() {
    let (project, server) = (project(), listener());
    let mut terminal = open(&project, &server, &[]);
    terminal.send("Ask @nobody or a@b.c (@src/main.rs:1), then @src/main.rs");
    terminal.wait_for("› src/main.rs");
    assert_eq!(
        sent(&mut terminal, &server)
            .matches("the main file")
            .count(),
        1
    );
    assert_lacks!(terminal.text(), "Sent without");
}

#[test]
fn the_first_message_can_mention_a_file() {
    let (project, server) = (project(), listener());
    settled(
        &open(&project, &server, &["Explain @src/main.rs."]),
        "Got it.",
    );
    assert_contains!(server.last_request().text(), "the main file");
}

#[test]
fn a_file_outside_the_workspace_is_attached_only_with_approval() {
    let (project, server) = (project(), listener());
    project.write(project.user.join("diary.txt"), "the outside file");
    let mut terminal = open(&project, &server, &[]);
    terminal.send("@~/dia\t");
    terminal.wait_for("│ › @~/diary.txt ");
    terminal.send("\r");
    asked(&terminal);
    assert!(server.requests().is_empty());
    assert_contains!(sent(&mut terminal, &server), "the outside file");
}

#[test]
fn a_dropped_image_is_attached() {
    let (project, server) = (project(), listener());
    let path = project.write(project.user.join("my shot.png"), PNG);
    let mut terminal = open(&project, &server, &[]);
    terminal.send("See");
    terminal.paste(&path.display().to_string().replace(' ', "\\ "));
    terminal.wait_for("│ › See @\"");
    assert_contains!(sent(&mut terminal, &server), PNG_URL);
}

#[test]
fn an_image_that_cannot_be_attached_is_named() {
    let (project, server) = (project(), listener());
    project.write("fake.png", "text");
    let mut terminal = open(&project, &server, &[]);
    terminal.send("@gone.png and @fake.png ");
    assert_lacks!(sent(&mut terminal, &server), "image_url");
    assert_contains!(terminal.text(), "Sent without gone.png: no such path here.");
    assert_contains!(terminal.text(), "cannot attach fake.png: it is not a PNG");
}
