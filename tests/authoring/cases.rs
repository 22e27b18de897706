//! `agent plugin test`.

use serde_json::{Value, json};

use super::Author;
use crate::{
    assert_contains, assert_lacks,
    support::{Run, repository},
};

/// With the conformance plugin for JavaScript in the folder `p`.
fn author() -> Author {
    let author = Author::new();
    let suite = repository().join("tests/conformance");
    author.overlay(&suite.join("js"), "p".as_ref());
    author.write(
        "p/plugin.json",
        std::fs::read(suite.join("plugin.json")).unwrap(),
    );
    author.declare("p", "main", json!("plugin.js"));
    author
}

fn test(author: &Author, cases: Value) -> Run {
    let file = json!({ "version": 1, "cases": cases });
    author.write("p/plugin.test.json", format!("{file:#}"));
    author.plugin(&["test", "p"])
}

fn greeting(expect: Value) -> Value {
    json!({ "tool": "greet", "input": { "name": "Ada" }, "expect": expect })
}

#[test]
fn each_kind_of_expectation_can_fail() {
    let author = author();
    let failing = json!({ "tool": "fail", "input": { "message": "no" } });
    let with = |mut case: Value, key: &str, value: Value| {
        case[key] = value;
        case
    };
    let hook = json!({ "hook": "tool_call", "input": { "tool": "read" } });
    let cases = [
        (
            greeting(json!({ "output": "Hello" })),
            "expected: the output \"Hello\"\n     actual:   the output \"Hello, Ada!\"",
        ),
        (
            greeting(json!({ "contains": ["Ada", "Bo"] })),
            r#"an output with "Bo""#,
        ),
        (
            greeting(json!({ "error": "Ada" })),
            r#"an error with "Ada""#,
        ),
        (
            greeting(json!({ "files": { "a": "1" } })),
            "actual:   no file a",
        ),
        (
            with(
                greeting(json!({ "files": { "a": null } })),
                "files",
                json!({ "a": "1" }),
            ),
            r#"actual:   a with "1""#,
        ),
        (
            with(failing.clone(), "expect", json!({ "error": "biscuits" })),
            r#"an error with "biscuits""#,
        ),
        (
            with(failing, "expect", json!({ "files": { "a": null } })),
            "expected: no error",
        ),
        (
            with(hook, "expect", json!({ "reply": { "block": "No." } })),
            "actual:   the reply {}",
        ),
        (
            json!({ "tool": "absent", "expect": { "error": "absent" } }),
            "has no tool `absent`",
        ),
        (
            json!({ "command": "help", "expect": { "contains": "/" } }),
            "has no command `help`. It has: hello",
        ),
        (
            json!({ "hook": "turn_end", "expect": { "reply": {} } }),
            "has no hook `turn_end`. It has: tool_call",
        ),
        (
            with(
                greeting(json!({ "contains": "Ada" })),
                "settings",
                json!({ "greting": "Hi" }),
            ),
            "has no setting `greting`",
        ),
    ];
    let run = test(
        &author,
        cases.iter().map(|(case, _)| case.clone()).collect(),
    );
    assert_eq!(run.code, Some(1));
    let reports = Vec::from_iter(run.stdout.split("FAIL case ").skip(1));
    assert_eq!(reports.len(), cases.len(), "{run:#?}");
    for (report, (_, message)) in reports.iter().zip(&cases) {
        assert_contains!(report, message);
    }
}

#[test]
fn a_failure_shows_the_log_of_that_case_alone() {
    let author = author();
    let script = author.read("p/plugin.js");
    let logging = "run: (args) => console.log(`saw ${args}`) ?? ";
    author.write("p/plugin.js", script.replace("run: (args) => ", logging));
    let case = |name| json!({ "command": "hello", "input": name, "expect": { "contains": "Ada" } });
    let run = test(&author, json!([case("Ada"), case("Bo")]));
    assert_contains!(run.stdout, "saw Bo\n\n1 passed, 1 failed");
    assert_lacks!(run.stdout, "saw Ada");
}

#[test]
fn a_plugin_that_does_not_load_meets_no_expectation_of_an_error() {
    let author = author();
    author.write("p/plugin.js", "export const tools = {");
    let run = test(&author, json!([greeting(json!({ "error": "" }))]));
    assert_eq!(run.code, Some(1));
    assert_contains!(run.stdout, "plugin.js:1");
}

#[test]
fn cases_share_nothing_with_each_other_or_with_the_user() {
    let author = author();
    let count = || author.plugin(&["call", "p", "count"]).success().stdout;
    assert_eq!(count(), "1\n");
    let settings = json!({ "conformance": { "greeting": "Yo" } });
    let permissions = json!({ "deny": ["greet"] });
    author.settings(&json!({ "plugins": { "settings": settings }, "permissions": permissions }));
    let counted = json!({ "tool": "count", "expect": { "output": "1" } });
    let copied = json!({
        "tool": "copy",
        "input": { "from": "docs/a", "to": "out/a" },
        "files": { "docs/a": "1" },
        "expect": { "files": { "out/a": "1" } },
    });
    let greeted = greeting(json!({ "output": "Hello, Ada!", "files": { "out/a": null } }));
    test(&author, json!([counted, counted, copied, greeted])).success();
    assert_eq!(count(), "2\n");
    assert!(!author.exists("out") && !author.exists("docs"));
}

#[test]
fn a_hook_that_rewrites_a_call_needs_the_capability_here_too() {
    let author = author();
    let script = "export const hooks = { tool_call: () => ({ input: { command: 'ls' } }) };";
    author.write("p/plugin.js", script);
    let expect = json!({ "reply": { "input": { "command": "ls" } } });
    let cases = json!([{ "hook": "tool_call", "input": { "tool": "bash" }, "expect": expect }]);
    assert_contains!(test(&author, cases.clone()).stdout, "tool_call:rewrite");
    author.declare(
        "p",
        "capabilities",
        json!({ "hooks": ["tool_call:rewrite"] }),
    );
    test(&author, cases).success();
}

#[test]
fn a_bad_case_is_named_and_none_runs() {
    let author = author();
    let good = greeting(json!({ "contains": "Ada" }));
    let any = json!({ "error": "" });
    let cases = [
        (greeting(json!({ "ouput": "" })), "unknown field `ouput`"),
        (
            json!({ "tol": "greet" }),
            "plugin.test.json:13:5: unknown field",
        ),
        (
            json!({ "name": "idle", "tool": "greet" }),
            "case 2 (idle): it expects nothing",
        ),
        (
            greeting(json!({ "contains": [""], "files": {} })),
            "case 2: it expects nothing",
        ),
        (
            greeting(json!({ "output": "", "error": "" })),
            "both an error and a result",
        ),
        (
            greeting(json!({ "reply": {} })),
            "only a hook has a `reply`",
        ),
        (
            greeting(json!({ "contains": 1 })),
            "takes a string, or a list",
        ),
        (
            greeting(json!({ "files": { "../a": "" } })),
            "not a file in the workspace",
        ),
        (json!({ "expect": any }), "exactly one of"),
        (
            json!({ "tool": "greet", "command": "hello", "expect": any }),
            "exactly one of",
        ),
        (
            json!({ "tool": "greet", "input": "Ada", "expect": any }),
            "is not an object",
        ),
        (
            json!({ "command": "hello", "input": {}, "expect": any }),
            "Write a string",
        ),
    ];
    for (case, message) in cases {
        assert_eq!(
            test(&author, json!([good, case]))
                .failure(1, message)
                .stdout,
            ""
        );
    }
}

#[test]
fn the_file_is_read_as_people_save_it_or_the_cause_is_named() {
    let author = author();
    let run = |text: &str| {
        author.write("p/plugin.test.json", text);
        author.plugin(&["test", "p"])
    };
    author
        .plugin(&["test", "p"])
        .failure(1, "Write one such as");
    run("").failure(1, "the file is empty");
    run(r#"{"version": 1, "cases": []}"#).failure(1, "has no cases");
    run(r#"{"cases": []}"#).failure(1, "missing field `version`");
    run(r#"{"version": 2, "suites": []}"#).failure(1, "has version 2");
    let case = greeting(json!({ "contains": "Ada" }));
    run(&format!(
        "\u{feff}// Mine.\r\n{{\"version\": 1,\r\n\"cases\": [{case},],}}\r\n"
    ))
    .success();
}
