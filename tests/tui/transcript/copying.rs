//! What reaches the clipboard.

use base64::{Engine, engine::general_purpose::STANDARD};

use super::*;

/// What the terminal was last told to copy.
fn clipboard(terminal: &Terminal) -> Option<String> {
    let output = terminal.output();
    let (data, _) = output.rsplit_once("\x1b]52;c;")?.1.split_once('\x07')?;
    String::from_utf8(STANDARD.decode(data).ok()?).ok()
}

#[test]
fn a_drag_copies_text_as_it_was_written_in_either_direction() {
    let sentence = "A long sentence wraps. ".repeat(6) + "End.";
    let code = format!("all:\n\tcc {} -o z", "file.c ".repeat(14));
    let server = Server::new([Reply::text(format!(
        "{sentence}\n\n```\n{code}\n```\nDone."
    ))]);
    let project = Project::new();
    let mut terminal = after_turn(&project, &server);
    let (first, last) = (locate(&terminal, "long"), locate(&terminal, "z"));
    let all = locate(&terminal, "all:");
    for ((x, y), (to_x, to_y), expected) in [
        (first, last, format!("{}\n\n{code}", &sentence[2..])),
        (last, all, code.clone()),
    ] {
        terminal.send(&format!(
            "\x1b[<0;{x};{y}M\x1b[<32;{to_x};{to_y}M\x1b[<0;{to_x};{to_y}m"
        ));
        terminal.wait_for(&format!("Copied {} lines", expected.lines().count()));
        assert_eq!(clipboard(&terminal), Some(expected));
        assert!(terminal.cell_of("all:").inverse());
    }
    terminal.send("x");
    eventually("nothing is selected", || {
        !terminal.cell_of("all:").inverse()
    });
}

#[test]
fn the_last_reply_is_copied_as_markdown() {
    let (project, server) = (Project::new(), Server::new([Reply::text("**語** Done.")]));
    let mut terminal = open(&project, &server, &[]);
    terminal.send("/copy\r");
    terminal.wait_for("There is no reply to copy yet.");
    assert_eq!(clipboard(&terminal), None);
    terminal.send("Go.\r");
    settled(&terminal, "Done.");
    terminal.send("/copy\r");
    terminal.wait_for("Copied the last reply");
    assert_eq!(clipboard(&terminal).as_deref(), Some("**語** Done."));
}
