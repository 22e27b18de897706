//! What names, settings and variables resolve to, including hosts that no test may contact.

use std::{collections::BTreeMap, sync::Arc};

use agent_core::{ModelRequest, ToolSpec};
use agent_protocol::Origin;
use serde_json::{Value, json};

use super::*;

type Variables<'a> = &'a [(&'a str, &'a str)];

const KEYS: Variables = &[("ANTHROPIC_API_KEY", "a-key"), ("OPENAI_API_KEY", "o-key")];
const GOOGLE: &str = "https://aiplatform.googleapis.com https://generativelanguage.googleapis.com";

fn try_endpoint(model: &str, providers: &Value, env: Variables) -> Result<Endpoint, String> {
    let providers: BTreeMap<String, ProviderSettings> =
        serde_json::from_value(providers.clone()).map_err(|e| e.to_string())?;
    let env = BTreeMap::from_iter(env.iter().copied());
    let env = |name: &str| env.get(name).map(|value| (*value).to_owned());
    let resolve = |origin: Origin| {
        let settings = providers.get(&origin.provider).cloned().unwrap_or_default();
        Endpoint::new(origin, &settings, None, Env(&env))
    };
    let endpoint = parse_name(model, &providers).and_then(resolve);
    let endpoint = endpoint.map_err(|error| error.to_string())?;
    Ok(endpoint.informed(Facts::default()))
}

fn lab(fields: Value) -> Value {
    let mut lab = fields;
    lab["baseUrl"] = "http://lab.test/v1".into();
    json!({ "lab": lab })
}

#[test]
fn a_name_gives_its_provider_and_model() {
    let providers = lab(json!({ "models": { "qwen3:8b": {}, "claude-local": {} } }));
    for (name, origin) in [
        ("lab:llama3:70b", "lab:llama3:70b"),
        (" openai:ft:gpt-6:x\r\n", "openai:ft:gpt-6:x"),
        ("claude-opus-5-6", "anthropic:claude-opus-5-6"),
        ("gpt-6-luna", "openai:gpt-6-luna"),
        ("gpt-oss-20b", "lab:gpt-oss-20b"),
        ("qwen3:8b", "lab:qwen3:8b"),
        ("claude-local", "lab:claude-local"),
    ] {
        let endpoint = try_endpoint(name, &providers, KEYS).unwrap();
        assert_eq!(endpoint.model.origin.to_string(), origin);
    }
}

#[test]
fn a_mistake_is_told_with_what_to_set() {
    let none = json!({});
    let pasted_key = lab(json!({ "apiKeyEnv": "sk-secret" }));
    let header = |name: &str, value| lab(json!({ "headers": { name: value } }));
    let bare_host = json!({ "lab": { "baseUrl": "localhost:8080" } });
    for (name, providers, advice) in [
        (" ", &none, "No model is configured"),
        (
            "qwen",
            &none,
            "anthropic, gemini, ollama, openai, openrouter;",
        ),
        ("antropic:x", &lab(json!({})), "no provider \"antropic\""),
        ("qwen3:4b", &none, "as in ollama:qwen3:4b"),
        ("openai:", &none, "Write openai:MODEL"),
        ("lab", &lab(json!({})), "Write lab:MODEL"),
        ("claude-x", &none, "Set ANTHROPIC_API_KEY"),
        ("openrouter:x/y", &none, "Set OPENROUTER_API_KEY"),
        ("openai:x", &none, "OPENAI_API_KEY holds a line break"),
        ("lab:x", &json!({ "lab": {} }), "`providers.lab.baseUrl`"),
        ("lab:x", &bare_host, "starts with http://"),
        ("lab:x", &lab(json!({ "api": "grpc" })), "use \"chat\""),
        ("lab:x", &pasted_key, "name of an environment variable"),
        ("lab:x", &header("a", "${TEAM}"), "uses TEAM. Set"),
        ("lab:x", &header("a b", "sk-secret"), "needs a name"),
        ("lab:x", &header("a", "sk-secret\nb: c"), "no line break"),
    ] {
        let env = [
            ("ANTHROPIC_API_KEY", " "),
            ("OPENAI_API_KEY", "sk-secret\nx"),
        ];
        let error = try_endpoint(name, providers, &env).err().unwrap();
        assert!(error.contains(advice), "{name}: {error}");
        assert!(!error.contains("sk-secret"), "{error}");
    }
}

#[test]
fn a_base_url_works_in_each_form_that_people_give_it() {
    let (anthropic, openai) = ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL");
    for (variable, base, path) in [
        (anthropic, "", "/v1/messages"),
        (anthropic, "/v1/", "/v1/messages"),
        (anthropic, "/anthropic/", "/anthropic/v1/messages"),
        (openai, "/v1/\n", "/v1/chat/completions"),
        (openai, "/v1/chat/completions", "/v1/chat/completions"),
        (openai, "/x?version=1", "/x/chat/completions?version=1"),
    ] {
        let model = if variable == openai {
            "gpt-x"
        } else {
            "claude-x"
        };
        let env = [(variable, &*format!("http://lab.test{base}"))];
        let endpoint = try_endpoint(model, &json!({}), &env).unwrap();
        assert_eq!(endpoint.url.as_str(), format!("http://lab.test{path}"));
    }
}

#[test]
fn each_built_in_provider_posts_to_its_own_route() {
    let gemini = "https://generativelanguage.googleapis.com/v1/interactions";
    for (model, variable, value, url) in [
        (
            "gpt-x",
            "OPENAI_API_KEY",
            "k",
            "https://api.openai.com/v1/responses",
        ),
        ("gemini-x", "GOOGLE_API_KEY", "k", gemini),
        (
            "ollama:x",
            "OLLAMA_HOST",
            "",
            "http://127.0.0.1:11434/api/chat",
        ),
        (
            "ollama:x",
            "OLLAMA_HOST",
            "box",
            "http://box:11434/api/chat",
        ),
        (
            "ollama:x",
            "OLLAMA_HOST",
            ":9",
            "http://127.0.0.1:9/api/chat",
        ),
        (
            "ollama:x",
            "OLLAMA_HOST",
            "http://box:9/v1/",
            "http://box:9/api/chat",
        ),
    ] {
        let endpoint = try_endpoint(model, &json!({}), &[(variable, value)]).unwrap();
        assert_eq!(endpoint.url.as_str(), url);
    }
}

#[test]
fn anthropic_itself_and_compatible_servers_each_get_their_headers() {
    let key = ("ANTHROPIC_API_KEY", "key\r\n");
    let token = ("ANTHROPIC_AUTH_TOKEN", "token");
    let gateway = ("ANTHROPIC_BASE_URL", "http://lab.test");
    let cases: [(Variables, _); 4] = [
        (&[key], ["2026-10-21", "Bearer key", ""]),
        (&[key, gateway], ["2023-06-01", "Bearer key", "key"]),
        (&[key, token, gateway], ["2023-06-01", "Bearer token", ""]),
        (&[gateway], ["2023-06-01", "", ""]),
    ];
    for (env, expected) in cases {
        let headers = try_endpoint("claude-x", &json!({}), env).unwrap().headers;
        let value = |name| headers.get(name).map_or("", |v| v.to_str().unwrap());
        let names = ["anthropic-version", "authorization", "x-api-key"];
        assert_eq!(names.map(value), expected);
    }
}

#[test]
fn only_openai_itself_gets_its_own_fields() {
    let tool = ToolSpec::new("read", "", json!({}));
    let tools = [Arc::new(tool)];
    let request = ModelRequest::new("s1", "", &[]).with_tools(&tools, &[]);
    let providers = json!({ "openai": { "api": "chat", "maxOutputTokens": 9 } });
    let gateway: Variables = &[("OPENAI_BASE_URL", "http://lab.test/v1")];
    let reasoning_off = json!([null, 9, "s1", "none"]);
    for (model, env, expected) in [
        ("gpt-6-luna", KEYS, &reasoning_off),
        ("gpt-5.6-sol", KEYS, &reasoning_off),
        ("gpt-5-mini", KEYS, &json!([null, 9, "s1", null])),
        ("gpt-4o", KEYS, &json!([null, 9, "s1", null])),
        ("gpt-6-luna", gateway, &json!([9, null, null, null])),
    ] {
        let endpoint = try_endpoint(model, &providers, env).unwrap();
        let body = endpoint
            .protocol
            .encode(&mut Default::default(), &endpoint.model, request);
        let body: Value = serde_json::from_slice(&body.unwrap()).unwrap();
        let fields = [
            "max_tokens",
            "max_completion_tokens",
            "prompt_cache_key",
            "reasoning_effort",
        ];
        assert_eq!(&json!(fields.map(|name| &body[name])), expected, "{model}");
    }
}

#[test]
fn a_models_own_window_overrides_its_providers() {
    let models = json!({ "small": { "contextWindow": 4096 } });
    let providers = lab(json!({ "contextWindow": 32768, "models": models }));
    for (model, window) in [("lab:small", 4096), ("lab:x", 32768), ("claude-x", 200_000)] {
        let endpoint = try_endpoint(model, &providers, KEYS).unwrap();
        assert_eq!(endpoint.model.context_window, window);
    }
}

#[test]
fn key_variables_are_the_usual_ones_and_those_that_settings_name() {
    let headers = json!({ "x-auth": "${USER}:${LAB_TOKEN}", "x-path": "${PATH} ${" });
    let providers = lab(json!({ "apiKeyEnv": "LAB_KEY", "headers": headers }));
    assert_eq!(
        key_variables(&serde_json::from_value(providers).unwrap()).join(" "),
        "AGENT_SERVE_TOKEN ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GEMINI_API_KEY GOOGLE_API_KEY \
         LAB_KEY LAB_TOKEN OLLAMA_API_KEY OPENAI_API_KEY OPENROUTER_API_KEY TELEGRAM_BOT_TOKEN"
    );
}

#[test]
fn a_key_belongs_to_the_servers_of_the_providers_that_use_it() {
    let providers = json!({
        "anthropic": { "baseUrl": "https://me:pw@gate.test/v1/?key=k" },
        "openrouter": { "baseUrl": "https://other.test/v1", "apiKeyEnv": "OTHER_KEY" },
        "openai": { "headers": { "x-team": "${TEAM_KEY} ${USER}" } },
        "lab": { "baseUrl": "http://lab.test:81/v1", "apiKeyEnv": " GEMINI_API_KEY" },
        "lost": { "apiKeyEnv": "LOST_KEY" },
    });
    let providers = serde_json::from_value(providers).unwrap();
    let env = |name: &str| match name {
        "OPENAI_BASE_URL" => Some("https://env.test/v1\r\n".to_owned()),
        "OLLAMA_HOST" => Some("box.test".to_owned()),
        _ => None,
    };
    let anthropic = "https://api.anthropic.com/v1 https://gate.test/v1";
    let openai = "https://api.openai.com/v1 https://env.test/v1";
    let gemini = &*format!("http://lab.test:81/v1 {GOOGLE}");

    let ollama = "http://127.0.0.1:11434 http://box.test:11434 https://ollama.com";
    for (variable, expected) in [
        ("ANTHROPIC_API_KEY", Some(anthropic)),
        ("ANTHROPIC_AUTH_TOKEN", Some(anthropic)),
        ("OPENAI_API_KEY", Some(openai)),
        ("OPENROUTER_API_KEY", Some("https://openrouter.ai/api/v1")),
        ("OTHER_KEY", Some("https://other.test/v1")),
        ("TEAM_KEY", Some("https://env.test/v1")),
        ("GEMINI_API_KEY", Some(gemini)),
        ("GOOGLE_API_KEY", Some(GOOGLE)),
        ("OLLAMA_API_KEY", Some(ollama)),
        ("LOST_KEY", Some("")),
        ("WEATHER_KEY", None),
        ("USER", None),
    ] {
        let urls = key_owner_urls(variable, &providers, &env).map(|urls| urls.join(" "));
        assert_eq!(urls.as_deref(), expected, "{variable}");
    }
}
