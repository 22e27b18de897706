//! A whole coding task that uses the built-in tools and a plugin's.

use serde_json::json;

use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

#[test]
fn a_failing_test_is_fixed_on_both_protocols_from_a_subfolder() {
    for model in ["openai:test", "anthropic:test"] {
        let project = Project::new();
        project.write("src/math.sh", "function add() { echo $(($1 - $2)); }\n");
        project.write(
            "test.sh",
            ". ./math.sh; [ $(add 2 3) = 5 ] && echo passed\n",
        );
        project.add_plugin("plugins/outline");
        project.trust_plugin("outline");
        let test = ("bash", json!({ "command": "bash ../test.sh" }));
        let calls = [
            test.clone(),
            ("outline", json!({ "path": "math.sh" })),
            ("read", json!({ "path": "math.sh" })),
            (
                "edit",
                json!({ "path": "math.sh", "old_text": "$1 - $2", "new_text": "$1 + $2" }),
            ),
            test,
        ];
        let flags = [
            "-m",
            model,
            "-C",
            "src",
            "--mode",
            "edit",
            "--allow",
            "bash(bash *)",
        ];
        let results = project.calls(&flags, &calls);
        assert_contains!(results[0], "Exit status 1");
        assert_eq!(results[1], "1: function add() { echo $(($1 - $2)); }");
        assert_eq!(results[4].trim(), "passed");
    }
}

#[test]
fn a_plugin_is_neither_offered_nor_run_until_it_is_trusted() {
    let project = Project::new();
    project.add_plugin("plugins/outline");
    project
        .run(&["plugin", "trust", "outline"])
        .failure(1, "Did not trust");
    let server = Server::new([
        Reply::call("outline", json!({ "path": "a" })),
        Reply::text("Ok."),
    ]);
    let run = project.turn(&server, &["-y"]).success();
    assert_contains!(run.stderr, "agent plugin trust outline");
    assert_contains!(
        server.last_request().tool_results()[0],
        "There is no tool `outline`"
    );
}
