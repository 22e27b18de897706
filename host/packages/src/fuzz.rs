//! Fuzzes front matter, manifests and the sources of plugins.

use std::path::Path;

use serde_json::json;

use crate::{AgentFile, Manifest, Recipe, front_matter::Document, market::Source};

#[test]
fn front_matter_reads_the_same_with_crlf_and_a_mark() {
    let samples = [
        "---\nname: a\ndescription: \"b: c\" # d\ntools: Read, Bash(git *)\nmax-turns: 3\n---\nE",
        "\n---\n  description: >-\n    a\n    b\n  tools:\n  - 'c''d'\n  model: ~\n...\n!`e`",
    ];
    agent_fuzz::text(&samples, |input| {
        _ = (Recipe::of_skill("a", input), Recipe::of_command("a", input));
        _ = AgentFile::read("a", input);
        let read = |text: &str| {
            Document::parse(text).map(|it| (it.text("description"), it.list("tools"), it.body))
        };
        let clean = input.replace('\r', "");
        let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        assert_eq!(read(&saved), read(&clean));
    });
}

#[test]
fn a_source_is_stored_as_it_was_understood() {
    let samples = [
        "owner/repo#v1.2",
        "https://me:word@a.example:8443/b.git#main",
        "git@a.example:b/c.git",
        "ssh://a.example/b",
        "./a b/c",
        "built-in",
    ];
    agent_fuzz::text(&samples, |input| {
        if let Ok(source) = Source::parse(input, |path| Path::new("/nowhere").join(path)) {
            let source = source.public();
            let stored = String::from(source.clone());
            assert!(!stored.starts_with('-'));
            assert!(
                Source::try_from(stored)
                    .iter()
                    .all(|again| *again == source)
            );
        }
    });
}

#[test]
fn a_web_address_with_the_wrong_slashes_is_refused() {
    for text in ["http:-/@", "HTTPS:/me@a.example/b", "https:///a.example/b"] {
        let refusal = Source::parse(text, |path| Path::new("/nowhere").join(path));
        assert!(refusal.unwrap_err().contains("two slashes"), "{text}");
    }
}

#[test]
fn a_manifest_is_stored_as_it_was_understood() {
    let samples = [json!({
        "name": "a-b", "version": "1.0.0", "main": "plugin.js", "requires": ">=0.1",
        "kinds": ["tools"], "limits": { "timeoutMs": 5 }, "settings": { "server": "" },
        "capabilities": {
            "http": ["*.a.example", "${settings.server}"],
            "read": ["./docs/", "**/*.{a,b}"],
            "secrets": { "KEY": { "host": "b.a.example", "header": "X-Key" } },
        },
    })];
    serde_json::from_value::<Manifest>(samples[0].clone()).unwrap();
    agent_fuzz::json(&samples, |input| {
        if let Ok(manifest) = serde_json::from_value::<Manifest>(input.clone()) {
            let stored = serde_json::to_value(&manifest).unwrap();
            let again: Manifest = serde_json::from_value(stored.clone()).unwrap();
            assert_eq!(again.check(), manifest.check());
            assert_eq!(serde_json::to_value(again).unwrap(), stored);
        }
    });
}
