//! What is learned and chosen without the interface.

use super::*;
use crate::{assert_contains, assert_lacks, support::Run};

#[test]
fn a_server_is_asked_about_its_model_once_the_conversation_is_long() {
    let server = llama_cpp([
        Reply::call("glob", json!({ "pattern": "*" })).input_tokens(3000),
        Reply::text("Done."),
    ]);
    let project = with_lab(&server);
    project.run(&["-p", "Go."]).success();
    let caps = (server.requests().into_iter()).map(|it| it.body["max_tokens"].as_u64());
    assert_eq!(Vec::from_iter(caps), [None, Some(4000)]);
    server.route("/v1/models", |_| Reply::error(500, "It was asked again."));
    let status = project.run(&["-p", "/status"]).success().stdout;
    assert_contains!(status, "of 16k tokens");
}

#[test]
fn a_single_key_gives_its_providers_default_model_and_two_give_none() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Hi.")]));
    let mut command = project.command_for(&server, &["-p", "Go."]);
    Run::of(command.env_remove("AGENT_MODEL")).failure(2, "agent setup");
    let run = Run::of(command.env_remove("OPENAI_API_KEY")).success();
    assert_contains!(run.stderr, "Using anthropic:claude-sonnet-5-6");
    assert_eq!(server.last_request().body["model"], "claude-sonnet-5-6");
}

#[test]
fn prices_in_the_settings_give_a_cost() {
    let server = Server::new([Reply::text("Hi.").input_tokens(1000)]);
    let prices = "providers.openai.prices={\"input\":500}";
    let run = Project::new().turn(&server, &["--set", prices, "--output-format", "json"]);
    assert_eq!(run.success().json()["usage"]["cost_usd"], 0.5);
}

#[test]
fn a_saved_model_and_effort_hold_in_the_next_run() {
    let server = Server::new([Reply::text("Hi.")]);
    let project = with_lab(&server);
    for line in ["/model lab:other --save", "/effort HIGH --save", "Go."] {
        project.run(&["-p", line]).success();
    }
    let misspelt = project.run(&["-p", "/model lab:other -save"]);
    assert_contains!(misspelt.stderr, "`-save` is no part");
    let body = server.last_request().body;
    assert_eq!(
        [&body["model"], &body["reasoning_effort"]],
        ["other", "high"]
    );
}

#[test]
fn secrets_written_into_the_settings_reach_neither_an_error_nor_the_log() {
    let echo = "in-the-query, in-a-header and 2026-10-21 are wrong";
    let (project, server) = (Project::new(), Server::new([]));
    server.route("/v1/chat/completions", move |_| Reply::error(400, echo));
    let url = format!("{}/v1?key=in-the-query&version=2026-10-21", server.url());
    let lab = json!({ "baseUrl": url, "headers": { "X-Token": "in-a-header" } });
    project.settings(&json!({ "model": "lab:tiny", "providers": { "lab": lab } }));
    let run = Run::of(project.command(&["-p", "Go."]).env("AGENT_LOG", "1"));
    let run = run.failure(1, "[key], [key] and 2026-10-21");
    for text in [run.stderr, project.read(project.home.join("debug.log"))] {
        assert_lacks!(text, "in-the-query");
        assert_lacks!(text, "in-a-header");
    }
}
