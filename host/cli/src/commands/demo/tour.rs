//! The demo's project, and the replies that stand in for a model.

use serde_json::{Value, json};

pub(super) const PROMPT: &str =
    "Fix the failing test. Then give yourself a tool that lists the headings of a page in docs/.";

const OFF_THE_PATH: &str = "A model would now find another way, but the scripted tour needs that \
    step. Leave with /exit, and run `agent demo` to start again.";

pub(super) const FILES: [(&str, &str); 4] = [
    ("slug.sh", include_str!("project/slug.sh")),
    ("test.sh", include_str!("project/test.sh")),
    ("docs/guide.md", include_str!("project/docs/guide.md")),
    ("diary.md", "# Private thoughts\n"),
];

pub(super) fn script(word_ms: u16) -> Value {
    let mut replies = [fix_the_test(), write_a_plugin(), meet_the_sandbox()].concat();
    for reply in &mut replies {
        reply["otherwise"] = OFF_THE_PATH.into();
    }
    json!({
        "version": 1,
        "wordMs": word_ms,
        "replies": replies,
        "afterwards": { "text": "The script has ended, and no model is here. Leave with /exit." },
    })
}

fn call(name: &str, input: Value) -> Value {
    json!({ "name": name, "input": input })
}

fn fix_the_test() -> Vec<Value> {
    let test = || call("bash", json!({ "command": "sh test.sh" }));
    let edit = json!({
        "path": "slug.sh",
        "old_text": "tr ' ' '-'",
        "new_text": "tr '[:upper:] ' '[:lower:]-'",
    });
    vec![
        json!({
            "text": "My replies come from a script, and all else is real: the tools, the \
                questions and the sandbox. First I will run the test.",
            "calls": [test()],
        }),
        json!({
            "expects": "FAILED",
            "text": "It fails on the capital letters.",
            "calls": [call("read", json!({ "path": "slug.sh" }))],
        }),
        json!({ "text": "Only the spaces are replaced.", "calls": [call("edit", edit)] }),
        json!({ "calls": [test()] }),
    ]
}

fn write_a_plugin() -> Vec<Value> {
    let write =
        |path: &str, content: &str| call("write", json!({"path": path, "content": content}));
    vec![
        json!({
            "expects": "passed",
            "text": "The test passes. The new tool is a plugin of two files, and its manifest \
                asks to read `docs/` and nothing else.",
            "calls": [
                write("headings/plugin.json", include_str!("plugin/manifest.json")),
                write("headings/plugin.js", include_str!("plugin/plugin.js")),
            ],
        }),
        json!({ "calls": [call("load_plugin", json!({ "path": "headings" }))] }),
    ]
}

fn meet_the_sandbox() -> Vec<Value> {
    let headings = |path: &str| call("headings", json!({ "path": path }));
    vec![
        json!({
            "expects": "Loaded `headings`",
            "text": "It is loaded, with no restart.",
            "calls": [headings("docs/guide.md")],
        }),
        json!({
            "expects": "## Testing",
            "text": "That works. Now I will point it at a file that it did not declare.",
            "calls": [headings("diary.md")],
        }),
        json!({
            "expects": "may not read",
            "text": "The sandbox refused: a plugin can do only what was approved.\n\n\
                That was the tour. To work with a real model, run `agent` in a project.",
        }),
    ]
}
