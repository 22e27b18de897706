//! A whole session with the official SDK's client.

use serde_json::json;

use super::editor::each;
use crate::support::{Project, Reply, Run, Server, find, repository, require};

#[test]
fn the_official_client_allows_a_call_cancels_a_turn_and_loads_the_session() {
    let Some(sdk) = require(find("acp-sdk.js"), "ACP") else {
        return;
    };
    let project = Project::new();
    let server = Server::new([
        Reply::call("write", json!({ "path": "a.txt", "content": "new\n" })),
        Reply::text("Written."),
        Reply::bash("rm a.txt"),
        Reply::text("Here."),
    ]);
    let local = json!({ "baseUrl": format!("{}/v1", server.url()) });
    project.settings(&json!({ "providers": { "local": local } }));
    let mut node = project.program("node");
    node.arg(repository().join("tests/acp/sdk_client.mjs"))
        .arg(sdk.canonicalize().unwrap())
        .args([env!("CARGO_BIN_EXE_agent"), "-m", "local:test", "acp"]);
    let run = Run::of(&mut node).success();

    // The SDK reports there what does not fit its schema.
    assert_eq!(run.stderr, "");
    let seen = run.json();
    assert_eq!(seen["introduction"]["protocolVersion"], 1);
    assert_eq!(seen["stops"], json!(["end_turn", "cancelled", "end_turn"]));
    assert_eq!(each(&seen["questions"], "kind"), json!(["edit", "execute"]));
    assert_eq!(seen["questions"][0]["content"][1]["newText"], "new\n");
    assert_eq!(project.read("a.txt"), "new\n");
    let text_of = |kind: &str| {
        let updates = seen["updates"].as_array().unwrap().iter();
        let chunks = updates.filter(|it| it["sessionUpdate"] == kind);
        String::from_iter(chunks.filter_map(|it| it["content"]["text"].as_str()))
    };
    assert_eq!(text_of("agent_message_chunk"), "Written.Here.".repeat(2));
    assert_eq!(
        text_of("user_message_chunk"),
        "Write it.Remove it.Are you there?"
    );
    assert_eq!(
        each(&seen["list"]["sessions"], "title"),
        json!(["Write it."])
    );
    assert_eq!(seen["exit"], 0);
}
