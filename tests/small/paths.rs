//! Paths that are nearly right.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{LARGE, SMALL};
use crate::{assert_contains, assert_lacks, support::Project};

#[test]
fn a_missing_path_suggests_the_nearest() {
    let project = Project::new();
    for file in [
        "README.md",
        "src/parser.rs",
        "old/x/parser.rs",
        "out/log.txt",
    ] {
        project.write(file, "text");
    }
    project.write(".gitignore", "out");
    let cases = [
        ("read", "src/parsre.rs", "src/parser.rs"),
        ("read", "parser.rs", "src/parser.rs"),
        ("read", "old/parser.rs", "old/x/parser.rs"),
        ("read", "src/parser.py", "src/parser.rs"),
        ("read", "docs/readme", "README.md"),
        ("read", "out/logs.txt", "out/log.txt"),
        ("edit", "lib/parser.rs", "src/parser.rs"),
        ("grep", "srcs", "src/"),
        ("glob", "app/src", "src/"),
    ];
    let calls = cases.map(|(tool, path, _)| match tool {
        "read" => (tool, json!({ "path": path })),
        "edit" => (
            tool,
            json!({ "path": path, "old_text": "a", "new_text": "b" }),
        ),
        _ => (tool, json!({ "path": path, "pattern": "a" })),
    });
    let expected = cases.map(|(_, path, to)| format!("{path} does not exist. Did you mean {to}?"));
    assert_eq!(project.calls(&[], &calls), expected);
}

#[test]
fn nothing_unlike_the_path_or_denied_is_suggested() {
    let project = Project::new();
    project.write("secrets/token.txt", "text");
    project.write("a.txt", "text");
    for path in ["token.txt", "b.txt"] {
        assert_eq!(
            project.call(
                &["--deny", "read(secrets/**)"],
                "read",
                json!({ "path": path })
            ),
            format!("{path} does not exist. Find the right path with glob.")
        );
    }
}

#[test]
fn a_small_models_leading_slash_means_the_workspace_when_only_that_file_exists() {
    let project = Project::new();
    project.write("field-notes.txt", "old");
    let both = project.write(project.user.join("both.txt"), "outside");
    project.write(both.strip_prefix("/").unwrap(), "inside");
    let path = "/field-notes.txt";
    let results = project.calls(
        SMALL,
        &[
            (
                "edit",
                json!({ "path": path, "old_text": "old", "new_text": "new" }),
            ),
            ("read_file", json!({ "file_path": path })),
            ("read", json!({ "path": both })),
        ],
    );
    assert_eq!(results[1], "1\tnew");
    assert_eq!(results[2], "1\toutside");
    assert_eq!(
        project.call(LARGE, "read", json!({ "path": path })),
        "/field-notes.txt does not exist. Did you mean field-notes.txt?"
    );
}

#[test]
fn a_leading_slash_gets_past_no_rule_and_no_boundary() {
    let project = Project::new();
    project.write("field-notes.txt", "hidden");
    symlink(
        project.write("../outside.txt", "hidden"),
        project.root.join("way-out"),
    )
    .unwrap();
    let flags = [&SMALL[1..], &["--deny", "read(field-notes.txt)"]].concat();
    let paths = ["/field-notes.txt", "/../outside.txt", "/way-out"];
    let results = project.calls(&flags, &paths.map(|path| ("read", json!({ "path": path }))));
    assert_contains!(results[0], "the deny rule `read(field-notes.txt)`");
    for result in results {
        assert_contains!(result, "Refused");
        assert_lacks!(result, "hidden");
    }
}
