//! Servers that are slow, broken, or die.

use super::*;
use crate::{
    assert_contains,
    mcp::PATIENCE,
    support::{Reply, Server, eventually, is_running},
};

#[test]
fn the_agent_starts_anyway_and_says_which_server_failed_and_why() {
    let silent = mock(&["--after", "never"]);
    let cases = [
        (mock(&["--crash-late"]), "Error: no tables"),
        (
            mock(&["--crash"]),
            "it ended (exit status: 1): Error: no database",
        ),
        (
            json!({ "command": "no-such-program" }),
            "no program `no-such-program`; install it",
        ),
        (
            json!({ "command": "npx server" }),
            "put its arguments in `args`",
        ),
        (with(mock(&[]), "cwd", "gone"), "is not a folder"),
        (
            with(silent.clone(), "startupTimeout", 1000),
            "did not start within 1s",
        ),
        (with(silent, "startupWait", 10), "is still starting"),
        (
            json!({ "command": "${UNSET}" }),
            "it needs the variable UNSET",
        ),
        (
            json!({ "type": "sse", "url": "sse" }),
            "SSE transport is not supported",
        ),
        (json!({ "url": "example" }), "is not a URL"),
        (json!({ "args": [] }), "it needs a `command` or a `url`"),
    ];
    for (server, cause) in cases {
        let model = Server::new([Reply::text("Done.")]);
        let run = user_of(&server).turn(&model, &[]).success();
        assert_contains!(run.stdout, "Done.");
        assert_contains!(run.stderr, "MCP server `db`");
        assert_contains!(run.stderr, cause);
    }
}

#[test]
fn a_server_that_dies_fails_its_call_with_the_cause_and_starts_again_for_the_next() {
    let calls = ["mcp__db__die", "mcp__db__echo"].map(|tool| (tool, json!({})));
    let results = user_of(&mock(&[])).calls(&["-y"], &calls);
    assert_contains!(
        results[0],
        "`db` failed: it ended (exit status: 1): Error: out of cheese"
    );
    assert_eq!(results[1], "echo got {}");
}

#[test]
fn a_remote_server_that_has_forgotten_us_fails_one_call_at_once_and_is_greeted_again() {
    let (remote, mut greetings) = (Server::new([]), 0);
    remote.route("/mcp", move |request| {
        let result = match request.body["method"].as_str() {
            Some("initialize") => {
                greetings += 1;
                json!({
                    "protocolVersion": "2025-06-18",
                    "capabilities": { "tools": {} },
                    "serverInfo": { "name": "remote", "version": "1" },
                })
            }
            Some("tools/list") => json!({ "tools": [{ "name": "echo", "inputSchema": {} }] }),
            Some("tools/call") if greetings == 1 => {
                let error = json!({ "code": -32000, "message": "No such session" });
                return Reply::json(json!({ "jsonrpc": "2.0", "error": error })).status(400);
            }
            Some("tools/call") => json!({ "content": [{ "type": "text", "text": "Hello." }] }),
            _ => return Reply::json(json!({})).status(202),
        };
        Reply::json(json!({ "jsonrpc": "2.0", "id": request.body["id"], "result": result }))
    });
    let server = json!({ "url": format!("{}/mcp", remote.url()), "timeout": PATIENCE });
    let project = user_of(&with(server, "startupWait", PATIENCE));
    let calls = [(); 2].map(|()| ("mcp__db__echo", json!({})));
    let results = project.calls(&["-y"], &calls);
    assert_contains!(results[0], "it dropped the connection (No such session)");
    assert_eq!(results[1], "Hello.");
}

#[test]
fn a_call_that_outlasts_its_timeout_is_cancelled() {
    let project = user_of(&with(mock(&[]), "timeout", 2000));
    let calls = ["mcp__db__hang", "mcp__db__echo"].map(|tool| (tool, json!({})));
    assert_contains!(project.calls(&["-y"], &calls)[0], "no answer within 2s");
    assert!(project.exists("cancelled"));
}

#[test]
fn a_server_ends_with_the_agent_even_if_that_is_killed() {
    // This one never reads its input, so the end of that does not stop it.
    let server = json!({ "command": "sh", "args": ["-c", "echo $$ > pid; exec sleep 600"] });
    let project = user_of(&with(server, "startupWait", 600_000));
    let model = Server::new([]);
    let mut agent = project.command_for(&model, &["-p", "Go."]).spawn().unwrap();
    let pid = project.wait_for_line("pid");
    agent.kill().unwrap();
    agent.wait().unwrap();
    eventually("it ends", || !is_running(&pid));
}
