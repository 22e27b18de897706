//! The reference server, `@modelcontextprotocol/server-everything`, over both transports.

use std::{
    io::{self, BufRead, BufReader, Read},
    process::Stdio,
    thread,
};

use super::*;
use crate::{
    assert_contains,
    mcp::PATIENCE,
    support::{Reply, Run, Running, Server, find, repository, require},
};

#[test]
fn the_reference_server_works_over_standard_streams() {
    let Some(program) = require(find("mcp-server-everything"), "MCP") else {
        return;
    };
    exercise(json!({ "type": "stdio", "command": program }));
}

#[test]
fn the_reference_server_works_over_http() {
    let Some(program) = require(find("mcp-server-everything"), "MCP") else {
        return;
    };
    let host = Project::new();
    let mut node = host.program("node");
    node.arg("--import")
        .args([repository().join("tests/mcp/loopback.mjs"), program])
        .arg("streamableHttp");
    node.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = Running(node.spawn().unwrap());
    let mut output = BufReader::new(server.0.stdout.take().unwrap());
    let port = (output.by_ref().lines())
        .find_map(|line| Some(line.unwrap().strip_prefix("port ")?.to_owned()))
        .unwrap();
    thread::spawn(move || io::copy(&mut output, &mut io::sink()));
    exercise(json!({ "type": "http", "url": format!("http://127.0.0.1:{port}/mcp") }));
}

fn exercise(server: Value) {
    let project = user_of(&with(server, "startupWait", PATIENCE));
    let document = "demo://resource/static/document/architecture.md";
    let cases = [
        ("get-sum", json!({ "a": 2, "b": 3 }), "is 5"),
        ("get-sum", json!({ "a": "two" }), "Bad arguments"),
        (
            "get-structured-content",
            json!({ "location": "Chicago" }),
            "\"humidity\":",
        ),
        (
            "get-resource-links",
            json!({ "count": 2 }),
            "[Resource: demo://",
        ),
        ("get-roots-list", json!({}), project.root.to_str().unwrap()),
        ("trigger-elicitation-request", json!({}), "cancelled"),
        (
            "trigger-long-running-operation",
            json!({ "duration": 0.1, "steps": 2 }),
            "completed",
        ),
        ("resources", json!({}), document),
        (
            "resources",
            json!({ "uri": document }),
            "# Everything Server",
        ),
        ("resources", json!({ "uri": "demo://none" }), "not found"),
        ("get-tiny-image", json!({}), "image"),
    ];
    let calls = cases.iter();
    let calls =
        calls.map(|(tool, input, _)| Reply::call(&format!("mcp__db__{tool}"), input.clone()));
    let model = Server::new(calls.chain([Reply::text("Done.")]));
    let run = project.turn(&model, &["-y"]).success();
    assert!(!run.stderr.contains("skipped"), "{run:#?}");
    let request = model.last_request();
    let results = request.tool_results();
    assert_eq!(results.len(), cases.len());
    for (result, (.., expected)) in results.iter().zip(&cases) {
        assert_contains!(result, expected);
    }
    assert_contains!(request.text(), "data:image/png;base64,");
    assert_contains!(
        request.system(),
        "The server of the mcp__db__* tools says: "
    );

    let model = Server::new([Reply::text("Sunny.")]);
    let prompt = |line| Run::of(&mut project.command_for(&model, &["-p", line]));
    prompt("/mcp__db__args-prompt").failure(1, "Write `/mcp__db__args-prompt CITY [STATE]`");
    let run = prompt("/mcp__db__args-prompt \"San Jose\" New Mexico").success();
    assert_contains!(run.stdout, "Sunny.");
    assert_contains!(
        model.last_request().text(),
        "weather in San Jose, New Mexico?"
    );
}
