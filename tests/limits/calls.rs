//! What a model that is stuck in a loop writes.

use serde_json::{Value, json};

use super::turn;
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply},
};

#[test]
fn an_outsized_call_is_turned_down_with_the_cause() {
    let long = "a".repeat(300_000);
    let many = Value::from_iter((0..20_000).map(|number| (format!("a{number}"), 1)));
    for (tool, input, cause) in [
        (
            "glob",
            json!({ "pattern": "?".repeat(400_000) }),
            "longer than 4096 bytes",
        ),
        (
            "grep",
            json!({ "pattern": "a", "glob": "**/a*/".repeat(50_000) }),
            "Bad glob",
        ),
        (
            "grep",
            json!({ "pattern": "a|".repeat(150_000) }),
            "longer than 64000 bytes",
        ),
        (
            "grep",
            json!({ "pattern": "(".repeat(60_000) }),
            "Bad pattern",
        ),
        (
            "read",
            json!({ "path": "a/".repeat(150_000) }),
            "name too long",
        ),
        ("read", json!({ &long: 1 }), "Bad arguments"),
        ("read", many, "Bad arguments"),
        ("bash", json!({ "command": long }), "too long"),
        (long.as_str(), json!({}), "aaa…"),
    ] {
        let project = Project::new();
        let model = json!({ "contextWindow": 10_000_000 });
        project.settings(&json!({ "providers": { "openai": model } }));
        let (run, results) = turn(&project, &["-y"], Reply::call(tool, input));
        run.success();
        assert_contains!(results[0], cause);
    }
}

#[test]
fn arguments_too_deep_to_store_are_turned_down_and_the_session_resumes_whole() {
    let project = Project::new();
    let deep = (0..124).fold(json!(1), |inner, _| json!([inner]));
    let (run, results) = turn(
        &project,
        &["-s", "a"],
        Reply::call("read", json!({ "path": deep })),
    );
    run.success();
    assert_contains!(results[0], "did not run");
    let (run, kept) = turn(&project, &["-s", "a"], Reply::text("Done."));
    assert_lacks!(run.success().stderr, "damaged");
    assert_eq!(kept, results);
}

#[test]
fn a_flood_of_call_markers_is_only_text() {
    let flood = "<tool_call>".repeat(4000);
    let (run, results) = turn(
        &Project::new(),
        &["-m", "openai:test-4b"],
        Reply::text(&flood),
    );
    assert_eq!(run.success().stdout.trim(), flood);
    assert!(results.is_empty());
}

#[test]
fn an_edit_in_very_many_places_of_one_line_ends() {
    let project = Project::new();
    project.write(
        "a.txt",
        format!("\r\n{}{}", "a".repeat(20_000), "b".repeat(1_000_000)),
    );
    let edit = json!({ "path": "a.txt", "old_text": "a", "new_text": "\n", "replace_all": true });
    turn(&project, &["-y"], Reply::call("edit", edit))
        .0
        .success();
    assert!(project.read("a.txt") == "\r\n".repeat(20_001) + &"b".repeat(1_000_000));
}
