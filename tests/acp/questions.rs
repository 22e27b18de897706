//! Approvals and other questions, as buttons, forms and typed answers.

use serde_json::{Value, json};

use super::editor::{Editor, each};
use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

fn touch(file: &str) -> Reply {
    Reply::call("bash", json!({ "command": format!("touch {file}") }))
}

fn colours() -> Reply {
    let input = json!({ "question": "Which colour?", "options": ["Red", "Blue"] });
    Reply::call("ask_user", input)
}

fn last_result(server: &Server) -> String {
    server.last_request().tool_results().pop().unwrap()
}

#[test]
fn only_an_allowing_option_lets_a_call_run() {
    let selected = |id: &str| json!({ "outcome": { "outcome": "selected", "optionId": id } });
    for (key, response, runs) in [
        ("result", selected("yes"), true),
        ("result", selected("no"), false),
        ("result", selected("unheard of"), false),
        ("error", json!({ "code": -32601, "message": "No." }), false),
    ] {
        let project = Project::new();
        let server = Server::new([touch("made"), Reply::text("Done.")]);
        let mut editor = Editor::in_session(&project, &server, &[]);
        let turn = editor.begin("Go.");
        let question = editor.asked();
        let (call, options) = (
            &question["params"]["toolCall"],
            &question["params"]["options"],
        );
        assert_eq!(call["toolCallId"], editor.calls()[0]["toolCallId"]);
        assert_eq!(
            call["content"][1]["content"]["text"],
            "```sh\ntouch made\n```"
        );
        let kinds = json!(["allow_once", "allow_always", "reject_once"]);
        assert_eq!(each(options, "kind"), kinds);
        editor.send(json!({ "id": question["id"], key: response }));
        editor.ends(turn, "end_turn");
        assert_eq!(project.exists("made"), runs, "{response}");
    }
}

#[test]
fn always_settles_the_next_such_call() {
    let project = Project::new();
    let server = Server::new([touch("a"), touch("a"), Reply::text("Done.")]);
    let mut editor = Editor::in_session(&project, &server, &[]);
    let turn = editor.begin("Go.");
    let question = editor.asked();
    editor.press(&question, "always");
    editor.ends(turn, "end_turn");
    assert_eq!(
        each(&json!(editor.calls()), "status"),
        json!(["completed", "completed"])
    );
}

#[test]
fn cancelling_withdraws_a_question_and_a_late_yes_does_nothing() {
    let project = Project::new();
    let server = Server::new([touch("made"), Reply::text("Back.")]);
    let mut editor = Editor::in_session(&project, &server, &[]);
    let turn = editor.begin("Go.");
    let question = editor.asked();
    editor.cancel();
    let withdrawal = editor.until(|it| it["method"] == "$/cancel_request");
    assert_eq!(withdrawal["params"]["requestId"], question["id"]);
    editor.ends(turn, "cancelled");
    editor.press(&question, "yes");
    assert_eq!(editor.prompt("Again."), "Back.");
    assert!(!project.exists("made"));
}

#[test]
fn a_subagents_edit_is_approved_and_shown_with_its_diff() {
    let project = Project::new();
    let folder = project.write("deep/keep", "").with_file_name("");
    let server = Server::new([
        Reply::call("subagent", json!({ "task": "Write it." })),
        Reply::call("write", json!({ "path": "a.txt", "content": "new\n" })),
        Reply::text("Written."),
        Reply::text("Done."),
    ]);
    let mut editor = Editor::plain(&project, &server);
    editor.open_with(json!({ "cwd": folder, "mcpServers": [] }));
    let turn = editor.begin("Go.");
    let question = editor.asked();
    let content = &question["params"]["toolCall"]["content"];
    let diff = json!({ "type": "diff", "path": folder.join("a.txt"), "newText": "new\n" });
    assert_contains!(content[0], "The subagent");
    assert_eq!(content[1], diff);
    editor.press(&question, "yes");
    editor.ends(turn, "end_turn");

    let calls = json!(editor.calls());
    assert_eq!(calls[1]["title"], "Subagent 1: write a.txt");
    assert_eq!(calls[1]["content"][0], diff);
    assert_eq!(each(&calls, "status"), json!(vec!["completed"; 3]));
}

#[test]
fn an_approved_plan_is_carried_out_in_the_same_prompt() {
    let project = Project::new();
    let server = Server::new([Reply::text("1. Read\n2. Write"), Reply::text("Done.")]);
    let mut editor = Editor::in_session(&project, &server, &["--mode", "plan"]);
    let turn = editor.begin("Plan it.");
    let question = editor.asked();
    assert_eq!(question["params"]["toolCall"]["kind"], "switch_mode");
    editor.press(&question, "0");
    editor.ends(turn, "end_turn");
    assert!(editor.said().ends_with("Done."));
    assert_ne!(
        editor.updates_of("current_mode_update")[0]["currentModeId"],
        "plan"
    );
}

#[test]
fn without_forms_a_choice_is_buttons_and_text_is_the_next_message() {
    let project = Project::new();
    let server = Server::new([colours(), colours(), Reply::text("Done.")]);
    let mut editor = Editor::in_session(&project, &server, &[]);
    let turn = editor.begin("Go.");
    let question = editor.asked();
    let names = each(&question["params"]["options"], "name");
    assert_eq!(names, json!(["Red", "Blue", "Type an answer", "Cancel"]));
    editor.press(&question, "1");
    let question = editor.asked();
    assert_contains!(last_result(&server), "Blue");
    editor.press(&question, "type");
    editor.ends(turn, "end_turn");
    assert_contains!(editor.said(), "Your next message is the answer.");

    assert_eq!(editor.prompt("Teal"), "Done.");
    assert_contains!(last_result(&server), "Teal");
}

#[test]
fn with_forms_a_question_is_one() {
    let accept = |content: Value| json!({ "action": "accept", "content": content });
    let project = Project::new();
    let server = Server::new([colours(), Reply::text("A."), colours(), Reply::text("B.")]);
    let command = project.command_for(&server, &["acp"]);
    let mut editor = Editor::start(command, json!({ "elicitation": { "form": {} } }));
    editor.open(&project);
    for (result, answer) in [
        (accept(json!({ "choice": "1", "text": "" })), "Blue"),
        (accept(json!({ "text": "Teal" })), "Teal"),
    ] {
        let turn = editor.begin("Go.");
        let question = editor.asked();
        assert_eq!(
            question["params"]["message"],
            "The model asks: Which colour?"
        );
        let choice = &question["params"]["requestedSchema"]["properties"]["choice"];
        assert_eq!(each(&choice["oneOf"], "title"), json!(["Red", "Blue"]));
        editor.send(json!({ "id": question["id"], "result": result }));
        editor.ends(turn, "end_turn");
        assert_contains!(last_result(&server), answer);
    }
}

#[test]
fn undo_asks_and_then_restores_the_files() {
    let project = Project::new();
    let server = Server::new([touch("made"), Reply::text("Done.")]);
    let mut editor = Editor::in_session(&project, &server, &["-y"]);
    editor.prompt("Go.");
    assert!(project.exists("made"));
    let turn = editor.begin("/undo");
    let question = editor.asked();
    editor.press(&question, "0");
    editor.ends(turn, "end_turn");
    assert!(!project.exists("made"));
}
