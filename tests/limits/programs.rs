//! Servers, hooks and clients that never stop talking.

use std::fs::File;

use serde_json::{Value, json};

use super::{capped, turn};
use crate::{
    assert_contains,
    support::{Project, Reply},
};

fn shell(line: &str) -> Value {
    json!({ "command": "sh", "args": ["-c", line] })
}

#[test]
fn an_mcp_server_whose_line_never_ends_is_given_up() {
    let mut server = shell("exec cat /dev/zero");
    server["startupWait"] = 60_000.into();
    server["startupTimeout"] = 60_000.into();
    let project = Project::new();
    project.settings(&json!({ "mcpServers": { "db": server } }));
    let (run, _) = turn(&project, &[], Reply::text("Done."));
    assert_contains!(run.failure(0, "MCP server `db`").stderr, "over 32 MiB");
}

#[test]
fn a_language_server_that_announces_a_terabyte_is_given_up() {
    let mut server = shell(r"printf 'Content-Length: 1000000000000\r\n\r\n'; exec cat /dev/zero");
    server["extensions"] = json!([".toy"]);
    let project = Project::new();
    project.settings(&json!({ "languageServers": { "toy": server } }));
    project.run(&["trust", "-y"]).success();
    project.write("a.toy", "a\n");
    let input = json!({ "action": "definition", "path": "a.toy", "symbol": "a" });
    let (run, results) = turn(&project, &["-y"], Reply::call("lsp", input));
    run.success();
    assert_contains!(results[0], "the limit is 64000000");
}

#[test]
fn a_hook_that_prints_too_much_is_passed_over() {
    let hook = json!({ "type": "command", "command": "head -c 200000000 /dev/zero" });
    let hooks = json!([{ "hooks": [hook] }]);
    let project = Project::new();
    project.settings(&json!({ "hooks": { "SessionStart": hooks } }));
    let (run, _) = turn(&project, &[], Reply::text("Done."));
    run.failure(0, "it printed 16 MB, which is the limit");
}

#[test]
fn a_client_whose_line_never_ends_is_refused() {
    let project = Project::new();
    for args in [&["acp"][..], &["mcp", "serve"]] {
        let run = capped(
            &project,
            &project.command(args),
            File::open("/dev/zero").unwrap(),
        );
        run.failure(1, "MiB");
    }
}
