//! The examples that authors copy from, each through the real binary.

use std::{env, fs, io::Write, process::Command, sync::mpsc};

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, Terminal, listen, repository},
};

fn with_example(name: &str, settings: &Value) -> Project {
    let project = Project::new();
    project.settings(settings);
    project.add_plugin(&format!("plugins/examples/{name}"));
    project.trust_plugin(name);
    project
}

/// Puts a shell script first on the command's `PATH`, outside the workspace.
fn add_program(project: &Project, command: &mut Command, name: &str, script: &str) {
    let folder = project.user.join("bin");
    project.write_program(folder.join(name), &format!("#!/bin/sh\n{script}\n"));
    command.env(
        "PATH",
        format!("{}:{}", folder.display(), env::var("PATH").unwrap()),
    );
}

#[test]
fn every_plugin_in_the_repository_passes_the_check() {
    let project = Project::new();
    project.share_compiled_code();
    let plugins = repository().join("plugins");
    let run = project
        .run(&["plugin", "check", plugins.to_str().unwrap()])
        .success();
    assert_lacks!(run.stdout, "WARN");
    for example in fs::read_dir(plugins.join("examples")).unwrap() {
        assert_contains!(run.stdout, example.unwrap().file_name().to_string_lossy());
    }
}

#[test]
fn the_gallery_shows_the_model_an_image() {
    let project = with_example("gallery", &json!({}));
    let png = fs::read(repository().join("tests/guests/probe/src/pixel.png")).unwrap();
    project.write("shots/home.png", png);
    let call = Reply::call("gallery", json!({ "folder": "shots" }));
    let server = Server::new([call, Reply::text("Nice.")]);
    project.turn(&server, &["-m", "anthropic:test"]).success();
    let request = server.last_request();
    assert_contains!(request.tool_results()[0], "1. home.png");
    assert_contains!(request.text(), "iVBORw0KGgo");
}

#[test]
fn a_saved_snippet_is_chosen_by_its_key_and_sent() {
    let project = with_example("snippets", &json!({}));
    let server = Server::new([Reply::text("Looks right.")]);
    let save = ["-p", "/snippet review Review my changes."];
    Run::of(&mut project.command_for(&server, &save)).success();
    let mut terminal = Terminal::start(&project.command_for(&server, &[]));
    terminal.wait_for("openai:test");
    terminal.send("\x1bs");
    terminal.wait_for("› review");
    terminal.send("\r");
    terminal.wait_for("│ › Review my changes.");
    terminal.send("\r");
    terminal.wait_for("Looks right.");
}

#[test]
fn a_lock_file_cannot_be_written_by_hand() {
    let project = with_example("lockfiles", &json!({}));
    let calls =
        ["Cargo.lock", "Cargo.toml"].map(|path| ("write", json!({ "path": path, "content": "x" })));
    assert_contains!(
        project.calls(&["-y"], &calls)[0],
        "Run cargo to change Cargo.lock"
    );
    assert!(!project.exists("Cargo.lock") && project.exists("Cargo.toml"));
}

#[test]
fn the_theme_puts_its_logo_in_the_header() {
    let project = with_example("seaglass", &json!({ "theme": "seaglass" }));
    let server = Server::new([]);
    Terminal::start(&project.command_for(&server, &[])).wait_for("~~~~~  agent");
}

#[test]
fn the_meter_is_redrawn_when_a_turn_ends() {
    let settings = json!({ "providers": { "openai": { "contextWindow": 100_000 } } });
    let project = with_example("context-meter", &settings);
    let server = Server::new([Reply::text("Hello.").input_tokens(50_000)]);
    let mut terminal = Terminal::start(&project.command_for(&server, &[]));
    terminal.wait_for("% of the window");
    terminal.send("Hi.\r");
    terminal.wait_for("50% of the window");
}

#[test]
fn the_strategy_keeps_only_the_end() {
    let settings = json!({ "compaction": { "strategy": "recent", "keepTokens": 0 } });
    let project = with_example("recent", &settings);
    let server = Server::scripted(|_| Reply::text("Ok."));
    for prompt in ["First.", "Second.", "/compact", "Third."] {
        Run::of(&mut project.command_for(&server, &["-s", "a", "-p", prompt])).success();
    }
    assert_lacks!(server.last_request().text(), "First.");
    assert_contains!(server.last_request().text(), "Second.");
}

#[test]
fn tickets_reach_the_configured_server_with_a_token_that_only_the_host_has() {
    let (sender, visits) = mpsc::channel();
    let address = listen(move |visit, mut socket| {
        sender.send(visit).unwrap();
        let body = json!({ "title": "Crash", "status": "open", "body": "On start." });
        write!(socket, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{body}")
    });
    let address = format!("http://{address}");
    let settings = json!({ "plugins": { "settings": { "tickets": { "server": address } } } });
    let project = with_example("tickets", &settings);
    let comment = "Fixed. ".repeat(2_000);
    let server = Server::new([
        Reply::call("ticket_get", json!({ "id": 7 })),
        Reply::call("ticket_comment", json!({ "id": 7, "text": comment })),
        Reply::text("Done."),
    ]);
    let mut command = project.command_for(&server, &["-y", "-p", "Go."]);
    Run::of(command.env("TICKETS_TOKEN", "ticket-token")).success();
    let results = server.last_request().tool_results();
    assert_eq!(
        results,
        ["#7 Crash (open)\n\nOn start.", "Commented on #7."]
    );
    assert_lacks!(server.last_request().text(), "ticket-token");
    let visits = Vec::from_iter(visits.try_iter());
    assert_contains!(visits[0].head, "GET /api/tickets/7 ");
    assert_contains!(visits[1].head, "POST /api/tickets/7/comments ");
    assert_eq!(visits[1].text(), json!({ "text": comment }).to_string());
    for visit in visits {
        assert_eq!(visit.header("authorization"), Some("Bearer ticket-token"));
    }
}

#[test]
fn the_model_sees_what_the_formatter_changed_and_can_go_on_editing() {
    let project = with_example("formatter", &json!({}));
    let write = |content| Reply::call("write", json!({ "path": "a.go", "content": content }));
    let edit = json!({ "path": "a.go", "old_text": "a := 1", "new_text": "b   := 2" });
    let server = Server::new([
        write("a   := 1\n"),
        Reply::call("edit", edit),
        write("c   := 3\n"),
        Reply::text("Done."),
    ]);
    let mut command = project.command_for(&server, &["-y", "-p", "Go."]);
    let squeeze = r#"text=$(tr -s ' ' <"$2") && echo "$text" >"$2""#;
    add_program(&project, &mut command, "gofmt", squeeze);
    Run::of(&mut command).success();
    let results = server.last_request().tool_results();
    for (result, formatted) in results.iter().zip(["a := 1", "b := 2", "c := 3"]) {
        assert_contains!(result, formatted);
    }
    assert_eq!(project.read("a.go"), "c := 3\n");
}

#[test]
fn the_status_line_shows_the_ci_of_the_branch() {
    let project = with_example("ci-status", &json!({}));
    project.git(&["switch", "-qc", "fix"]);
    let server = Server::new([]);
    let mut command = project.command_for(&server, &[]);
    let runs = json!([{ "status": "completed", "conclusion": "failure" }]);
    let gh = format!("[ \"$1 $2 $3\" = 'run list --branch=fix' ] && echo '{runs}'");
    add_program(&project, &mut command, "gh", &gh);
    Terminal::sized(&command, 120, 24).wait_for("CI failed");
}
