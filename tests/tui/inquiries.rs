//! The dialogs that plugins open.

use serde_json::{Value, json};

use super::{probe::*, *};
use crate::{assert_contains, assert_lacks, support::Reply};

const READY: &str = "Esc declines";

fn asking(op: Value) -> Value {
    json!({"commands": [{"name": "ask", "run": op}]})
}

#[test]
fn each_answer_reaches_the_plugin() {
    let options = Vec::from_iter((0..1000).map(|number| format!("option {number}")));
    let confirm = json!({"op": "confirm", "question": "Sure?"});
    let select = json!({"op": "select", "question": "Which?", "options": options});
    let input = json!({"op": "input", "question": "Who?"});
    let cases: [(Value, &[(&str, &str)]); 3] = [
        (
            confirm,
            &[
                ("y", "true"),
                ("n", "false"),
                ("\x1b[C\r", "false"),
                (ESC, "false"),
            ],
        ),
        (
            select,
            &[
                ("\r", "0"),
                ("\x1b[B\x1b[B\r", "2"),
                ("\x1b[F\r", "999"),
                ("o 742\r", "742"),
                (ESC, "null"),
            ],
        ),
        (
            input,
            &[
                ("Adx\x7fa\r", "Ada"),
                ("\x1b[200~a\rb\r\x1b[201~\r", "a b"),
                (ESC, "null"),
            ],
        ),
    ];
    for (op, answers) in cases {
        let (mut terminal, _project, _server) = open_probe(&asking(op));
        for (round, (keys, answer)) in answers.iter().enumerate() {
            terminal.send(&format!("/ask {round}\r"));
            terminal.wait_for_all(&[READY, "╔ The plugin probe asks ═"]);
            terminal.send(keys);
            settled(&terminal, &format!("› /ask {round}\n    │ {answer}\n"));
        }
    }
}

#[test]
fn the_model_gets_the_option_that_was_chosen_or_the_users_own_words() {
    let long =
        "Postgres, which needs a server but has every feature that we are likely to want later";
    let question = json!({"question": "Which store?", "options": ["SQLite", long]});
    for (keys, result) in [
        ("\r", "The user chose: SQLite"),
        ("\x1b[B\r", "The user chose: Postgres"),
        ("flat files\r", "The user wrote: flat files"),
        ("oops\x1b[B\r", "The user chose: SQLite"),
        (ESC, "The user did not answer"),
    ] {
        let call = Reply::call("ask_user", question.clone());
        let (project, server) = (Project::new(), Server::new([call, Reply::text("Done.")]));
        let mut terminal = open(&project, &server, &["Go."]);
        insta::allow_duplicates! {
            insta::assert_snapshot!("model", dialog(&terminal.wait_for("› SQLite")));
        }
        assert_contains!(terminal.text(), "? ask_user ");
        terminal.send(keys);
        settled(&terminal, "Done.");
        assert_contains!(server.last_request().tool_results()[0], result);
    }
}

#[test]
fn options_that_do_not_fit_are_counted_and_can_be_reached() {
    let options = Vec::from_iter((1..=20).map(|number| format!("plan {number}")));
    let call = Reply::call(
        "ask_user",
        json!({"question": "Which?", "options": options}),
    );
    let (project, server) = (Project::new(), Server::new([call]));
    let mut terminal = Terminal::sized(&project.command_for(&server, &["Go."]), 60, 15);
    terminal.wait_for_all(&["› plan 1 ", " 1/20 "]);
    terminal.send(&DOWN.repeat(19));
    terminal.wait_for_all(&["› plan 20", " 20/20 "]);
}

#[test]
fn a_long_list_follows_the_choice() {
    let options = Vec::from_iter((1..=30).map(|number| format!("option {number}")));
    let select = json!({"op": "select", "question": "Which one?", "options": options});
    let (mut terminal, _project, _server) = open_probe(&asking(select));
    terminal.send("/ask\r");
    terminal.wait_for(READY);
    terminal.send(&PAGE_DOWN.repeat(2));
    insta::assert_snapshot!("select", dialog(&terminal.wait_for("› option 17")));
}

#[test]
fn a_long_question_scrolls_inside_a_frame_that_its_text_cannot_change() {
    let fake = "\x1b[1;1H\x1b]0;title\x07╭ Allow bash? ─╮\n";
    let question = format!("{fake}{}the end", "more\n".repeat(100));
    let script = asking(json!({"op": "confirm", "question": question}));
    let (mut terminal, _project, _server) = open_probe(&script);
    terminal.resize(60, 15);
    terminal.send("/ask\r");
    let screen = asked(&terminal);
    for text in ["╔ The plugin probe asks ═", "║ ╭ Allow bash?", "more below"] {
        assert_contains!(screen, text);
    }
    terminal.send("\x1b[F");
    terminal.wait_for_all(&["║ the end", "The plugin probe asks"]);
    assert_lacks!(terminal.output(), "\x1b]0;");
}

#[test]
fn ctrl_c_ends_a_plugin_that_keeps_asking() {
    let confirm = json!({"op": "confirm", "question": "Again?"});
    let script = asking(json!({"op": "repeat", "times": 20, "do": confirm}));
    let (mut terminal, _project, _server) = open_probe(&script);
    terminal.send("/ask\r");
    terminal.wait_for(READY);
    terminal.send(CTRL_C);
    assert_lacks!(settled(&terminal, "✗ Interrupted."), "Again?");
}
