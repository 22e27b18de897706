//! What other programs bring to the draft: the user's editor, and the clipboard's reader.

use std::env;

use super::*;

const CTRL_G: &str = "\x07";
const CTRL_V: &str = "\x16";

fn open_with(project: &Project, server: &Server, variables: &[(&str, &str)]) -> Terminal {
    let mut command = project.command_for(server, &[]);
    let path = format!(
        "{}/bin:{}",
        project.user.display(),
        env::var("PATH").unwrap()
    );
    command.env("PATH", path).envs(variables.iter().copied());
    let terminal = Terminal::start(&command);
    terminal.wait_for(EMPTY_PROMPT);
    terminal
}

#[test]
fn the_editor_has_the_terminal_and_the_whole_draft() {
    let (project, server) = (Project::new(), listener());
    let body = r#"echo "$1 is ready"; read word; cp "$2" seen
        { printf '\357\273\277%s\r\n' "$word"; cat "$2"; } > saved; mv saved "$2""#;
    script(&project, "edit", body);
    let variables = [("VISUAL", "edit 'My editor'"), ("EDITOR", "false")];
    let mut terminal = open_with(&project, &server, &variables);
    terminal.send("See ");
    terminal.paste(&numbered_lines(20));
    terminal.send(CTRL_G);
    terminal.wait_for("My editor is ready");
    terminal.send("Hello\r");
    terminal.wait_for("│   See [Paste #1 · 20 lines]");
    let draft = format!("See {}", numbered_lines(20));
    assert_eq!(project.read("seen"), format!("{draft}\n"));
    assert_eq!(submit(&mut terminal, &server), format!("Hello\n{draft}"));
}

#[test]
fn an_editor_that_fails_leaves_the_draft() {
    for (editor, problem) in [
        (
            "spoil",
            "The draft is unchanged: `spoil` ended with exit status: 1.",
        ),
        (
            "absent",
            "No editor `absent`. Set VISUAL or EDITOR to yours.",
        ),
    ] {
        let (project, server) = (Project::new(), listener());
        script(&project, "spoil", r#"echo spoiled > "$1"; exit 1"#);
        let mut terminal = open_with(&project, &server, &[("VISUAL", ""), ("EDITOR", editor)]);
        terminal.send(&format!("kept{CTRL_G}"));
        terminal.wait_for(problem);
        assert_eq!(submit(&mut terminal, &server), "kept");
    }
}

#[test]
fn an_image_from_the_clipboard_is_sent_unless_its_tag_is_erased() {
    let (project, server) = (Project::new(), listener());
    script(&project, "wl-paste", "cat clipboard");
    let mut terminal = open_with(&project, &server, &[("WAYLAND_DISPLAY", "test")]);
    for (image, tag) in [(PNG, "[Image #1]"), (b"GIF89a\xff", "[Image #2]")] {
        project.write("clipboard", image);
        terminal.send(CTRL_V);
        terminal.wait_for(tag);
    }
    terminal.send("\x7f\x7fis broken\r");
    settled(&terminal, "Got it.");
    let request = server.last_request().text();
    assert_contains!(request, PNG_URL);
    assert_contains!(request, "[Image #1] is broken");
    assert_lacks!(request, "image/gif");

    terminal.send(CTRL_D);
    assert_eq!(terminal.exit_code(), 0);
    assert_contains!(
        project.read(project.home.join("history.jsonl")),
        "\"is broken\""
    );
}

#[test]
fn a_clipboard_with_no_image_says_so() {
    for (reader, problem) in [
        ("exit 1", "The clipboard has no image"),
        ("echo some text", "The clipboard has no image"),
        (r"printf 'BM\377'", "it is not a PNG"),
    ] {
        let (project, server) = (Project::new(), listener());
        script(&project, "wl-paste", reader);
        let mut terminal = open_with(&project, &server, &[("WAYLAND_DISPLAY", "test")]);
        terminal.send(CTRL_V);
        terminal.wait_for_all(&[problem, EMPTY_PROMPT]);
    }
}
