//! What a model sees of a server's tools, and what a server gets from the agent.

use super::*;
use crate::{
    assert_contains, assert_lacks,
    support::{Reply, Run, Server},
};

/// The names and schemas of the server's tools in the first request, and the run's warnings.
fn offered(project: &Project) -> (Vec<(String, Value)>, String) {
    let model = Server::new([Reply::text("Done.")]);
    let run = project.turn(&model, &["--tools", "mcp__db"]).success();
    let request = model.last_request();
    let tools = request.body["tools"].as_array().unwrap().iter();
    let schemas = tools.map(|tool| tool.get("function").unwrap_or(tool)["parameters"].clone());
    (
        request.tool_names().into_iter().zip(schemas).collect(),
        run.stderr,
    )
}

#[test]
fn unions_and_references_are_adapted_and_a_broken_schema_drops_its_tool_alone() {
    let project = user_of(&mock(&["--odd"]));
    let (tools, warnings) = offered(&project);
    let schema = |name: &str| Some(&tools.iter().find(|tool| tool.0.ends_with(name))?.1);
    let text = json!({ "type": "string" });
    assert_eq!(
        schema("union"),
        Some(&json!({ "type": "object", "properties": { "a": text, "b": text } }))
    );
    assert_eq!(schema("reference").unwrap()["properties"]["a"], text);
    for broken in ["dangling", "shapeless"] {
        assert_eq!(schema(broken), None);
        assert_contains!(
            warnings,
            format!("skipped the tool `{broken}`, since its schema")
        );
    }
    let calls = [json!({ "b": "x" }), json!({})].map(|input| ("mcp__db__union", input));
    let results = project.calls(&["-y"], &calls);
    assert_eq!(results[0], r#"union got {"b": "x"}"#);
    assert_contains!(results[1], "Bad arguments");
}

#[test]
fn dotted_and_long_names_are_shortened_stably_and_mapped_back() {
    let project = user_of(&mock(&["--odd"]));
    let (tools, _) = offered(&project);
    assert_eq!(offered(&project).0, tools);
    let names = tools.iter().map(|(name, _)| name.as_str());
    let odd = names.filter(|name| name.contains("files") || name.contains("long"));
    let calls = Vec::from_iter(odd.map(|name| (name, json!({}))));
    for (name, _) in &calls {
        assert!(name.len() <= 64 && !name.contains('.'), "{name}");
    }
    let long = "long".repeat(20);
    let expected = [
        "files.read",
        "files_read",
        &format!("{long}a"),
        &format!("{long}b"),
    ];
    assert_eq!(
        project.calls(&["-y"], &calls),
        expected.map(|name| format!("{name} got {{}}"))
    );
}

#[test]
fn errors_structured_results_and_later_pages_reach_the_model() {
    let project = user_of(&mock(&[]));
    assert_contains!(call(&project, &["-y"], "fail"), "No such row.");
    assert_eq!(call(&project, &["-y"], "structured"), r#"{"rows":3}"#);
    let project = user_of(&mock(&["--many", "120"]));
    assert_eq!(call(&project, &["-y"], "tool_119"), "tool_119 got {}");
}

#[test]
fn a_tool_that_a_server_adds_is_there_for_the_next_request_in_either_protocol() {
    for flags in [&[][..], &["--modern"]] {
        let calls = ["mcp__db__ask", "mcp__db__grow", "mcp__db__grown"].map(|it| (it, json!({})));
        let results = user_of(&mock(flags)).calls(&["-y"], &calls);
        assert_eq!(
            results,
            [r#"{"action": "cancel"}"#, "grow got {}", "grown got {}"]
        );
    }
}

#[test]
fn a_server_gets_its_variables_and_no_providers_key() {
    let env = json!({ "WHO": "${LANG}/${UNSET:-nobody}", "PORT": 80 });
    let project = user_of(&with(mock(&[]), "env", env));
    let about: Value = serde_json::from_str(&call(&project, &["-y"], "about")).unwrap();
    assert_eq!(about["cwd"], json!(project.root));
    assert_eq!(about["env"]["WHO"], "C.UTF-8/nobody");
    assert_eq!(about["env"]["PORT"], "80");
    assert_lacks!(about["env"], "API_KEY");
}

#[test]
fn headers_go_to_their_own_server_and_to_no_other_of_its_name() {
    let [own, other] = [(); 2].map(|()| Server::scripted(|_| Reply::error(500, "closed")));
    let at = |server: &Server| {
        let url = format!("{}/mcp", server.url());
        json!({ "url": url, "startupWait": crate::mcp::PATIENCE })
    };
    let project = user_of(&with(
        at(&own),
        "headers",
        json!({ "X-Key": "key-${LANG}" }),
    ));
    let start = || Run::of(&mut project.command(&["-p", "/mcp", "--trust-project"])).success();
    start();
    assert_eq!(own.last_request().headers["x-key"], "key-C.UTF-8");
    let settings = json!({ "mcpServers": { "db": at(&other) } });
    project.write(".agent/settings.json", settings.to_string());
    start();
    assert_eq!(other.last_request().headers.get("x-key"), None);
}
