//! `agent plugin build`, when something is amiss.

use std::fs;

use serde_json::json;

use super::Author;
use crate::{assert_contains, support::Run};

#[test]
fn a_missing_toolchain_is_named_with_its_install_command() {
    let author = Author::new();
    let cases = [
        ("rust", "rustup target add wasm32-wasip2"),
        ("c", "pip install ziglang"),
        ("python", "pip install componentize-py"),
        ("go", "`go`"),
        ("js", "apt install npm"),
    ];
    author.write("js/package.json", r#"{"scripts": {"build": "true"}}"#);
    for (language, advice) in cases {
        author.start(language, language);
        let mut build = author.command(&["plugin", "build", language]);
        Run::of(build.env("PATH", "")).failure(1, advice);
    }
}

#[test]
fn a_missing_rust_target_is_named_with_its_install_command() {
    let author = Author::new();
    author.start("aimless", "rust");
    let manifest = "[package]\nname = \"aimless\"\nedition = \"2024\"\n[workspace]\n";
    author.write("aimless/Cargo.toml", manifest);
    let no_library = format!("--sysroot={}", author.user.display());
    let mut build = author.plugin_command(&["build", "aimless"]);
    build.env("CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS", no_library);
    Run::of(&mut build).failure(1, "Install it with `rustup target add wasm32-wasip2`");
}

#[test]
fn the_compilers_own_error_is_shown_and_the_last_component_stays() {
    let cases = [
        ("c", "plugin.c", "int broken = nowhere;", "plugin.c:1:14"),
        (
            "rust",
            "src/lib.rs",
            "const A: u8 = nowhere;",
            "src/lib.rs:1:15",
        ),
    ];
    for (language, file, code, place) in cases {
        let Some(author) = Author::of(language) else {
            continue;
        };
        author.start("faulty", language);
        author.write("faulty/plugin.wasm", "the last one");
        author.write(format!("faulty/{file}"), code);
        let failed = author.plugin(&["build", "faulty"]).failure(1, place);
        assert_contains!(failed.stderr, "nowhere");
        assert_eq!(author.read("faulty/plugin.wasm"), "the last one");
    }
}

#[test]
fn a_build_restores_the_sdk_and_takes_more_sources_and_flags() {
    let Some(author) = Author::of("c") else {
        return;
    };
    author.start("split", "c");
    fs::remove_dir_all(author.root.join("split/.agent-sdk")).unwrap();
    author.write(
        "split/compile_flags.txt",
        "\u{feff}-DWORD=\"Howdy\"\r\n\r\n",
    );
    author.write("split/word.c", "const char *word = WORD;\n");
    let source = author.read("split/plugin.c");
    let source = source.replace(r#""Hello, %s!","#, r#""%s, %s!", word,"#);
    author.write(
        "split/plugin.c",
        format!("extern const char *word;\n{source}"),
    );
    author.declare("split", "main", json!("out/split.wasm"));
    author.plugin(&["build", "split"]).success();
    let called = author.plugin(&["call", "split", "greet", r#"{"name":"Ada"}"#]);
    assert_eq!(called.success().stdout, "Howdy, Ada!\n");
}

#[test]
fn a_folder_that_cannot_be_built_says_why() {
    let author = Author::new();
    let build = || author.plugin(&["build", "odd"]);
    build().failure(1, "has no plugin.json");
    let cases = [
        (r#"{"main": "#, "plugin.json:1:"),
        (r#"{"main": "plugin.wasm"}"#, "cannot tell the language"),
        (r#"{"main": "../plugin.wasm"}"#, "leads outside"),
    ];
    for (manifest, message) in cases {
        author.write("odd/plugin.json", manifest);
        build().failure(1, message);
    }
}
