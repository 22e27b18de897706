//! What is listed, learned and chosen without the interface.

use super::*;
use crate::{assert_contains, support::Run};

#[test]
fn every_page_of_a_list_is_shown() {
    let (project, server) = (Project::new(), Server::new([]));
    let mut pages = vec![
        json!({ "data": [{ "id": "b", "max_input_tokens": 1_000_000 }], "has_more": false }),
        json!({ "data": [{ "id": "a" }, { "id": "embed-1" }], "has_more": true, "last_id": "a" }),
    ];
    server.route("/v1/models", move |_| Reply::json(pages.pop().unwrap()));
    let run = Run::of(&mut project.command_for(&server, &["models", "Anthropic"])).success();
    assert_eq!(run.stdout, "anthropic:a\nanthropic:b  1M window\n");
}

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
    drop(server);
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
    let body = server.last_request().body;
    assert_eq!(
        [&body["model"], &body["reasoning_effort"]],
        ["other", "high"]
    );
}

#[test]
fn the_doctor_passes_a_sound_setup_and_gives_a_fix_for_a_rejected_key() {
    let server = llama_cpp([Reply::text("Hello."), Reply::error(401, "bad key")]);
    let project = with_lab(&server);
    let report = project.run(&["doctor"]).success().stdout;
    for finding in ["small tier", "16k tokens, by the server", "ok    sandbox"] {
        assert_contains!(report, finding);
    }
    let report = project.run(&["doctor"]).failure(1, "").stdout;
    assert_contains!(report, "FAIL  credentials");
    assert_contains!(report, "providers.lab.apiKeyEnv");
}
