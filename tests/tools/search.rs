use std::{fs, os::unix::fs::symlink};

use serde_json::json;

use super::spill_path;
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server},
};

fn project_with(files: &[&str]) -> Project {
    let project = Project::new();
    for file in files {
        project.write(file, "needle\n");
    }
    project
}

#[test]
fn ignored_files_and_git_are_skipped_and_hidden_files_are_not() {
    let files = [
        ".env",
        ".git/x",
        "a.log",
        "build/a",
        "sub/.git/x",
        "z/a",
        "z/b.log",
        "z/c",
    ];
    let project = project_with(&files);
    project.write(".gitignore", "\u{feff}*.log\r\n/build/\r\n");
    project.write("z/.ignore", "c\n");
    let grep = |flags| project.call(flags, "grep", json!({ "pattern": "needle" }));
    for _ in ["in a repository", "outside one"] {
        assert_eq!(grep(&[]), ".env:1:needle\nz/a:1:needle");
        assert_eq!(grep(&["-C", "z"]), "a:1:needle");
        let listed = project.call(&[], "glob", json!({ "pattern": "*" }));
        assert_eq!(listed, ".env\n.gitignore\nz/.ignore\nz/a");
        _ = fs::remove_dir_all(project.root.join(".git"));
    }
    let named = project.call(&[], "grep", json!({ "pattern": "needle", "path": "build" }));
    assert_eq!(named, "build/a:1:needle");
}

#[test]
fn an_ignore_file_above_the_repository_does_not_apply() {
    let project = project_with(&["a"]);
    project.write("../.gitignore", "*\n");
    assert_eq!(project.call(&[], "glob", json!({ "pattern": "*" })), "a");
}

#[test]
fn globs_choose_files_by_name_or_by_path() {
    let project = project_with(&["a.rs", "b.md", "src/c.rs", "src/deep/d.rs", "src/e.md"]);
    let absolute = format!("{}/src/*.md", project.root.display());
    let cases = [
        ("*.rs", ".", "a.rs\nsrc/c.rs\nsrc/deep/d.rs"),
        ("**/*.md", ".", "b.md\nsrc/e.md"),
        ("./*.rs", ".", "a.rs"),
        ("src/*.{rs,md}", ".", "src/c.rs\nsrc/e.md"),
        ("*/*/*", ".", "src/deep/d.rs"),
        ("src/deep/", ".", "src/deep/d.rs"),
        ("src/c.rs", ".", "src/c.rs"),
        ("!*.rs", "src", "src/e.md"),
        ("../*.md", "src", "b.md"),
        (&absolute, "src/deep", "src/e.md"),
    ];
    for (glob, path, files) in cases {
        let calls = [
            ("glob", json!({ "pattern": glob, "path": path })),
            (
                "grep",
                json!({ "pattern": "needle", "glob": glob, "path": path }),
            ),
        ];
        let results = project.calls(&[], &calls);
        assert_eq!(results[0], files, "{glob}");
        assert_eq!(results[1].replace(":1:needle", ""), files, "{glob}");
    }
    let from_below = project.call(
        &["-C", "src"],
        "glob",
        json!({ "pattern": "*.md", "path": ".." }),
    );
    assert_eq!(from_below, "../b.md\ne.md");
}

#[test]
fn grep_reads_text_however_it_was_saved_and_nothing_else() {
    let project = project_with(&["../outside/f"]);
    project.write("a", "\u{feff}needle\r\nno\r\nNeedle\r\n");
    project.write("b", b"\xe9\nneedle");
    project.write("binary", "\0\nneedle\n");
    symlink("../outside", project.root.join("folder-link")).unwrap();
    symlink("../outside/f", project.root.join("file-link")).unwrap();
    Run::of(project.program("mkfifo").arg("pipe")).success();
    let calls = [
        ("grep", json!({ "pattern": "(?i)^needle$" })),
        ("grep", json!({ "pattern": "needle", "path": "b" })),
    ];
    assert_eq!(
        project.calls(&[], &calls),
        ["a:1:needle\na:3:Needle\nb:2:needle", "b:2:needle"]
    );
}

#[test]
fn of_a_long_line_grep_shows_the_part_that_matches() {
    let project = Project::new();
    project.write("f", format!("{0}needle{0}", "€".repeat(50_000)));
    let result = project.call(&[], "grep", json!({ "pattern": "needle" }));
    assert!(
        result.starts_with("f:1:[…] €") && result.ends_with("€ […]"),
        "{result}"
    );
    assert_contains!(result, "€needle€");
    assert!(result.len() < 500);
}

#[test]
fn many_results_are_cut_in_order_and_the_rest_can_be_read() {
    let project = Project::new();
    for file in 100..200 {
        project.write(
            file.to_string(),
            format!("{}\n", "x".repeat(300)).repeat(100),
        );
    }
    let result = project.call(&["-s", "one"], "grep", json!({ "pattern": "x" }));
    assert!(result.starts_with("100:1:x") && result.len() < 40_000);
    assert_contains!(result, "or more results shown");

    let path = spill_path(&result);
    let saved = project.read(path);
    assert!(saved.len() < 3_000_000);
    for (index, line) in saved.lines().enumerate() {
        assert!(line.starts_with(&format!("{}:{}:", 100 + index / 100, 1 + index % 100)));
    }
    let input = json!({ "path": path, "offset": 1001, "limit": 1 });
    assert_contains!(project.call(&["-s", "one"], "read", input), "110:1:x");
}

#[test]
fn a_search_that_cannot_run_says_why() {
    let cases = [
        ("grep", json!({ "pattern": "f(" }), "unclosed group"),
        ("grep", json!({ "pattern": "a\nb" }), "one line"),
        (
            "grep",
            json!({ "pattern": "a", "path": "missing" }),
            "Cannot search missing",
        ),
        ("glob", json!({ "pattern": "{a" }), "Bad glob"),
        (
            "glob",
            json!({ "pattern": "*/../../*" }),
            "after a wildcard",
        ),
        ("glob", json!({ "pattern": "*.none" }), "No matches"),
    ];
    let calls = cases.clone().map(|(tool, input, _)| (tool, input));
    for (result, (.., expected)) in Project::new().calls(&[], &calls).iter().zip(cases) {
        assert_contains!(result, expected);
        assert_lacks!(result, "Refused");
    }
}

#[test]
fn searching_needs_no_other_program() {
    let project = project_with(&["a"]);
    let server = Server::new([
        Reply::call("grep", json!({ "pattern": "n" })),
        Reply::text("Done."),
    ]);
    Run::of(project.command_for(&server, &["-p", "Go."]).env("PATH", "")).success();
    assert_eq!(server.last_request().tool_results(), ["a:1:needle"]);
}
