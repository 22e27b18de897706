//! What a plugin stores, and who else can see it.

use std::fs;

use serde_json::{Value, json};

use super::probing::{expect, granting, huge, op, repeat, seq};
use crate::support::Project;

const SCOPES: [&str; 3] = ["user", "project", "session"];

fn set(scope: &str, key: &str, value: Value) -> Value {
    json!({ "op": "set", "scope": scope, "key": key, "value": value })
}

fn set_all() -> Value {
    seq(&SCOPES.map(|scope| set(scope, "k", json!(scope))))
}

fn get_all() -> Value {
    let ops = SCOPES.map(|scope| json!({ "op": "get", "scope": scope, "key": "k" }));
    json!({ "op": "seq", "all": true, "ops": ops })
}

#[test]
fn each_scope_lasts_as_long_as_its_name_says() {
    let project = granting(json!({}));
    project.git(&["init", "-q", "../other"]);
    let all = r#"["user","project","session"]"#;
    let cases = [
        (set_all(), "ok"),
        (op("panic"), "crashed"),
        (get_all(), all),
    ];
    expect(&project, &["-s", "first"], &cases);
    let upgrade = json!({ "version": "2.0.0" });
    project.trusted_probe("probe", upgrade, json!({}));
    for (flags, expected) in [
        (["-s", "first"], all),
        (["-s", "second"], r#"["user","project",null]"#),
        (["-C", "../other"], r#"["user",null,null]"#),
    ] {
        expect(&project, &flags, &[(get_all(), expected)]);
    }
}

#[test]
fn data_is_private_to_a_plugin_even_from_one_of_the_same_name() {
    let project = granting(json!({}));
    project.trusted_probe(
        "other",
        json!({}),
        json!({ "tools": [{ "name": "other" }] }),
    );
    let nothing = "[null,null,null]";
    let calls = [("probe", set_all()), ("other", get_all())];
    assert_eq!(project.calls(&["-s", "one"], &calls), ["ok", nothing]);

    fs::remove_dir_all(project.home.join("plugins/probe")).unwrap();
    project.probe_at(".agent/plugins/probe", json!({}), json!({}));
    project.trust_plugin("probe");
    expect(&project, &["-s", "one"], &[(get_all(), nothing)]);
}

#[test]
fn a_full_scope_refuses_more_and_keeps_what_it_has() {
    let full = "too large: each scope of the store holds at most 1000000 bytes";
    let cases = SCOPES.map(|scope| {
        [
            (set(scope, "a", huge(2_000_000)), full),
            (set(scope, "a", huge(600_000)), "ok"),
            (set(scope, "b", huge(600_000)), full),
            (json!({ "op": "keys", "scope": scope }), r#"["a"]"#),
            (set(scope, "a", Value::Null), "ok"),
            (set(scope, "b", huge(600_000)), "ok"),
        ]
    });
    expect(&granting(json!({})), &[], cases.as_flattened());
}

#[test]
fn rewriting_one_key_cannot_fill_the_disk_through_the_sessions_file() {
    let rewrite = |times, size| {
        let sizes = [size, size + 1];
        repeat(
            times,
            seq(&sizes.map(|size| set("session", "k", huge(size)))),
        )
    };
    let too_much = rewrite(5, 900_000);
    let mut cases = vec![(too_much, "one call can have at most 8000000 bytes")];
    cases.extend([900_000, 900_002, 900_004].map(|size| (rewrite(4, size), "ok")));
    cases.push((rewrite(4, 900_000), "at most 32000000 bytes to one session"));
    cases.push((set("user", "k", json!(1)), "ok"));
    expect(&granting(json!({})), &[], &cases);
}

#[test]
fn a_damaged_file_is_named_and_never_written_over() {
    let project = Project::new();
    project.trusted_probe("probe", json!({}), json!({}));
    expect(&project, &[], &[(set_all(), "ok")]);
    let file = project.home.join("data/user/probe/user.json");
    assert!(file.exists());
    let advice = format!("{} (mend or remove it)", file.display());
    for content in [r#"{"version":1,"val"#, r#"{"version":99,"values":{}}"#] {
        project.write(&file, content);
        let cases = [
            (get_all(), &*advice),
            (set("user", "k", json!(1)), &advice),
            (set("project", "k", json!(1)), "ok"),
        ];
        expect(&project, &[], &cases);
        assert_eq!(project.read(&file), content);
    }
}
