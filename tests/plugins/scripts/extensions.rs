//! What scripts export and import. The guide's samples cover the plain case of each kind.

use std::fs;

use serde_json::json;

use super::{call, tool, with_script};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, Terminal, repository},
};

#[test]
fn a_tool_can_return_text_json_or_nothing() {
    for (value, output) in [
        ("'a\\0b'.length + ' é'", "3 é"),
        ("'😀'.slice(0, 1)", "\u{fffd}"),
        ("{ a: [1, null] }", r#"{"a":[1,null]}"#),
        ("['a', { type: 'text' }]", r#"["a",{"type":"text"}]"#),
        ("2n ** 64n", "18446744073709551616"),
        ("new Set([1])", "[1]"),
        ("[new Map([['a', new Set([1])]])]", r#"[{"a":[1]}]"#),
        ("{ a: new Map([[1, 2]]).keys() }", r#"{"a":[1]}"#),
        ("[new Error('No.'), /a/]", r#"["Error: No.","/a/"]"#),
        ("import.meta.url", "file:///plugin/plugin.js"),
        ("undefined", ""),
    ] {
        let project = with_script(json!({}), &tool(&format!("return {value};")));
        assert_eq!(call(&project).success().stdout.trim_end(), output);
    }
}

#[test]
fn a_tool_can_return_images_as_bytes_or_base64() {
    let body = "const data = await workspace.readBytes('a.png');
        const image = { type: 'image', media_type: 'image/png', data };
        return ['Two dots.', image, { ...image, data: btoa(String.fromCharCode(...data)) }];";
    let project = with_script(json!({ "read": ["*.png"] }), &tool(body));
    let png = fs::read(repository().join("tests/guests/probe/src/pixel.png")).unwrap();
    project.write("a.png", png);
    let server = Server::new([Reply::call("t", json!({})), Reply::text("Nice.")]);
    let flags = ["--plugin", "p", "-m", "anthropic:test"];
    project.turn(&server, &flags).success();
    let request = server.last_request();
    assert_contains!(request.tool_results()[0], "Two dots.");
    assert_eq!(request.text().matches("iVBORw0KGgo").count(), 2);
}

#[test]
fn hooks_can_be_async_rewrite_calls_and_watch_some_tools() {
    let source = "export const hooks = {
        async user_prompt({ text }) { return { text: `${text} Please.` }; },
        tool_call: ({ input, final }) => !final && input.path === 'a' && { input: { path: 'b' } },
        tool_result: { tools: ['re*'], run: async ({ output }) => ({ output: `<${output}>` }) },
    };";
    let hooks = ["user_prompt", "tool_call:rewrite", "tool_result"];
    let project = with_script(json!({ "hooks": hooks }), source);
    project.write("b", "bee");
    let server = Server::new([
        Reply::call("read", json!({ "path": "a" })).and_call("glob", json!({ "pattern": "b" })),
        Reply::text("Done."),
    ]);
    project.turn(&server, &["--plugin", "p"]).success();
    let request = server.last_request();
    assert_contains!(request.text(), "Go. Please.");
    let results = request.tool_results();
    assert_contains!(results[0], "bee");
    assert_contains!(results[0], "<");
    assert_lacks!(results[1], "<");
}

#[test]
fn a_guard_that_fails_or_replies_with_no_object_blocks_the_call() {
    for (hook, error) in [
        ("({ input }) => input.none.deep", "(at plugin.js:1:"),
        (
            "() => ({ block: Promise.resolve('No.') })",
            "`await` missing?",
        ),
        (
            "() => 'No.'",
            "must return an object or nothing, not a string",
        ),
    ] {
        let source = format!("export const hooks = {{ tool_call: {hook} }};");
        let project = with_script(json!({ "hooks": ["tool_call"] }), &source);
        assert_contains!(project.bash(&["--plugin", "p", "-y"], "touch m"), error);
        assert!(!project.exists("m"));
    }
}

#[test]
fn a_widget_can_be_text_lines_or_nothing_and_is_redrawn() {
    let source = "let ticks = 0;
        const tick = () => Math.min(++ticks, 3);
        export const widgets = {
            text: { slot: 'above-prompt', render: async () => 'one\\ntwo' },
            lines: { slot: 'below-prompt', render: () => ['three', { text: 4, italic: true }] },
            hidden: { slot: 'above-prompt', render() {} },
            asleep: { slot: 'above-prompt', lazy: true, render: () => 'asleep' },
            clock: { slot: 'status', intervalMs: 250, render: () => `tick ${tick()}` },
        };";
    let project = with_script(json!({}), source);
    let server = Server::new([]);
    let terminal = Terminal::sized(&project.command_for(&server, &["--plugin", "p"]), 120, 30);
    let screen = terminal.wait_for_all(&["┆ one", "┆ two", "┆ three", "┆ 4", "tick 3"]);
    assert_lacks!(screen, "asleep");
    assert_lacks!(screen, "undefined");
}

#[test]
fn modules_and_json_are_imported_however_they_were_saved() {
    let source = "\u{feff}#!/usr/bin/env agent\r
        import { double } from './lib/math.js';\r
        import data from './data.json' with { type: 'json' };\r
        const { late } = await import('./lib/../late.mjs');\r
        export function shared() {}\r
        export const tools = { t: { run: () => [double(data.n), late, `a\r\nb`] } };\r\n";
    let project = Project::new();
    project.script_at("p", json!({ "main": "./src/Main.MJS" }), source);
    project.write("p/src/data.json", "\u{feff}{\r\n  \"n\": 21\r\n}\r\n");
    project.write("p/src/late.mjs", "export const late = 'late';");
    project.write("p/two.json", "2");
    project.write(
        "p/src/lib/math.js",
        "\u{feff}import two from '../../two.json';\r\nexport const double = (n) => n * two;",
    );
    assert_eq!(call(&project).success().json(), json!([42, "late", "a\nb"]));
}

#[test]
fn no_two_plugins_share_an_instance() {
    let project = Project::new();
    for name in ["one", "two"] {
        let source = format!(
            "export const tools = {{ {name}: {{
                run: () => globalThis.seen = `${{globalThis.seen ?? ''}}{name} `,
            }} }};"
        );
        project.script_at(name, json!({}), &source);
    }
    let calls = ["one", "two", "one"].map(|name| (name, json!({})));
    let results = project.calls(&["--plugin", "one", "--plugin", "two"], &calls);
    assert_eq!(results, ["one ", "two ", "one one "]);
}

#[test]
fn the_engine_is_compiled_once_and_only_when_a_script_needs_it() {
    let project = with_script(json!({}), &tool("return 1;"));
    let cache = project.home.join("cache/compiled");
    fs::remove_file(&cache).unwrap();
    let compiled = || {
        let files = fs::read_dir(&cache).into_iter().flatten();
        Vec::from_iter(files.map(|file| file.unwrap().metadata().unwrap().modified().unwrap()))
    };
    project.run(&["plugin", "list"]).success();
    assert_eq!(compiled(), []);
    assert_eq!(call(&project).success().stdout, "1\n");
    let first = compiled();
    assert_eq!(first.len(), 1);
    project.write("p/plugin.js", tool("return 2;"));
    assert_eq!(call(&project).success().stdout, "2\n");
    assert_eq!(compiled(), first);
}

#[test]
fn an_edit_to_an_imported_file_needs_trust_again() {
    let source = "import text from './text.json';
        export const commands = { say: { run: () => text } };";
    let project = Project::new();
    let folder = project.home.join("plugins/p");
    fs::create_dir_all(&folder).unwrap();
    fs::rename(project.script_at("p", json!({}), source), &folder).unwrap();
    project.write(folder.join("text.json"), r#""Trusted.""#);
    project.trust_plugin("p");
    let say = || Run::of(&mut project.command(&["-p", "/say"]));
    assert_eq!(say().success().stdout, "Trusted.\n");
    project.write(folder.join("text.json"), r#""Changed since.""#);
    assert_lacks!(say().stdout, "Changed");
    project.trust_plugin("p");
    assert_eq!(say().success().stdout, "Changed since.\n");
}
