//! A server's keys, which neither the model nor the screen gets.

use super::*;
use crate::{
    assert_contains, assert_lacks,
    mcp::PATIENCE,
    support::{Reply, Server},
};

const KEY: &str = "open-sesame-1234";

#[test]
fn a_key_in_a_servers_settings_is_masked_in_its_results() {
    let project = user_of(&with(mock(&[]), "env", json!({ "DB_TOKEN": KEY })));
    let result = call(&project, &["-y"], "about");
    assert_contains!(result, r#""DB_TOKEN": "[redacted:"#);
    assert_lacks!(result, KEY);
}

#[test]
fn a_key_that_a_failing_server_quotes_is_masked() {
    let args = ["-c", "echo Error: bad key $1 >&2", "--api-key", KEY];
    let project = user_of(&json!({ "command": "sh", "args": args, "startupWait": PATIENCE }));
    let warnings = project
        .turn(&Server::new([Reply::text("Done.")]), &[])
        .stderr;
    let details = project.run(&["mcp", "get", "db"]).success().stdout;
    for shown in [warnings, details] {
        assert_contains!(shown, "bad key [redacted:");
        assert_lacks!(shown, KEY);
    }
}
