//! Requests that fail: which are repeated, and what the user is told about the rest.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{CHAT, DONE, MESSAGES, chunk, events, turn_with};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server, signal},
};

fn at_once(reply: Reply) -> Reply {
    reply.header("retry-after", "0")
}

fn half_an_answer() -> String {
    events(&[chunk(json!({ "content": "Half" }))])
}

#[test]
fn a_passing_failure_is_retried_and_its_half_answer_is_dropped() {
    let error = |error| Reply::raw(events(&[json!({ "type": "error", "error": error })]));
    let overloaded = error(json!({ "type": "overloaded_error", "message": "Busy" }));
    let forced = Reply::error(400, "Odd").header("x-should-retry", "true");
    let garbled = Reply::raw(half_an_answer() + "data: {\"cho\n\n" + DONE);
    for (model, reply, notice) in [
        (CHAT, at_once(Reply::error(429, "Slow")), "429: Slow"),
        (MESSAGES, at_once(Reply::error(529, "Busy")), "529: Busy"),
        (CHAT, at_once(forced), "400: Odd"),
        (MESSAGES, overloaded, "reported an error: Busy"),
        (CHAT, error(json!({ "code": 502, "message": "Up" })), "502"),
        (CHAT, Reply::raw(half_an_answer()), "before its reply"),
        (MESSAGES, Reply::raw(DONE), "before its reply"),
        (CHAT, garbled, "cannot be read"),
        (CHAT, Reply::text("Half").cut(), "dropped the connection"),
        (MESSAGES, Reply::text("Half").cut(), "dropped"),
    ] {
        let (run, server) = turn_with(reply, &["-m", model]);
        let run = run.success();
        assert_eq!(run.stdout, "Done.\n");
        assert_contains!(run.stderr, notice);
        assert_eq!(server.requests()[0].text(), server.last_request().text());
    }
}

#[test]
fn a_lasting_failure_is_not_retried_and_gives_the_providers_words_and_a_next_step() {
    let boom = Reply::raw(events(&[json!({ "error": { "message": "boom" } })]) + DONE);
    let overflow = include_str!("../../host/providers/captures/llama-messages-overflow.raw");
    let overflow = Reply::raw(overflow).status(400);
    let page = Reply::raw("<h1>Welcome</h1>").header("content-type", "text/html");
    let quota = Reply::error(429, "insufficient_quota");
    let forbidden = Reply::error(500, "Never").header("x-should-retry", "false");
    let tomorrow = Reply::error(429, "Slow").header("retry-after", "86400");
    let moved = Reply::error(307, "Moved").header("location", "/v1/chat/completions");
    for (reply, words, advice) in [
        (boom, "boom", "try again"),
        (Reply::error(401, "Who?"), "401: Who?", "OPENAI_API_KEY"),
        (
            Reply::error(404, "What?"),
            "What?",
            "id and OPENAI_BASE_URL",
        ),
        (Reply::error(400, "Odd"), "Odd", "`providers.openai.body`"),
        (Reply::error(200, "Hidden"), "error: Hidden", "try again"),
        (overflow, "(4096 tokens)", "Start a new session"),
        (page, "no event stream", "usually ends in /v1"),
        (quota, "insufficient_quota", "credit"),
        (forbidden, "Never", "Try again"),
        (tomorrow, "Slow", "Try again in 86400 s"),
        (moved, "307", "OPENAI_BASE_URL"),
    ] {
        let (run, server) = turn_with(reply, &[]);
        let run = run.failure(1, words).failure(1, advice);
        assert_eq!((run.stdout.as_str(), server.requests().len()), ("", 1));
    }
}

#[test]
fn retries_run_out() {
    let server = Server::scripted(|_| at_once(Reply::error(503, "Down")));
    Project::new().turn(&server, &[]).failure(1, "503: Down");
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn half_an_answer_is_never_a_success() {
    let project = Project::new();
    project.settings(&json!({ "providers": { "openai": { "retries": 0 } } }));
    let server = Server::new([Reply::raw(half_an_answer()), Reply::text("Done.")]);
    let run = project.turn(&server, &[]).failure(1, "before its reply");
    assert_eq!(run.stdout, "");
}

#[test]
fn a_stream_that_breaks_after_its_finish_reason_is_a_whole_answer() {
    let finish = events(&[json!({ "choices": [{ "finish_reason": "stop" }] })]);
    let (run, _) = turn_with(Reply::raw(half_an_answer() + &finish).cut(), &[]);
    assert_eq!(run.success().stdout, "Half\n");
}

#[test]
fn silence_before_the_headers_or_within_the_stream_ends_at_the_idle_timeout() {
    let project = Project::new();
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let stalling = Server::new([Reply::text("Half").hang()]);
    for url in [
        format!("http://{}/v1", mute.local_addr().unwrap()),
        format!("{}/v1", stalling.url()),
    ] {
        let lab = json!({ "baseUrl": url, "idleTimeout": 1, "retries": 0 });
        project.settings(&json!({ "model": "lab:x", "providers": { "lab": lab } }));
        let run = project.run(&["-p", "Go."]).failure(1, "nothing for 1 s");
        assert_contains!(run.stderr, "`providers.lab.idleTimeout`");
    }
}

#[test]
fn the_wait_that_a_server_asks_for_is_announced_and_can_be_interrupted() {
    let project = Project::new();
    let server = Server::scripted(|_| Reply::error(429, "Slow").header("retry-after", "70"));
    let args = ["-p", "Go.", "--output-format", "stream-json"];
    let mut agent = project.command_for(&server, &args);
    agent.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut agent = agent.spawn().unwrap();
    let lines = BufReader::new(agent.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let retry = events.find(|event| event["type"] == "retry").unwrap();
    signal(&agent, Signal::INT);
    assert_eq!(retry["wait_ms"], 70_000);
    assert_eq!(events.last().unwrap()["stop_reason"], "cancelled");
    assert_eq!(agent.wait().unwrap().code(), Some(130));
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn an_error_shows_neither_the_key_nor_escape_codes() {
    let reply = Reply::error(401, "\x1b[2JThe key openai-key is wrong");
    let (run, _) = turn_with(reply, &["--output-format", "json"]);
    assert_contains!(run.stdout, "401: The key [key] is wrong");
    assert_lacks!(run.stdout + &run.stderr, "openai-key");
}

#[test]
fn a_server_that_cannot_be_reached_is_named_without_the_secrets_in_its_url() {
    // A connected socket keeps its port from other tests, and nothing listens on that port.
    let server = Server::new([]);
    let holder = std::net::TcpStream::connect(&server.url()["http://".len()..]).unwrap();
    let address = holder.local_addr().unwrap();
    let url = format!("http://me:secret@{address}/v1?key=secret");
    let project = Project::new();
    project.settings(&json!({ "providers": { "lab": { "baseUrl": url, "retries": 0 } } }));
    let run = project.run(&["-p", "Go.", "-m", "lab:x"]);
    let run = run.failure(1, &format!("reached at http://{address}/v1/chat"));
    assert_contains!(run.stderr, "`providers.lab.baseUrl`");
    assert_lacks!(run.stderr, "secret");
}
