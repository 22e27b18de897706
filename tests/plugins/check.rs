//! `agent plugin check`: each failure says how to fix it.

use serde_json::{Value, json};

use crate::{assert_contains, support::Project};

/// Checks the folder `p`, and asserts its grade and one of its findings.
#[track_caller]
fn assert_check(project: &Project, grade: &str, finding: &str) {
    let run = project.run(&["plugin", "check", "p"]);
    assert_eq!(run.code, Some(i32::from(grade == "FAIL")), "{run:#?}");
    assert!(run.stdout.starts_with(grade), "{run:#?}");
    assert_contains!(run.stdout, finding);
}

#[test]
fn a_bad_manifest_is_named_with_its_line_and_column() {
    let project = Project::new();
    project.probe_at("p", json!({}), json!({}));
    for (line, finding) in [
        (r#""main": "a" "b": 1"#, "plugin.json:3:12"),
        (
            r#""main": "gone.wasm""#,
            "not a regular file in that folder",
        ),
        (
            r#""main": "../p/plugin.wasm""#,
            "not a regular file in that folder",
        ),
        (
            r#""requires": ">=99", "capabilities": { "new": 1 }"#,
            "it needs agent >=99",
        ),
        (
            r#""capabilities": { "net": ["*"] }"#,
            "unknown field `net`, expected one of `read`",
        ),
        (
            r#""capabilities": { "read": ["../**"] }"#,
            "inside the workspace",
        ),
        (r#""capabilities": { "read": "docs" }"#, "plugin.json:3:27"),
        (
            r#""capabilities": { "http": ["https://a.example/x"] }"#,
            "plugin.json:3:",
        ),
        (
            r#""capabilities": { "http": ["${settings.s}"] }"#,
            r#"Add "settings": { "s": null }"#,
        ),
        (
            r#""capabilities": { "exec": ["./run *"] }"#,
            "start with a program's name",
        ),
        (
            r#""capabilities": { "hooks": ["toolCall"] }"#,
            "expected one of `session_start`",
        ),
        (
            r#""capabilities": { "secrets": { "K": { "host": "*" } } }"#,
            "must be one host",
        ),
        (r#""limits": { "timeoutMs": 0 }"#, "a whole number above 0"),
    ] {
        project.write(
            "p/plugin.json",
            format!("{{\n\"name\": \"p\", \"version\": \"1.0.0\",\n{line}\n}}"),
        );
        assert_check(&project, "FAIL", finding);
    }
    for (manifest, finding) in [
        (
            r#"{ "name": "../P", "version": "1.0.0" }"#,
            "lower-case letters",
        ),
        (r#"{ "name": "p", "version": "1.0" }"#, r#"such as "1.0.0""#),
        (r#"{ "name": "p" }"#, "missing field `version`"),
        ("", "the file is empty"),
    ] {
        project.write("p/plugin.json", manifest);
        assert_check(&project, "FAIL", finding);
    }
}

#[test]
fn what_is_no_component_for_this_host_is_named() {
    let project = Project::new();
    project.probe_at("p", json!({}), json!({}));
    let exporting =
        |name: &str| format!(r#"(component (instance $i) (export "{name}" (instance $i)))"#);
    for (text, finding) in [
        (
            "(module)".to_owned(),
            "a core WebAssembly module, not a component",
        ),
        (
            "(component)".to_owned(),
            "exports no agent:plugin interface",
        ),
        (
            exporting("agent:plugin/tools@2.0.0"),
            "agent:plugin/tools version 2.0.0, and this host has version 1.0.0",
        ),
        (
            exporting("agent:plugin/gadgets@1.3.0"),
            "agent:plugin/gadgets@1.3.0, which this host's version 1.0.0 does not have",
        ),
        (
            exporting("agent:plugin/tools@1.2.0"),
            "does not have export `list`",
        ),
    ] {
        project.write("p/plugin.wasm", wat::parse_str(text).unwrap());
        assert_check(&project, "FAIL", finding);
    }
    project.write("p/plugin.wasm", "export const tools = {};");
    assert_check(&project, "FAIL", "is not WebAssembly");
}

#[test]
fn what_a_plugin_lists_is_checked() {
    let one = |kind: &str, name: &str, details: Value| {
        let entry = json!({ "name": name, "description": "D.", "details": details });
        json!({ "tools": [], kind: [entry] })
    };
    let schema = |schema: Value| one("tools", "t", json!({ "parameters": schema }));
    let open = || json!({ "parameters": { "type": "object" } });
    let cases = [
        (one("tools", "a.b", open()), "FAIL", "up to 64 letters"),
        (
            json!({ "tools": [{ "name": "t" }, { "name": "T" }] }),
            "FAIL",
            "used twice",
        ),
        (
            schema(json!({ "type": "string" })),
            "FAIL",
            r#""type": "object" at the root"#,
        ),
        (
            schema(json!({ "type": "object", "required": 1 })),
            "FAIL",
            "mend its JSON Schema",
        ),
        (
            one("tools", "t", json!("{")),
            "FAIL",
            "must be a JSON object",
        ),
        (
            one("commands", "c", json!({ "key": "g" })),
            "FAIL",
            "is not a key",
        ),
        (
            one("hooks", "turn_end", json!({})),
            "FAIL",
            r#""hooks": ["turn_end"]"#,
        ),
        (
            one("themes", "t", json!({ "colors": { "accent": "#12" } })),
            "FAIL",
            "is not a colour",
        ),
        (
            one("themes", "t", json!({ "colors": { "acent": "red" } })),
            "FAIL",
            "`accent`",
        ),
        (
            one("themes", "t", json!({ "colors": {}, "logo": ["\x1b[2J"] })),
            "FAIL",
            "printable",
        ),
        (
            one("widgets", "w", json!({ "slot": "top" })),
            "FAIL",
            "`sidebar`",
        ),
        (
            one("widgets", "w", json!({ "slot": "status", "intervalMs": 1 })),
            "FAIL",
            "at least 250",
        ),
        (
            one("compaction", "c", json!({})),
            "FAIL",
            r#""compaction": true"#,
        ),
        (
            json!({ "list": { "op": "panic", "text": "Oh no." } }),
            "FAIL",
            "Oh no.",
        ),
        (
            one("tools", "read", open()),
            "WARN",
            "has a built-in's name",
        ),
        (
            schema(json!({ "type": "object", "anyOf": [{}] })),
            "WARN",
            "some providers reject",
        ),
        (
            one("commands", "c", json!({ "key": "Ctrl+C" })),
            "WARN",
            "a key that the interface needs",
        ),
        (json!({ "tools": [] }), "WARN", "adds nothing"),
        (one("tools", "t", open()), "ok", "p (p)"),
    ];
    let project = Project::new();
    for (script, grade, finding) in cases {
        project.probe_at("p", json!({}), script);
        assert_check(&project, grade, finding);
    }
    project.probe_at("p", json!({ "kinds": ["themes"] }), json!({}));
    assert_check(&project, "FAIL", r#"the plugin adds ["tools"]"#);
    project.probe_at("p", json!({ "capabilites": {} }), json!({}));
    assert_check(&project, "WARN", "did you mean `capabilities`?");
}

#[test]
fn one_broken_plugin_in_a_marketplace_does_not_hide_the_rest() {
    let project = Project::new();
    project.copy_plugin("plugins/outline", "market/a/b/good");
    project.write("market/bad/plugin.json", "{");
    project.write("market/node_modules/x/plugin.json", "{");
    let run = project.run(&["plugin", "check", "market", "missing", "--json"]);
    assert_eq!(run.code, Some(1));
    let grades: Vec<_> = run
        .json()
        .as_array()
        .unwrap()
        .iter()
        .map(|report| json!([report["name"], report["status"]]))
        .collect();
    assert_eq!(
        json!(grades),
        json!([["outline", "ok"], ["bad", "FAIL"], ["missing", "FAIL"]])
    );
}
