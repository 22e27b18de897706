//! `agent plugin new`.

use super::Author;
use crate::{assert_contains, assert_lacks, support::Run};

#[test]
fn a_script_works_with_nothing_but_the_binary() {
    let author = Author::new();
    let alone = |args: &[&str]| Run::of(author.command(args).env("PATH", "")).success();
    let started = alone(&["plugin", "new", "x", "--lang", "js"]);
    assert_lacks!(started.stdout, "build");
    assert_contains!(author.read("x/agent.d.ts"), r#"declare module "agent""#);
    assert_contains!(alone(&["plugin", "build", "x"]).stdout, "nothing to build");
    let called = alone(&["plugin", "call", "x", "greet", r#"{"name":"Ada"}"#]);
    assert_eq!(called.stdout, "Hello, Ada!\n");
}

#[test]
fn the_name_is_made_from_the_folder() {
    let author = Author::new();
    let cases = [
        ("deep/er/a_b", "a_b", "build deep/er/a_b\n", false),
        (
            "My Plugin (2)/",
            "my-plugin-2",
            "build 'My Plugin (2)/'\n",
            true,
        ),
        (".", "work", "build .\n", false),
    ];
    for (folder, name, next, is_renamed) in cases {
        let said = author
            .plugin(&["new", folder, "--lang", "c"])
            .success()
            .stdout;
        assert_contains!(said, next);
        assert_eq!(said.contains("is made from the folder"), is_renamed);
        let manifest = author.read(format!("{folder}/plugin.json"));
        assert_contains!(manifest, format!(r#""name": "{name}""#));
    }
    author.plugin(&["new", "日本"]).failure(1, "Put a-z or 0-9");
}

#[test]
fn nothing_is_written_where_anything_would_be_overwritten() {
    let author = Author::new();
    author.write("mine/README.md", "Mine.");
    let refused = author.plugin(&["new", "mine", "--lang", "rust"]);
    refused.failure(1, "already has README.md");
    assert_eq!(author.root.join("mine").read_dir().unwrap().count(), 1);
    assert_eq!(author.read("mine/README.md"), "Mine.");
    author
        .plugin(&["new", "mine/README.md"])
        .failure(1, "is a file");
}

#[test]
fn an_unknown_language_is_answered_with_the_known_ones() {
    let refused = Author::new().plugin(&["new", "x", "--lang", "cobol"]);
    refused.failure(2, "js, rust, go, python, c");
}

#[test]
fn a_folder_is_taken_from_where_the_agent_was_told_to_start() {
    let author = Author::new();
    author.write("there/note.txt", "");
    author.run(&["-C", "there", "plugin", "new", "x"]).success();
    assert!(author.exists("there/x/plugin.js"));
    author
        .run(&["-C", "there", "plugin", "test", "x"])
        .success();
}
