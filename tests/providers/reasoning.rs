//! Reasoning goes back to the provider that made it, while that provider would accept it.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{CHAT, MESSAGES, block_events, chat, events, messages, turn_with};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Request, Server, signal},
};

fn call_after(reasoning: &[Value]) -> Reply {
    let call = json!({ "tool_calls": [{
        "id": "functions.glob:0",
        "function": { "name": "glob", "arguments": r#"{"pattern":"*"}"# },
        "extra_content": { "google": { "thought_signature": "private-extra" } },
    }] });
    chat(reasoning.iter().cloned().chain([call]), "tool_calls")
}

fn thinking() -> [Value; 3] {
    [
        json!({ "type": "thinking", "thinking": "", "signature": "" }),
        json!({ "type": "thinking_delta", "thinking": "private-thought" }),
        json!({ "type": "signature_delta", "signature": "private-signature" }),
    ]
}

fn signed_call() -> Reply {
    let redacted = json!({ "type": "redacted_thinking", "data": "private-data" });
    let input = json!({ "pattern": "*" });
    let call = json!({ "type": "tool_use", "id": "x", "name": "glob", "input": input });
    messages(&[&thinking(), &[redacted], &[call]], "tool_use")
}

/// A server that gives `first`, and plain answers from then on.
fn server_with(first: Reply) -> Server {
    let mut first = Some(first);
    Server::scripted(move |_| first.take().unwrap_or(Reply::text("Done.")))
}

fn first_reply(request: &Request) -> &Value {
    let mut turns = request.messages().iter();
    turns.find(|turn| turn["role"] == "assistant").unwrap()
}

#[test]
fn chat_reasoning_is_replayed_in_its_own_field_also_after_resume() {
    let piece = |text| json!({ "type": "reasoning.text", "index": 0, "text": text });
    let signed =
        |text| json!({ "type": "reasoning.text", "index": 0, "text": text, "signature": "s" });
    let encrypted = json!({ "type": "reasoning.encrypted", "data": "x" });
    let details = [json!([piece("a")]), json!([signed("b"), encrypted])];
    let whole_details = json!([signed("ab"), encrypted]);
    for (field, pieces, whole) in [
        ("reasoning_content", [json!("a"), json!("b")], json!("ab")),
        ("reasoning_content", [json!(""), Value::Null], json!("")),
        ("reasoning", [json!("a"), json!("b")], json!("ab")),
        ("reasoning_details", details, whole_details),
    ] {
        let project = Project::new();
        let server = server_with(call_after(&pieces.map(|piece| json!({ field: piece }))));
        assert_eq!(project.turn(&server, &[]).success().stdout, "Done.\n");
        project.turn(&server, &["-c"]).success();
        for request in &server.requests()[1..] {
            let reply = first_reply(request);
            let keys = Vec::from_iter(reply.as_object().unwrap().keys());
            assert_eq!(keys, ["role", "content", field, "tool_calls"]);
            assert_eq!(reply[field], whole);
            let extra = &reply["tool_calls"][0]["extra_content"];
            assert_eq!(extra["google"]["thought_signature"], "private-extra");
        }
    }
}

#[test]
fn signed_thinking_is_replayed_unchanged_and_in_order_also_after_resume() {
    let (project, server) = (Project::new(), server_with(signed_call()));
    project.turn(&server, &["-m", MESSAGES]).success();
    project.turn(&server, &["-m", MESSAGES, "-c"]).success();
    let expected = json!([
        { "type": "thinking", "thinking": "private-thought", "signature": "private-signature" },
        { "type": "redacted_thinking", "data": "private-data" },
        { "type": "tool_use", "id": "x", "name": "glob", "input": { "pattern": "*" } },
    ]);
    for request in &server.requests()[1..] {
        assert_eq!(first_reply(request)["content"], expected);
    }
}

#[test]
fn another_provider_gets_the_calls_and_none_of_the_reasoning() {
    let in_chat = call_after(&[json!({ "reasoning_content": "private-thought" })]);
    for (source, reply) in [(CHAT, in_chat), (MESSAGES, signed_call())] {
        for api in ["chat", "messages"] {
            let (project, server) = (Project::new(), server_with(reply.clone()));
            let lab = json!({ "api": api, "baseUrl": format!("{}/v1", server.url()) });
            project.settings(&json!({ "providers": { "lab": lab } }));
            project.turn(&server, &["-m", source]).success();

            project.turn(&server, &["-c", "-m", "lab:test"]).success();
            assert_eq!(server.last_request().tool_results().len(), 1);
            assert_lacks!(server.last_request().text(), "private-");

            project.turn(&server, &["-c", "-m", source]).success();
            assert_contains!(server.last_request().text(), "private-thought");
        }
    }
}

#[test]
fn deepseek_gets_empty_reasoning_on_the_calls_of_other_models() {
    let (project, server) = (Project::new(), server_with(signed_call()));
    project.turn(&server, &["-m", MESSAGES]).success();
    let flags = ["-c", "-m", "openai:DeepSeek-V4"];
    project.turn(&server, &flags).success();
    assert_eq!(first_reply(&server.last_request())["reasoning_content"], "");
}

#[test]
fn thinking_from_before_a_change_of_the_tools_or_the_system_prompt_is_left_out() {
    for change in [["--tools", "glob"], ["--set", "prompt.append=Be brief."]] {
        let (project, server) = (Project::new(), server_with(signed_call()));
        project.turn(&server, &["-m", MESSAGES]).success();
        assert_contains!(server.last_request().text(), "private-signature");
        let flags = ["-m", MESSAGES, "-c", change[0], change[1]];
        project.turn(&server, &flags).success();
        assert_eq!(server.last_request().tool_results().len(), 1);
        assert_lacks!(server.last_request().text(), "private-");
    }
}

#[test]
fn unsigned_thinking_is_never_replayed() {
    let call = json!({ "type": "tool_use", "id": "x", "name": "glob" });
    let reply = messages(&[&thinking()[..2], &[call]], "tool_use");
    let (run, server) = turn_with(reply, &["-m", MESSAGES]);
    assert_eq!(run.success().stdout, "Done.\n");
    assert_lacks!(server.last_request().text(), "private-");
}

#[test]
fn thinking_that_was_interrupted_is_never_replayed() {
    let unfinished = events(&block_events(&[&thinking()[..2]]));
    let (project, server) = (Project::new(), server_with(Reply::raw(unfinished).hang()));
    let mut agent = project.command_for(&server, &["-p", "Think.", "-m", MESSAGES]);
    agent.args(["--output-format", "stream-json"]);
    agent.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut agent = agent.spawn().unwrap();
    let mut lines = BufReader::new(agent.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("private-thought")));
    signal(&agent, Signal::INT);
    assert_eq!(agent.wait().unwrap().code(), Some(130));

    project.turn(&server, &["-c", "-m", MESSAGES]).success();
    assert_contains!(server.last_request().text(), "Think.");
    assert_lacks!(server.last_request().text(), "private-");
}
