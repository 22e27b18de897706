//! Providers from the settings and the environment.

use serde_json::json;

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server},
};

#[test]
fn with_no_model_or_no_key_the_error_says_what_to_set() {
    let project = Project::new();
    let run = project.run(&["-p", "Go."]).failure(2, "No model");
    for advice in ["AGENT_MODEL", "ANTHROPIC_API_KEY", "local.baseUrl"] {
        assert_contains!(run.stderr, advice);
    }
    let run = project.run(&["-p", "Go.", "-m", "claude-test"]);
    run.failure(2, "Set ANTHROPIC_API_KEY");
}

#[test]
fn the_advised_commands_set_up_a_local_model() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Hi.")]));
    let url = format!("{}/v1", server.url());
    for (key, value) in [("providers.local.baseUrl", &*url), ("model", "local:q:8b")] {
        project.run(&["config", "set", key, value]).success();
    }
    assert_eq!(project.run(&["-p", "Go."]).success().stdout, "Hi.\n");
    let request = server.last_request();
    assert_eq!(request.body["model"], "q:8b");
    assert_eq!(request.headers.get("authorization"), None);
}

#[test]
fn a_provider_in_the_settings_shapes_the_request() {
    for (api, path) in [
        ("Chat", "/v1/chat/completions"),
        ("MESSAGES", "/v1/messages"),
    ] {
        let (project, server) = (Project::new(), Server::new([Reply::text("Hi.")]));
        project.settings(&json!({ "providers": { "lab": {
            "api": api,
            "baseUrl": format!("{}/v1/", server.url()),
            "apiKeyEnv": "LAB_KEY",
            "headers": { "X-Team": "team ${TEAM}" },
            "body": { "top_k": 20, "stream_options": null },
            "maxOutputTokens": 100,
            "models": { "qwen": { "maxOutputTokens": 50 } },
        } } }));
        let mut agent = project.command(&["-p", "Go.", "-m", "qwen"]);
        Run::of(agent.env("LAB_KEY", " lab-key\r\n").env("TEAM", "red")).success();
        let request = server.last_request();
        assert_eq!(request.path, path);
        assert_eq!(request.headers["authorization"], "Bearer lab-key");
        assert_eq!(request.headers["x-team"], "team red");
        assert_eq!(request.body["top_k"], 20);
        assert_eq!(request.body["max_tokens"], 50);
        assert_eq!(request.body.get("stream_options"), None);
    }
}

#[test]
fn extra_fields_merge_into_the_requests_own() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Hi.")]));
    let body = json!({ "stream_options": { "extra": 1 }, "model": "other" });
    project.settings(&json!({ "providers": { "openai": { "body": body } } }));
    project.turn(&server, &[]).success();
    let request = server.last_request();
    let merged = json!({ "include_usage": true, "extra": 1 });
    assert_eq!(request.body["stream_options"], merged);
    assert_contains!(request.text(), r#""model":"other""#);
    assert_lacks!(request.text(), r#""model":"test""#);
}

#[test]
fn requests_go_through_the_proxy_unless_the_host_is_exempt() {
    for (variable, exempt, answer) in [
        ("HTTP_PROXY", "", "Proxied.\n"),
        ("http_proxy", "", "Proxied.\n"),
        ("ALL_PROXY", "", "Proxied.\n"),
        ("HTTP_PROXY", "127.0.0.1", "Direct.\n"),
    ] {
        let project = Project::new();
        let server = Server::new([Reply::text("Direct.")]);
        let proxy = Server::new([Reply::text("Proxied.")]);
        let mut agent = project.command_for(&server, &["-p", "Go."]);
        agent.env(variable, proxy.url()).env("NO_PROXY", exempt);
        assert_eq!(Run::of(&mut agent).success().stdout, answer, "{variable}");
        for request in proxy.requests() {
            assert_eq!(request.path, server.url() + "/v1/chat/completions");
        }
    }
}
