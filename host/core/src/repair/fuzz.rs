//! Fuzzes the repair of what models write.

use serde_json::{Value, json};

use super::{arguments, json, names, shapes, text_calls};

#[test]
fn repair_changes_no_valid_json_and_completes_none_that_was_cut() {
    let samples = [
        r#"{"path": "a b", "n": -1.5e3, "x": [true, null, {"y": "\u00e9\n\"\\\b"}]}"#,
        "```json\n{path: 'it\\'s', all: True, // why\n re: \"\\d\\b\", z: [None,],}}\n```",
        r#""{\"command\": \"ls\"}""#,
    ];
    agent_fuzz::text(&samples, |input| {
        let repaired = json::object(input);
        if let Ok(Value::Object(strict)) = serde_json::from_str(input) {
            assert_eq!(repaired, Some(strict));
            let cut = input.trim_end().strip_suffix('}').unwrap();
            assert_eq!(json::object(cut), None);
        }
    });
}

#[test]
fn the_prose_before_a_call_in_text_is_the_models_own() {
    let samples = [
        "Look. <tool_call>{\"name\": \"read\", \"arguments\": {\"path\": \"a\"}}</tool_call>",
        "<function=bash>\n<parameter=command>\nls\n</parameter>\n</function> `<tool_call>`",
        "[TOOL_CALLS]read[ARGS]{\"path\": \"a\"} <|python_tag|>[{'tool': 'x', 'n': 1}]",
        "```json\n{\"tool_calls\": [{\"function\": {\"name\": \"read\", \"args\": \"{}\"}}]}\n```",
    ];
    agent_fuzz::text(&samples, |input| {
        if let Some((prose, calls)) = text_calls::recover(input, &|name| name == "read") {
            assert!(input.trim_start().starts_with(&prose));
            assert!(!calls.is_empty());
        }
    });
}

#[test]
fn a_name_resolves_only_to_a_tool_that_exists() {
    let tools = ["bash", "read", "mcp__docs__find"].map(str::to_owned);
    agent_fuzz::text(&["functions.Read_File<|x|>", "run(", "find"], |input| {
        let found = [names::resolve(input, &tools), names::nearest(input, &tools)];
        assert!(found.into_iter().flatten().all(|it| tools.contains(it)));
    });
}

#[test]
fn any_arguments_are_fitted_to_any_schema() {
    let schema = json!({ "additionalProperties": false, "properties": {
        "path": { "type": "string" },
        "offset": { "type": ["integer", "null"] },
        "command": { "anyOf": [{ "type": "string" }, { "enum": ["a_b"] }] },
        "list": { "type": "array", "items": { "type": "number" } },
    } });
    let inputs = [
        json!({ "file": "a", "view_range": [1, 9], "end_line": "7", "list": "[1]" }),
        json!({ "cmd": ["sh", "-c", "a; b"], "cwd": "~/a", "timeout_ms": 5, "reason": "x" }),
        json!({ "args": { "edits": [{ "old": "a" }], "pattern": "a", "-i": true, "content": {} } }),
    ];
    let samples = inputs.map(|input| json!([input, schema]));
    agent_fuzz::json(&samples, |sample| {
        let (Some(given), schema) = (sample[0].as_object(), &sample[1]) else {
            return;
        };
        for tool in ["read", "write", "edit", "bash", "grep", "glob"] {
            let mut fields = given.clone();
            arguments::rename(&mut fields, schema);
            shapes::reshape("ls", tool, &mut fields, schema);
            let advice = arguments::advice(&fields, schema);
            assert!(advice.matches(" Write `").count() <= fields.len());
            arguments::convert(&mut fields.into(), schema);
        }
    });
}
