//! What is particular to OpenAI's Responses, Gemini, Ollama and OpenRouter.

use serde_json::{Value, json};

use super::{DONE, chunk, events, project_with};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server},
};

#[test]
fn responses_stores_nothing_and_replays_each_item_with_its_id_and_phase() {
    let call = Reply::text("Looking.").and_call("glob", json!({ "pattern": "*" }));
    let server = Server::new([call.reasoning("Hm."), Reply::text("Done.")]);
    let flags = ["-m", "responses-lab:test", "--output-format", "json"];
    let run = project_with(&server, &json!({}))
        .turn(&server, &flags)
        .success();
    let request = server.last_request();
    assert_eq!(request.body["store"], false);
    assert_eq!(request.body["prompt_cache_key"], run.json()["session_id"]);
    let label = |item: &Value| json!([item["id"], item["phase"]]);
    let expected = [
        json!(["rs_1", null]),
        json!(["msg_1_reasoned", "commentary"]),
        json!(["fc_1_0_reasoned", null]),
    ];
    assert_eq!(
        Vec::from_iter(request.messages()[1..4].iter().map(label)),
        expected
    );
}

#[test]
fn a_call_that_the_token_limit_ended_never_runs() {
    let input = json!({ "path": "made.txt", "content": "" });
    let item = json!({
        "type": "function_call", "call_id": "c", "name": "write", "arguments": input.to_string(),
    });
    let step = json!({ "type": "function_call", "id": "c", "name": "write", "arguments": input });
    let responses = events(&[
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.incomplete", "response": {} }),
    ]);
    let gemini = events(&[
        json!({ "event_type": "step.start", "index": 0, "step": step }),
        json!({ "event_type": "interaction.completed", "interaction": { "status": "incomplete" } }),
    ]);
    let message = json!({ "tool_calls": [{ "function": step }] });
    let ollama = json!({ "message": message, "done": true, "done_reason": "length" }).to_string();
    for (api, stream) in [
        ("responses", responses),
        ("gemini", gemini),
        ("ollama", ollama),
    ] {
        let server = Server::new([Reply::raw(stream), Reply::text("Done.")]);
        let project = project_with(&server, &json!({}));
        let flags = ["-m", &format!("{api}-lab:test"), "--allow", "write"];
        project.turn(&server, &flags).success();
        assert_eq!(server.last_request().tool_results().len(), 1, "{api}");
        assert!(!project.exists("made.txt"), "{api}");
    }
}

#[test]
fn gemini_gets_its_key_in_its_own_header_and_aliases_at_the_beta_version() {
    let server = Server::scripted(|_| Reply::text("Done."));
    let project = project_with(&server, &json!({ "apiKeyEnv": "OPENAI_API_KEY" }));
    for (model, path) in [
        ("gemini-lab:gemini-4-neon", "/v1/interactions"),
        ("gemini-lab:gemini-flash-latest", "/v1beta/interactions"),
    ] {
        project.turn(&server, &["-m", model]).success();
        let request = server.last_request();
        assert_eq!(
            (&*request.path, &request.body["store"]),
            (path, &json!(false))
        );
        assert_eq!(request.headers["x-goog-api-key"], "openai-key");
        assert_eq!(request.headers.get("authorization"), None);
    }
}

#[test]
fn geminis_wait_is_read_from_the_body_of_its_error() {
    let error =
        json!({ "error": { "message": "Slow down.", "details": [{ "retryDelay": "900s" }] } });
    let server = Server::new([Reply::json(error).status(429)]);
    let run = project_with(&server, &json!({})).turn(&server, &["-m", "gemini-lab:test"]);
    run.failure(1, "Try again in 900 s");
}

#[test]
fn ollama_is_told_the_window_and_the_limit_beside_the_users_own_options() {
    let server = Server::new([Reply::text("Done.")]);
    let body = json!({ "options": { "seed": 1 } });
    let settings = json!({ "contextWindow": 9000, "maxOutputTokens": 50, "body": body });
    let project = project_with(&server, &settings);
    project.turn(&server, &["-m", "ollama-lab:test"]).success();
    let expected = json!({ "num_ctx": 9000, "num_predict": 50, "seed": 1 });
    assert_eq!(server.last_request().body["options"], expected);
}

#[test]
fn a_model_that_ollama_lacks_is_reported_with_the_command_to_get_it() {
    let missing = Reply::json(json!({ "error": "model 'qwen3' not found" }));
    let server = Server::new([missing.status(404)]);
    let run = project_with(&server, &json!({})).turn(&server, &["-m", "ollama-lab:qwen3"]);
    run.failure(1, "`ollama pull qwen3`");
}

fn routed_by(server: &Server) -> Project {
    let project = Project::new();
    let router = json!({ "baseUrl": format!("{}/v1", server.url()) });
    project.settings(&json!({ "providers": { "openrouter": router } }));
    project
}

#[test]
fn openrouter_is_asked_to_cache_and_its_charge_is_the_cost() {
    let upstream = json!({ "upstream_inference_cost": 2.0 });
    for (is_byok, cost) in [(false, 0.25), (true, 2.25)] {
        let usage = json!({ "cost": 0.25, "is_byok": is_byok, "cost_details": upstream });
        let chunks = [
            chunk(json!({ "content": "Hi." })),
            json!({ "usage": usage }),
        ];
        let server = Server::new([Reply::raw(events(&chunks) + DONE)]);
        let model = "openrouter:anthropic/claude-opus-5.6";
        let flags = [
            "-m",
            model,
            "--set",
            "effort=max",
            "--output-format",
            "json",
        ];
        let outcome = routed_by(&server).turn(&server, &flags).success().json();
        assert_eq!(outcome["usage"]["cost_usd"], cost);
        let body = server.last_request().body;
        assert_eq!(body["session_id"], outcome["session_id"]);
        assert_eq!(body["cache_control"], json!({ "type": "ephemeral" }));
        assert_eq!(body["reasoning"], json!({ "effort": "max" }));
    }
}

#[test]
fn behind_a_router_reasoning_goes_back_only_to_the_same_maker() {
    let server = Server::scripted(|_| Reply::text("Done.").reasoning("private-thought"));
    let project = routed_by(&server);
    project
        .turn(&server, &["-m", "openrouter:google/a"])
        .success();
    project
        .turn(&server, &["-c", "-m", "openrouter:google/b"])
        .success();
    assert_contains!(server.last_request().text(), "private-thought");
    project
        .turn(&server, &["-c", "-m", "openrouter:openai/a"])
        .success();
    assert_lacks!(server.last_request().text(), "private-thought");
}
