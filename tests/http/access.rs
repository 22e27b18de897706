//! Who is let in, and what is refused.

use serde_json::json;

use super::{Served, model, saying, serve};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Run},
};

#[test]
fn a_request_needs_the_token_a_known_host_and_no_foreign_origin() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &["--allow-host", "agent.test"]);
    let longer = format!("Bearer {}0", served.token);
    let lower = format!("bearer {}", served.token);
    for (header, status) in [
        (("Authorization", ""), 401),
        (("Authorization", "Bearer"), 401),
        (("Authorization", &longer), 401),
        (("Authorization", &served.token), 401),
        (("Authorization", &lower), 200),
        (("Host", ""), 403),
        (("Host", "other.test"), 403),
        (("Host", "localhost.other.test"), 403),
        (("Host", "LOCALHOST:9"), 200),
        (("Host", "[::1]:9"), 200),
        (("Host", "agent.test"), 200),
        (("Origin", "http://other.test"), 403),
        (("Origin", "http://127.0.0.1:9"), 403),
        (("Origin", "null"), 403),
        (("Origin", &served.url), 200),
    ] {
        let response = served.send("GET /threads", &[header], b"");
        assert_eq!(response.status, status, "{header:?}");
    }
}

#[test]
fn a_given_token_reaches_neither_commands_nor_the_model() {
    let (project, model) = (Project::new(), model());
    let token = "a-token-of-my-own-choosing";
    project.write("notes", token);
    let mut command = project.command_for(&model, &["-y", "serve"]);
    let served = Served::start(command.env("AGENT_SERVE_TOKEN", token));
    let call = json!({ "command": "echo \"<$AGENT_SERVE_TOKEN>\"; cat notes" });
    let result = served.run(&served.thread(), saying(format!("bash {call}")));
    assert_contains!(result["text"], "<>");
    assert_lacks!(result["text"], token);
}

#[test]
fn wrong_input_gets_an_error_that_names_the_cause_and_changes_nothing() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let thread = served.thread();
    let context = r#"{"content":[{"type":"context","source":"a","text":"b"}]}"#;
    let image = r#"{"content":[{"type":"image","data":"aGk="}]}"#;
    for (request, body, status, cause) in [
        ("POST @/messages", "{", 400, "EOF"),
        ("POST @/messages", "", 400, "missing field `content`"),
        ("POST @/messages", r#"{"content":" \n"}"#, 400, "is empty"),
        ("POST @/messages", r#"{"content":5}"#, 400, "Give text"),
        ("POST @/messages", context, 400, "unknown variant `context`"),
        ("POST @/messages", image, 400, "not a PNG"),
        ("POST @/run", r#"{"prompt":"Hi"}"#, 400, "unknown field"),
        ("POST @/run", "", 400, "No message waits"),
        ("POST @/run", r#"{"command":"help"}"#, 400, "`/name"),
        (
            "POST @/interject",
            r#"{"content":"Hi"}"#,
            409,
            "not running",
        ),
        ("POST @/approvals/1", r#"{"kind":"yes"}"#, 404, "not open"),
        ("PATCH @/title", r#"{"title":" "}"#, 400, "1 to 200"),
        ("PATCH @/mode", r#"{"mode":"wild"}"#, 400, "wild"),
        ("GET @/export?format=pdf", "", 400, "pdf"),
        ("GET @/run/stream", "", 409, "no run"),
        ("PUT @", "", 405, "method"),
        ("GET /threads?limit=0", "", 400, "1 to 1000"),
        ("GET /threads?cursor=x", "", 400, "no cursor"),
        ("GET /threads/..%2Fsettings/messages", "", 404, "no thread"),
        ("POST /threads/none/run", "", 404, "no thread"),
        ("GET /nowhere", "", 404, "no such route"),
    ] {
        let response = served.send(&request.replace('@', &thread), &[], body.as_bytes());
        assert_contains!(response.json(status)["error"]["message"], cause);
    }
    let huge = saying("x".repeat(20 << 20));
    let response = served.post(&format!("{thread}/messages"), huge);
    assert_contains!(response.refused(413, "too_large"), "16 MiB");
    let announced = [("Content-Length", "9000000000")];
    let response = served.send(&format!("POST {thread}/run"), &announced, b"");
    response.refused(413, "too_large");
    assert!(served.texts(&thread).is_empty());
    assert_eq!(
        served.get("/threads")["threads"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn a_server_that_cannot_work_says_why_and_does_not_start() {
    let (project, model) = (Project::new(), model());
    let served = serve(&project, &model, &[]);
    let taken = served.url.strip_prefix("http://").unwrap();
    let start = |listen| project.command_for(&model, &["serve", "--listen", listen]);
    Run::of(&mut start(taken)).failure(1, "Give --listen another");
    Run::of(&mut start("nonsense")).failure(2, "HOST:PORT");
    Run::of(start("127.0.0.1:0").args(["--tools", "nail"])).failure(2, "no tool `nail`");
    Run::of(start("127.0.0.1:0").env("AGENT_SERVE_TOKEN", "a b")).failure(2, "no spaces");
}

#[test]
fn rules_before_and_after_the_subcommand_add_up() {
    let (project, model) = (Project::new(), model());
    let flags = ["--deny", "write(a)", "serve", "--deny", "write(b)", "-y"];
    let served = Served::start(&mut project.command_for(&model, &flags));
    let thread = served.thread();
    let written = ["a", "b", "c"].map(|path| {
        served.run(&thread, super::writing(path));
        project.exists(path)
    });
    assert_eq!(written, [false, false, true]);
}
