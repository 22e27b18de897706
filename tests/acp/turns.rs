//! Prompts, what streams back, commands, and cancelling.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::editor::{Editor, each, words};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, eventually, is_running},
};

#[test]
fn a_turn_streams_thoughts_calls_diffs_a_plan_and_usage() {
    let project = Project::new();
    project.share_compiled_code();
    let file = project.write("a.txt", "one\ntwo\n```\n");
    let edit = json!({ "path": "a.txt", "old_text": "two", "new_text": "2" });
    let items = json!({ "items": [{ "text": "Edit", "status": "done" }] });
    let server = Server::new([
        Reply::call("read", json!({ "path": "a.txt" })).reasoning("Look first."),
        Reply::call("edit", edit),
        Reply::call("write", json!({ "path": "b.txt", "content": "new" })),
        Reply::call("todo", items),
        Reply::text("All **done**."),
    ]);
    let mut editor = Editor::in_session(&project, &server, &["--mode", "edit"]);

    assert_eq!(editor.prompt("Go."), "All **done**.");
    assert_eq!(editor.text_of("agent_thought_chunk"), "Look first.");
    let calls = json!(editor.calls());
    assert_eq!(
        each(&calls, "kind"),
        json!(["read", "edit", "edit", "think"])
    );
    assert_eq!(each(&calls, "status"), json!(vec!["completed"; 4]));
    assert_eq!(calls[0]["title"], "read a.txt");
    assert_eq!(calls[0]["locations"], json!([{ "path": file }]));
    let output = calls[0]["content"][0]["content"]["text"].as_str().unwrap();
    assert!(
        output.starts_with("````\n") && output.ends_with("\n````"),
        "{output}"
    );
    let (old, new) = ("one\ntwo\n```\n", "one\n2\n```\n");
    let diff = json!({ "type": "diff", "path": file, "oldText": old, "newText": new });
    assert_eq!(calls[1]["content"][0], diff);
    let created = json!({ "type": "diff", "path": project.root.join("b.txt"), "newText": "new" });
    assert_eq!(calls[2]["content"][0], created);
    let entries = json!([{ "content": "Edit", "priority": "medium", "status": "completed" }]);
    assert_eq!(editor.updates_of("plan")[0]["entries"], entries);
    let usage = editor.updates_of("usage_update").pop().unwrap();
    assert!((1..usage["size"].as_u64().unwrap()).contains(&usage["used"].as_u64().unwrap()));
}

#[test]
fn images_embedded_text_and_linked_files_reach_the_model() {
    let project = Project::new();
    let linked = project.write("my notes.txt", "linked words");
    let uri = format!("file://{}", linked.display()).replace(' ', "%20");
    let png = BASE64_STANDARD.encode(b"\x89PNG\r\n\x1a\npixels");
    let server = Server::new([Reply::text("Seen.")]);
    let mut editor = Editor::in_session(&project, &server, &[]);
    let buffer = json!({ "uri": "file:///draft.rs#L2:3", "text": "unsaved words" });
    let prompt = json!([
        { "type": "text", "text": "Compare " },
        { "type": "resource_link", "name": "my notes.txt", "uri": uri },
        { "type": "text", "text": " with" },
        { "type": "resource", "resource": buffer },
        { "type": "text", "text": "." },
        { "type": "image", "mimeType": "image/jpeg", "data": png },
    ]);
    editor.call("session/prompt", json!({ "prompt": prompt }));

    let sent = server.last_request().body;
    assert_contains!(
        sent,
        format!("Compare {} with /draft.rs#L2:3.", linked.display())
    );
    assert_contains!(sent, "linked words");
    assert_contains!(sent, "unsaved words");
    assert_contains!(sent, format!("data:image/png;base64,{png}"));
}

#[test]
fn bad_input_is_named_and_the_session_goes_on() {
    let project = Project::new();
    let server = Server::new([Reply::error(400, "no such model"), Reply::text("Fine.")]);
    let mut editor = Editor::in_session(&project, &server, &[]);
    for (kind, data, problem) in [
        ("image", "!", "it is not base64"),
        ("image", "aGk=", "it is not a PNG"),
        ("audio", "aGk=", "Only text, images and files"),
    ] {
        let prompt = json!({ "prompt": [{ "type": kind, "mimeType": "a/b", "data": data }] });
        assert_contains!(editor.failure("session/prompt", prompt, -32602), problem);
    }
    assert_contains!(
        editor.failure("session/prompt", words(" "), -32602),
        "empty"
    );
    editor.failure("session/prompt", json!({ "prompt": 1 }), -32602);
    editor.failure("session/dance", json!({}), -32601);
    editor.write("{not json\n");
    assert_eq!(
        editor.until(|it| !it["error"].is_null())["error"]["code"],
        -32700
    );
    let list = r#"{"jsonrpc":"2.0","id":99,"method":"session/list","params":{}}"#;
    editor.write(&format!("\r\n\n\u{feff}{list}\r\n"));
    assert_eq!(editor.until(|it| it["method"].is_null())["id"], 99);
    assert_contains!(
        editor.failure("session/prompt", words("Go."), -32603),
        "no such model"
    );
    assert_eq!(editor.prompt("Again."), "Fine.");
}

#[test]
fn a_message_past_the_limit_ends_the_agent_with_the_reason() {
    let project = Project::new();
    let line = vec![b'x'; (32 << 20) + 1];
    let run = Run::with_stdin(&mut project.command(&["acp"]), &line);
    run.failure(1, "a message is over 32 MiB");
}

#[test]
fn cancelling_ends_a_command_and_the_next_prompt_runs() {
    let project = Project::new();
    let command = json!({ "command": "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600" });
    let server = Server::new([Reply::call("bash", command), Reply::text("Back.")]);
    let mut editor = Editor::in_session(&project, &server, &["-y"]);
    let turn = editor.begin("Wait.");
    eventually("the command runs", || project.exists("pid"));
    editor.cancel();
    editor.ends(turn, "cancelled");

    assert_eq!(editor.calls()[0]["status"], "failed");
    eventually("the command ends", || !is_running(&project.read("pid")));
    editor.cancel();
    assert_eq!(editor.prompt("Again."), "Back.");
}

#[test]
fn a_prompt_is_cancelled_at_once_or_by_its_request() {
    let project = Project::new();
    let server = Server::scripted(|_| Reply::text("Thinking on and on and on.").hang());
    let mut editor = Editor::in_session(&project, &server, &[]);
    let turn = editor.begin("Go.");
    editor.cancel();
    editor.ends(turn, "cancelled");

    let turn = editor.begin("Go.");
    editor.send(json!({ "method": "$/cancel_request", "params": { "requestId": turn } }));
    editor.ends(turn, "cancelled");
}

#[test]
fn commands_are_offered_and_a_prompt_lasts_until_their_turn_ends() {
    let project = Project::new();
    project.write(project.home.join("commands/greet.md"), "Greet $ARGUMENTS.");
    let server = Server::new([Reply::text("Hello."), Reply::text("A path.")]);
    let mut editor = Editor::in_session(&project, &server, &[]);
    let offered = editor.next_update("available_commands_update");
    let names = each(&offered["availableCommands"], "name");
    assert_contains!(names, r#""greet""#);
    assert_lacks!(names, r#""new""#);

    assert_contains!(editor.prompt("/greet the world"), "Hello.");
    assert_contains!(server.last_request().text(), "Greet the world.");
    assert!(editor.prompt("/status").starts_with("```\n"));
    assert_contains!(editor.prompt("/new"), "Start a new thread in your editor.");
    assert_eq!(editor.prompt("/tmp is what?"), "A path.");
}

#[test]
fn the_menus_and_the_commands_set_the_same_things() {
    let project = Project::new();
    let server = Server::new([Reply::text("Done.")]);
    let mut editor = Editor::plain(&project, &server);
    let opened = editor.open(&project);
    let modes = each(&opened["modes"]["availableModes"], "id");
    assert_eq!(modes, json!(["ask", "edit", "auto", "plan"]));
    let values = each(&opened["configOptions"], "currentValue");
    assert_eq!(values, json!(["ask", "openai:test", "default"]));

    editor.call("session/set_mode", json!({ "modeId": "edit" }));
    assert_eq!(
        editor.next_update("current_mode_update")["currentModeId"],
        "edit"
    );
    editor.prompt("/model anthropic:other");
    let update = editor.updates_of("config_option_update").pop().unwrap();
    assert_eq!(
        update["configOptions"][1]["currentValue"],
        "anthropic:other"
    );
    let mut menus = json!(null);
    for (option, value) in [
        ("model", "openai:test"),
        ("effort", "high"),
        ("mode", "plan"),
    ] {
        let choice = json!({ "configId": option, "value": value });
        menus = editor.call("session/set_config_option", choice);
    }
    let values = each(&menus["configOptions"], "currentValue");
    assert_eq!(values, json!(["plan", "openai:test", "high"]));
    editor.prompt("Go.");
    assert_eq!(server.last_request().body["reasoning_effort"], "high");

    let problem = editor.failure("session/set_mode", json!({ "modeId": "wild" }), -32602);
    assert_contains!(problem, "use one of ask, edit, auto, plan");
    let choice = json!({ "configId": "model", "value": "openai:test --save" });
    editor.failure("session/set_config_option", choice, -32602);
}

#[test]
fn a_warning_is_a_notice_where_the_editor_shows_those() {
    let project = Project::new();
    project.settings(&json!({ "modle": "x" }));
    let server = Server::new([]);
    let command = project.command_for(&server, &["acp"]);
    let mut editor = Editor::start(command, json!({ "session": { "notices": {} } }));
    editor.open(&project);
    let notice = editor.next_update("notice");
    assert_eq!(notice["severity"], "warning");
    assert_contains!(notice["title"], "modle");

    let mut editor = Editor::in_session(&project, &server, &[]);
    assert_contains!(editor.next_update("agent_message_chunk"), "modle");
}
