//! Opening, loading, listing and closing sessions, each with its own folder and servers.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::editor::{Editor, each, words};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server, eventually, is_running, repository, signal},
};

fn stored(project: &Project, id: &Value) -> Value {
    json!({ "sessionId": id, "cwd": project.root, "mcpServers": [] })
}

#[test]
fn a_session_from_the_terminal_is_replayed_on_load_and_not_on_resume() {
    let project = Project::new();
    let write = Reply::call("write", json!({ "path": "a.txt", "content": "new\n" }));
    let server = Server::new([write, Reply::text("Written."), Reply::text("Yes.")]);
    project.turn(&server, &["-y", "-s", "old"]).success();
    let mut editor = Editor::plain(&project, &server);
    editor.session = json!("old");

    editor.call("session/load", stored(&project, &json!("old")));
    assert_eq!(editor.text_of("user_message_chunk"), "Go.");
    assert_eq!(editor.said(), "Written.");
    let call = editor.calls().remove(0);
    assert_eq!(call["status"], "completed");
    assert_eq!(call["content"][0]["newText"], "new\n");

    editor.updates.clear();
    editor.call("session/resume", stored(&project, &json!("old")));
    assert_eq!(editor.said(), "");
    assert_eq!(editor.prompt("Is it there?"), "Yes.");
    assert_contains!(server.last_request().body, "Written.");
}

#[test]
fn a_session_is_held_until_it_is_closed_and_gone_once_deleted() {
    let project = Project::new();
    let server = Server::scripted(|_| Reply::text("Hi."));
    let mut editor = Editor::in_session(&project, &server, &[]);
    editor.prompt("First words.");
    assert_eq!(
        editor.updates_of("session_info_update")[0]["title"],
        "First words."
    );
    editor.prompt("/rename Better");
    assert_eq!(
        editor.updates_of("session_info_update")[0]["title"],
        "Better"
    );
    let id = editor.session.clone();
    let mut other = Editor::plain(&project, &server);
    let problem = other.failure("session/load", stored(&project, &id), -32603);
    assert_contains!(problem, "open in another agent process");

    editor.call("session/close", json!({}));
    project
        .turn(&server, &["-s", id.as_str().unwrap()])
        .success();
    assert_contains!(
        editor.failure("session/prompt", words("Hi"), -32002),
        "Load it first"
    );
    let listed = editor.call("session/list", json!({ "cwd": project.root }));
    assert_eq!(each(&listed["sessions"], "title"), json!(["Better"]));

    editor.call("session/load", stored(&project, &id));
    editor.call("session/delete", json!({}));
    assert_eq!(
        editor.call("session/list", json!({})),
        json!({ "sessions": [] })
    );
    let problem = editor.failure("session/load", stored(&project, &id), -32002);
    assert_contains!(problem, "does not exist");
}

#[test]
fn a_list_comes_in_pages_and_can_be_of_one_folder() {
    let project = Project::new();
    let server = Server::new([Reply::text("Hi.")]);
    project.turn(&server, &["-s", "first"]).success();
    let text = project.read(project.home.join("sessions/first.jsonl"));
    for number in 0..104 {
        project.write(
            project.home.join(format!("sessions/s{number}.jsonl")),
            &text,
        );
    }
    let mut editor = Editor::plain(&project, &server);
    let first = editor.call("session/list", json!({}));
    let second = editor.call("session/list", json!({ "cursor": first["nextCursor"] }));
    assert!(second["nextCursor"].is_null());
    let pages = [first, second].map(|it| it["sessions"].as_array().unwrap().clone());
    assert_eq!(pages.each_ref().map(Vec::len), [100, 5]);
    assert!(pages[1].iter().all(|session| !pages[0].contains(session)));
    assert_eq!(pages[0][0]["cwd"], json!(project.root));

    let elsewhere = editor.call("session/list", json!({ "cwd": project.user }));
    assert_eq!(elsewhere["sessions"], json!([]));
    editor.failure("session/list", json!({ "cursor": "x" }), -32602);
}

#[test]
fn each_session_has_its_own_folder_and_servers() {
    let project = Project::new();
    let other = project.write(project.user.join("other/AGENTS.md"), "Other rules.");
    let other = other.parent().unwrap();
    let server = Server::scripted(|request| {
        let about = request
            .tool_names()
            .into_iter()
            .find(|it| it.ends_with("about"));
        match about.filter(|_| request.tool_results().is_empty()) {
            Some(tool) => Reply::call(&tool, json!({})),
            None => Reply::text("Done."),
        }
    });
    let mut editor = Editor::in_session(&project, &server, &["-y"]);
    let first = editor.session.clone();
    let mock = json!({
        "name": "My mock v1.2",
        "command": "python3",
        "args": [repository().join("tests/mcp/server.py")],
        "env": [{ "name": "FLAVOUR", "value": "mint" }],
    });
    editor.open_with(json!({ "cwd": other, "mcpServers": [mock] }));
    eventually("the server's tool is called", || {
        editor.prompt("Go.");
        !server.last_request().tool_results().is_empty()
    });
    let request = server.last_request();
    assert_contains!(request.system(), "Other rules.");
    let about: Value = serde_json::from_str(&request.tool_results()[0]).unwrap();
    assert_eq!(
        (&about["cwd"], &about["env"]["FLAVOUR"]),
        (&json!(other), &json!("mint"))
    );
    editor.call("session/close", json!({}));
    eventually("the server ends", || !is_running(&about["pid"].to_string()));

    editor.session = first;
    editor.prompt("Go.");
    assert_lacks!(server.last_request().tool_names().join(" "), "about");
    assert_lacks!(server.last_request().system(), "Other rules.");
}

#[test]
fn a_folder_must_be_absolute_and_exist() {
    let project = Project::new();
    let mut editor = Editor::plain(&project, &Server::new([]));
    for (folder, problem) in [
        (json!("work"), "must be an absolute path"),
        (
            json!(project.root.join("missing")),
            "Name a folder that exists",
        ),
    ] {
        let params = json!({ "cwd": folder, "mcpServers": [] });
        assert_contains!(editor.failure("session/new", params, -32602), problem);
    }
}

#[test]
fn with_no_model_the_user_is_told_what_to_run() {
    let project = Project::new();
    let terminal = json!({ "auth": { "terminal": true } });
    let editor = Editor::start(project.command(&["acp"]), terminal);
    assert_eq!(
        editor.introduction["authMethods"][0]["args"],
        json!(["--setup"])
    );
    project
        .run(&["acp", "--setup"])
        .failure(2, "setup needs a terminal");

    let mut editor = Editor::start(project.command(&["acp"]), json!({}));
    let params = json!({ "cwd": project.root, "mcpServers": [] });
    assert_contains!(
        editor.failure("session/new", params.clone(), -32000),
        "`agent setup`"
    );
    project.settings(&json!({ "model": "anthropic:test" }));
    assert_contains!(
        editor.failure("session/new", params, -32000),
        "ANTHROPIC_API_KEY"
    );

    let server = Server::new([Reply::text("Hi.")]);
    let local = json!({ "baseUrl": format!("{}/v1", server.url()) });
    project.settings(&json!({ "model": "local:test", "providers": { "local": local } }));
    editor.call("authenticate", json!({ "methodId": "setup" }));
    editor.open(&project);
    assert_eq!(editor.prompt("Hello."), "Hi.");
}

#[test]
fn an_editor_that_leaves_or_sends_sigterm_in_a_turn_loses_nothing() {
    for is_signalled in [false, true] {
        let project = Project::new();
        let server = Server::new([Reply::bash("touch made")]);
        let mut editor = Editor::in_session(&project, &server, &[]);
        let turn = editor.begin("Keep this.");
        editor.asked();
        if is_signalled {
            signal(&editor.agent, Signal::TERM);
            editor.ends(turn, "cancelled");
        }
        let id = editor.session.as_str().unwrap().to_owned();
        editor.leave();
        assert_contains!(
            project.run(&["sessions", "export", &id]).stdout,
            "Keep this."
        );
        assert_eq!(
            (project.exists("made"), server.requests().len()),
            (false, 1)
        );
    }
}
