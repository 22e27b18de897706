//! Runs the code on the pages about languages, testing and Rust.

use std::{fs, os::unix::fs::symlink};

use serde_json::json;

use super::Author;
use crate::{
    assert_contains,
    support::{Run, find, repository, require},
};

/// The fenced blocks of a page. Each test names them all, so a new one cannot go unrun.
fn samples<const N: usize>(page: &str) -> [String; N] {
    let text = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let blocks = text.split("\n```").skip(1).step_by(2);
    let code = blocks.map(|block| format!("{}\n", block.split_once('\n').unwrap().1));
    Vec::from_iter(code).try_into().unwrap()
}

fn shell(author: &Author, script: &str) -> Run {
    Run::of(author.tool("sh").args(["-ec", script]))
}

#[test]
fn the_example_of_cases_gives_the_report_that_is_shown() {
    let [cases, command, report] = samples("testing-plugins.md");
    let author = Author::new();
    author.start("notes", "js");
    author.write("notes/plugin.test.json", cases);
    let run = shell(&author, &command);
    assert_eq!((run.code, run.stdout), (Some(1), report));
}

#[test]
fn typescript_and_an_npm_package_are_bundled() {
    let [package, source, commands, _, _, _, _, _] = samples("languages.md");
    // Those that `npm install` would fetch are beside the bundler.
    let installed = find("npm").and(find("esbuild")).and_then(|esbuild| {
        let esbuild = esbuild.canonicalize().ok()?;
        let mut folders = esbuild.ancestors();
        Some(folders.find(|it| it.join("semver").is_dir())?.to_owned())
    });
    let Some(packages) = require(installed, "bundling") else {
        return;
    };
    let author = Author::new();
    author.start("versions", "js");
    author.write("versions/package.json", package);
    author.write("versions/src/plugin.ts", source);
    shell(&author, &commands).failure(1, "Run `npm install`");
    symlink(packages, author.root.join("versions/node_modules")).unwrap();
    assert_contains!(shell(&author, &commands).success().stdout, "\n1.5.0\n");
}

#[test]
fn the_c_example_measures_a_file() {
    let [_, _, _, source, commands, _, _, _] = samples("languages.md");
    let Some(author) = Author::of("c") else {
        return;
    };
    author.start("size", "c");
    author.declare("size", "capabilities", json!({ "read": ["**"] }));
    author.write("size/plugin.c", source);
    author.write("README.md", "seven\0.");
    assert_contains!(shell(&author, &commands).success().stdout, "\n7 bytes\n");
}

#[test]
fn a_plugin_is_built_from_the_wit_alone() {
    let [_, _, _, _, _, command, world, source] = samples("languages.md");
    let Some(author) = Author::of("rust") else {
        return;
    };
    shell(&author, &command).success();
    author.write("bare/wit/bare.wit", world);
    author.write("bare/src/lib.rs", source);
    let cargo = r#"
        [package]
        name = "bare"
        edition = "2024"
        [lib]
        crate-type = ["cdylib"]
        [dependencies]
        wit-bindgen = { version = "0.61", default-features = false, features = ["macros", "std"] }
        [workspace]
    "#;
    author.write("bare/Cargo.toml", cargo);
    let manifest = json!({ "name": "bare", "version": "1.0.0", "main": "plugin.wasm" });
    author.write("bare/plugin.json", manifest.to_string());
    author.plugin(&["build", "bare"]).success();
    assert!(!author.exists("bare/.agent-sdk"));
    let called = author.plugin(&["call", "bare", "echo", r#"{"a":1}"#]);
    assert_eq!(called.success().stdout, "{\"a\":1}\n");
}

/// Drives what the page's fragments make.
const FRAGMENT_TEST: &str = r##"
#[test]
fn the_fragments_work() {
    use serde_json::json;
    assert_eq!(command().run_command("hello", "Ada").unwrap(), "Hello, Ada.");
    let call = json!({ "tool": "bash", "input": { "command": "make deploy" } });
    assert_eq!(hook().fire_hook("tool_call", call), Ok(json!({ "ask": "This deploys." })));
    assert_eq!(theme().listing()["themes"]["seaglass"]["colors"]["accent"], "#3fae9c");
    assert_eq!(widget().render_widget("mode").unwrap().len(), 1);
}
"##;

#[test]
fn the_rust_page_builds_and_plain_cargo_tests_it() {
    let [
        start,
        source,
        manifest,
        commands,
        command,
        hook,
        theme,
        widget,
        unit_test,
    ] = samples("rust-plugins.md");
    let Some(author) = Author::of("rust") else {
        return;
    };
    shell(&author, &start).success();
    let cargo_test = || {
        shell(&author, "cd count && cargo test --lib")
            .success()
            .stdout
    };
    assert_contains!(cargo_test(), "1 passed");

    author.write("count/src/lib.rs", &source);
    author.write("count/plugin.json", &manifest);
    let lines = format!("\n{}\n", manifest.lines().count());
    assert_contains!(shell(&author, &commands).success().stdout, lines);
    let component = fs::read(author.root.join("count/plugin.wasm")).unwrap();
    let private = std::env::home_dir().unwrap().join(".cargo");
    assert!(!String::from_utf8_lossy(&component).contains(private.to_str().unwrap()));

    let fragments = [
        ("command", command),
        ("hook", hook),
        ("theme", theme),
        ("widget", widget),
    ];
    let functions = fragments.map(|(name, code)| format!("fn {name}() -> Plugin {{\n{code}}}\n"));
    let whole = [&source, &functions.concat(), &unit_test, FRAGMENT_TEST];
    author.write("count/src/lib.rs", whole.concat());
    assert_contains!(cargo_test(), "2 passed");
}
