//! What an author, or a model, is told of a script's mistakes.

use serde_json::json;

use super::{call, tool, with_script};
use crate::{assert_contains, assert_lacks, support::Project};

/// Asserts that each script fails the check with these words, and with none about WebAssembly.
#[track_caller]
fn assert_fail(cases: &[(&str, &[&str])]) {
    let project = Project::new();
    project.write("p/lib/good.js", "export const good = 1;");
    project.write("p/lib/typo.js", "\r\n\r\nconst x = ;\r\n");
    project.write("p/lib/throws.js", "\nnull.x;");
    project.write("p/lib/latin.js", b"\n// caf\xE9");
    project.write("p/lib/typed.ts", "");
    project.write("p/bad.json", "{\n,}");
    project.write("p/node_modules/a/index.js", "");
    project.write("outside.js", "");
    for (source, words) in cases {
        project.script_at("p", json!({}), source);
        let run = project.run(&["plugin", "check", "p"]);
        assert_eq!(run.code, Some(1), "{source}: {run:#?}");
        for part in *words {
            assert_contains!(run.stdout, part);
        }
        for noise in ["wasm", "crashed", "engine:"] {
            assert_lacks!(run.stdout, noise);
        }
    }
}

#[test]
fn a_script_that_does_not_load_is_told_its_file_and_line() {
    assert_fail(&[
        ("\nexport const a = {;", &["SyntaxError", "plugin.js:2:"]),
        (
            "import './lib/typo.js';",
            &["SyntaxError", "lib/typo.js:3:"],
        ),
        ("import './lib/throws.js';", &["TypeError", "throws.js:2:"]),
        ("import './lib/latin.js';", &["latin.js:2", "as UTF-8"]),
        ("import './bad.json';", &["bad.json is not valid", "line 2"]),
        ("const f = () => f() + 1;\nf();", &["recursion", "js:1:"]),
        ("await new Promise(() => {});", &["can never settle"]),
        (
            "import { workspace } from 'agent';\nawait workspace.read('a');",
            &["plugin.js:2:", "move this into a function"],
        ),
        (
            "import { settings } from 'agent';\nconst { server } = settings;\nnew URL(server);",
            &["plugin.js:3:", "is empty while", "`settings.server`"],
        ),
        (
            "export const tools = { a: { parameters: Promise.resolve({}), run() {} } };",
            &["`tools.a`", "`await` missing?"],
        ),
    ]);
}

#[test]
fn an_import_that_cannot_work_says_what_to_do() {
    assert_fail(&[
        ("\nimport 'lodash';", &["plugin.js:2", "bundle it"]),
        ("import fs from 'node:fs';", &["plugin.js:1", "`workspace`"]),
        ("import fs from 'fs';", &["plugin.js:1", "not Node.js"]),
        ("import 'fs/promises';", &["not Node.js"]),
        (
            "import {\r\n  workspace, // not fs\r\n  fs,\r\n} from 'agent';",
            &["plugin.js:3", "It exports"],
        ),
        (
            "export {\n  bad,\n} from './lib/good.js';",
            &["plugin.js:2"],
        ),
        ("import '../outside.js';", &["outside the plugin's folder"]),
        ("import '/plugin/lib/good.js';", &["starts with ./"]),
        ("import './lib/good';", &[r#""./lib/good.js""#]),
        ("import './lib/typed.ts';", &["only .js, .mjs and .json"]),
        (
            "import './node_modules/a/index.js';",
            &["no part of a plugin"],
        ),
        (
            "\nimport { fs } from 'agent';",
            &["plugin.js:2", "It exports context, exec"],
        ),
        (
            "\nimport agent from 'agent';",
            &["plugin.js:2", "It exports"],
        ),
        (
            "\nimport { bad } from './lib/good.js';",
            &["'bad'", "lib/good.js", "plugin.js:2"],
        ),
        ("require('fs');", &["plugin.js:1:", "write `import"]),
        ("module.exports = {};", &["write `export const tools"]),
        ("process.env.A;", &["not Node.js"]),
        ("store.user;", &[r#"`import { store } from "agent"`"#]),
    ]);
}

#[test]
fn an_export_of_the_wrong_shape_says_what_to_do() {
    assert_fail(&[
        ("", &["exports none of tools, commands"]),
        (
            "export default { tools: {} };",
            &["Export each kind by name"],
        ),
        ("export const tool = {};", &["Rename it `tools`"]),
        (
            "export const tools = {}, Comands = {};",
            &["Rename it `commands`"],
        ),
        ("export const provider = {};", &["Rename it `providers`"]),
        (
            "export const tools = [];",
            &["is an array. Make it an object"],
        ),
        (
            "export const tools = { a() {} };",
            &["`tools.a`", "a function"],
        ),
        (
            "export const tools = { a: { execute() {} } };",
            &["`tools.a` in plugin.js has no function `run`"],
        ),
        (
            "export const tools = { a: { inputSchema: {}, run() {} } };",
            &["Rename it `parameters`"],
        ),
        (
            "export const widgets = { a: { slot: 'status' } };",
            &["no function `render`"],
        ),
        (
            "export const hooks = { turn_end() {} };",
            &[r#""hooks": ["turn_end"]"#],
        ),
        ("export const hooks = { toolCall() {} };", &["`tool_call`"]),
    ]);
}

#[test]
fn typescript_is_told_to_bundle() {
    let project = Project::new();
    project.script_at("p", json!({ "main": "plugin.ts" }), "");
    call(&project).failure(1, "Write it as plugin.js, or bundle it");
}

#[test]
fn a_call_that_throws_gives_each_file_and_line() {
    let project = with_script(json!({}), "");
    project.write(
        "p/lib.js",
        "export function fail() {\r\n  throw new Error('No city.', { cause: 7 });\r\n}",
    );
    for (body, words) in [
        (
            "(await import('./lib.js')).fail();",
            &["No city. (at lib.js:2:", ", from plugin.js:3:", "by: 7"][..],
        ),
        ("input.a.b;", &["TypeError", "(at plugin.js:3:"]),
        ("  input.a();", &["not a function", ") in `input.a();`"]),
        (
            "workspace.exists('a');",
            &["`workspace` has no `exists`, only read, readBytes"],
        ),
        ("store.user.delete('a');", &["`store.user` has no `delete`"]),
        (
            "await new Promise(async () => input.a.b);",
            &["TypeError", "(at plugin.js:3:"],
        ),
        (
            "return ['a'].map(async (x) => x);",
            &["The result has, at `0`, a promise (is an `await` missing?)"],
        ),
        (
            "return { text: workspace.read('a') };",
            &["`text`, a promise"],
        ),
        ("return new Map([[{}, 1]]);", &["`[...map]`"]),
        (
            "return [new ArrayBuffer(1)];",
            &["cannot hold (ArrayBuffer)"],
        ),
        ("throw 'Plain.';", &["Plain."]),
        ("throw { code: 7 };", &["threw { code: 7 }"]),
        (
            "await new Promise(() => setTimeout(() => input.a.b));",
            &["TypeError", "(at plugin.js:3:"],
        ),
        ("queueMicrotask(() => input.a.b);", &["(at plugin.js:3:"]),
        ("await import('engine:host');", &["can import only"]),
    ] {
        project.write("p/plugin.js", tool(body));
        let run = call(&project).failure(1, words[0]);
        for part in words {
            assert_contains!(run.stderr, part);
        }
    }
}

#[test]
fn an_error_in_a_long_line_quotes_only_its_surroundings() {
    let filler = "input.b = 1; ".repeat(500);
    let body = format!("settings.none; {filler} input.a(); {filler}");
    let run = call(&with_script(json!({}), &tool(&body))).failure(1, "input.a();");
    assert!(run.stderr.len() < 400, "{}", run.stderr);
    assert_lacks!(run.stderr, "listed");
}

#[test]
fn an_error_that_is_caught_does_not_fail_the_call() {
    let body = "const late = Promise.reject(new Error('Late.'));
        await new Promise((resolve) => setTimeout(resolve, 1));
        const endless = () => endless() + 1;
        const names = [await late.catch((error) => error.name)];
        try { endless(); } catch (error) { names.push(error.name); }
        try { await import('./throws.js'); } catch (error) { names.push(error.name); }
        const depth = (n) => n && depth(n - 1) + 1;
        return [...names, depth(5000)];";
    let project = with_script(json!({}), &tool(body));
    project.write("p/throws.js", "null.x;");
    let expected = json!(["Error", "RangeError", "TypeError", 5000]);
    assert_eq!(call(&project).success().json(), expected);
}

/// Asserts that each of these bodies fails with its words, and that the next call works.
#[track_caller]
fn assert_recovers(limits: serde_json::Value, cases: &[(&str, &str)]) {
    let bodies = String::from_iter(
        cases
            .iter()
            .map(|(it, _)| format!("async () => {{ {it} }},")),
    );
    let body = format!("return 'case' in input ? [{bodies}][input.case]() : 'Well.';");
    let project = Project::new();
    project.script_at("p", json!({ "limits": limits }), &tool(&body));
    let calls =
        (0..cases.len()).flat_map(|case| [("t", json!({ "case": case })), ("t", json!({}))]);
    let results = project.calls(&["--plugin", "p"], &Vec::from_iter(calls));
    for ((_, words), results) in cases.iter().zip(results.chunks(2)) {
        assert_contains!(results[0], words);
        assert_lacks!(results[0], "wasm");
        assert_eq!(results[1], "Well.");
    }
}

#[test]
fn the_next_call_works_after_endless_recursion_or_a_promise_that_cannot_settle() {
    let overflow = "Maximum call stack size exceeded (at plugin.js:3:";
    assert_recovers(
        json!({}),
        &[
            ("const f = () => f() + 1; f();", overflow),
            ("const f = () => [1].map(f); f();", overflow),
            ("const o = { get a() { return this.a; } }; o.a;", overflow),
            (
                "const o = { toJSON: () => JSON.stringify(o) }; o.toJSON();",
                overflow,
            ),
            ("const f = async () => await f(); await f();", overflow),
            ("JSON.parse('['.repeat(1e6));", "stack"),
            ("await new Promise(() => {});", "can never settle"),
        ],
    );
}

#[test]
fn running_out_of_memory_or_time_names_the_limit() {
    let hoard = "const all = []; for (;;) all.push(new Uint8Array(1e6));";
    assert_recovers(
        json!({ "memoryMb": 16 }),
        &[(hoard, "16 MB (`limits.memoryMb`)")],
    );
    let sleep = "await new Promise((done) => setTimeout(done, 1e9));";
    assert_recovers(
        json!({ "timeoutMs": 2000 }),
        &[
            ("for (;;);", "2s (`limits.timeoutMs`)"),
            (sleep, "2s (`limits.timeoutMs`)"),
        ],
    );
}

#[test]
fn garbage_in_cycles_does_not_use_up_the_memory() {
    let body = "for (let round = 0; round < 100; round++) {
            const cycle = { bytes: new Uint8Array(1e6) };
            cycle.cycle = cycle;
        }
        return 'Well.';";
    let project = Project::new();
    let fields = json!({ "limits": { "memoryMb": 16 } });
    project.script_at("p", fields, &tool(body));
    assert_eq!(call(&project).success().stdout, "Well.\n");
}
