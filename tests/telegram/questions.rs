//! Approvals and other questions.

use serde_json::{Value, json};

use super::{FIRST, Gateway, SECOND, buttons, text_of};
use crate::{
    assert_contains,
    support::{Reply, Server, eventually},
};

const CLOSED: &str = "That question is no longer open.";

#[test]
fn only_the_asked_users_press_approves_a_call_and_only_that_call() {
    let replies = [
        Reply::bash("touch one"),
        Reply::bash("touch two"),
        Reply::text("Done."),
    ];
    let gateway = Gateway::started(Server::new(replies), &[]);
    gateway.write(FIRST, "Go.");
    let first = gateway.hear(FIRST, "touch one");
    for other in [SECOND, 99] {
        let receipt = gateway.press(other, &first, "Allow");
        assert_eq!(receipt, "This question is not for you.");
    }
    let mut copied = first.clone();
    copied["chat"]["id"] = SECOND.into();
    assert_eq!(gateway.press(SECOND, &copied, "Allow"), CLOSED);
    gateway.write(FIRST, "yes");
    gateway.hear(FIRST, "First answer the question above");
    assert!(!gateway.project.exists("one"));

    assert_eq!(gateway.press(FIRST, &first, "Allow"), Value::Null);
    let second = gateway.hear(FIRST, "touch two");
    eventually("the buttons show the answer", || {
        buttons(&gateway.hear(FIRST, "touch one"))[0]["text"] == "✓ Allow"
    });
    assert_eq!(gateway.press(FIRST, &first, "Allow"), CLOSED);
    gateway.press(FIRST, &second, "Deny");
    gateway.hear(FIRST, "Done.");
    assert!(gateway.project.exists("one") && !gateway.project.exists("two"));
}

#[test]
fn a_long_diff_comes_before_its_buttons_and_stop_closes_the_question() {
    let content = String::from_iter((0..600).map(|line| format!("line {line}\n")));
    let write = Reply::call("write", json!({ "path": "long.txt", "content": content }));
    let gateway = Gateway::started(Server::new([write]), &[]);
    gateway.write(FIRST, "Go.");
    let last = gateway.hear(FIRST, "+line 599");
    let first = gateway.hear(FIRST, "Allow write?");
    assert_contains!(text_of(&first), "long.txt");
    assert!(buttons(&first).is_empty());
    gateway.write(FIRST, "/stop");
    gateway.hear(FIRST, "Stopped.");
    assert_eq!(gateway.press(FIRST, &last, "Allow"), CLOSED);
    assert!(!gateway.project.exists("long.txt"));
}

#[test]
fn a_models_question_takes_a_button_a_number_or_words() {
    let ask = |question| {
        let input = json!({ "question": question, "options": ["Tabs", "Spaces"] });
        Reply::call("ask_user", input)
    };
    let replies = [ask("One?"), ask("Two?"), ask("Three?"), Reply::text("Ok.")];
    let gateway = Gateway::started(Server::new(replies), &[]);
    gateway.write(FIRST, "Go.");
    gateway.press(FIRST, &gateway.hear(FIRST, "One?"), "1. Tabs");
    gateway.hear(FIRST, "Two?");
    gateway.write(FIRST, "2");
    gateway.hear(FIRST, "Three?");
    gateway.write(FIRST, "Neither");
    gateway.hear(FIRST, "Ok.");
    let results = gateway.model.last_request().tool_results();
    assert_eq!(results.len(), 3);
    for (result, answer) in results.iter().zip(["Tabs", "Spaces", "Neither"]) {
        assert_contains!(result, answer);
    }
}

#[test]
fn plan_mode_outlasts_a_restart_and_an_approved_plan_is_carried_out() {
    let replies = ["1. Read\n2. Write", "Carried out."].map(Reply::text);
    let mut gateway = Gateway::started(Server::new(replies), &[]);
    gateway.write(FIRST, "/mode plan");
    gateway.hear(FIRST, "The mode is now plan");
    gateway.kill();
    gateway.start(&[]);
    gateway.write(FIRST, "Go.");
    let question = gateway.hear(FIRST, "Carry out this plan?");
    gateway.press(FIRST, &question, &text_of(&buttons(&question)[0]));
    gateway.hear(FIRST, "Carried out.");
}
