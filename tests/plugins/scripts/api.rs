//! The module "agent".

use serde_json::json;

use super::{assert_values, call, tool, with_script};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, Terminal},
};

#[test]
fn files_and_programs_are_reached_as_far_as_the_manifest_says() {
    let project = Project::new();
    project.write("out/saved.txt", "\u{feff}a\r\n");
    let capabilities = json!({ "read": ["out/**"], "write": ["out/**"], "exec": ["cat *"] });
    let cases = [
        ("workspace.read('out/saved.txt')", json!("a\r\n")),
        (
            "(await workspace.readBytes('out/saved.txt'))[0]",
            json!(0xEF),
        ),
        (
            "(await exec(['cat', 'out/saved.txt'])).stdout",
            json!("a\r\n"),
        ),
        ("workspace.write('out/in/a.txt', 'é')", json!(null)),
        (
            "workspace.write('out/b', Uint8Array.of(0, 255, 1).subarray(1))",
            json!(null),
        ),
        ("[...await workspace.readBytes('out/b')]", json!([255, 1])),
        (
            "workspace.read('out/b')",
            json!("TypeError: out/b is not UTF-8 text. Use `workspace.readBytes`"),
        ),
        ("workspace.list('out')", json!(["b", "in/", "saved.txt"])),
        (
            "workspace.read('out/none').catch((error) => error.code)",
            json!("failed"),
        ),
        (
            "workspace.read('p/plugin.js').catch((error) => error.code)",
            json!("refused"),
        ),
        (
            "workspace.write('out/c', workspace.read('out/saved.txt'))",
            json!(
                "TypeError: The content must be a string or bytes, not a promise (is an `await` \
                 missing?)"
            ),
        ),
        (
            "exec(['cat', 'a.txt', '-'], { cwd: 'out/in', stdin: '!' })",
            json!({ "code": 0, "stdout": "é!", "stderr": "" }),
        ),
        ("(await exec(['cat', 'none'])).code", json!(1)),
        (
            "exec('cat a')",
            json!(
                "TypeError: There is no shell, so the command must be an array of strings, not a \
                 string"
            ),
        ),
    ];
    assert_values(&project, json!({ "capabilities": capabilities }), &cases);
    assert_eq!(project.read("out/in/a.txt"), "é");
}

#[test]
fn an_option_that_would_be_passed_over_is_refused() {
    let project = Project::new();
    project.write("a", "kept");
    let capabilities = json!({ "read": ["**"], "write": ["**"], "exec": ["cat *"] });
    let cases = [
        (
            "exec(['cat', 'a'], { env: {}, timeout: 1 })",
            json!("TypeError: `exec` has no option `env`. It supports cwd, stdin"),
        ),
        (
            "exec(['cat'], ['a'])",
            json!("TypeError: The options of `exec` must be an object, not an array"),
        ),
        (
            "(await exec(['cat', 'a'], { env: undefined })).code",
            json!(0),
        ),
        (
            "model.complete('Hi.', { temperature: 0 })",
            json!("TypeError: `model.complete` has no option `temperature`. It supports system"),
        ),
        (
            "workspace.write('a', 'more', { append: true })",
            json!("TypeError: `workspace.write` has no option `append`. It supports none"),
        ),
        (
            "workspace.list('.', { recursive: true })",
            json!("TypeError: `workspace.list` has no option `recursive`. It supports none"),
        ),
        ("workspace.read('a', { encoding: 'utf8' })", json!("kept")),
        ("Promise.all(['a'].map(workspace.read))", json!(["kept"])),
    ];
    assert_values(&project, json!({ "capabilities": capabilities }), &cases);
}

#[test]
fn a_store_converts_collections_and_refuses_promises() {
    let cases = [
        ("store.project.set('k', new Set([1, 2]))", json!(null)),
        (
            "store.project.set('k', { a: store.project.get('k') })",
            json!("TypeError: The value has, at `a`, a promise (is an `await` missing?)"),
        ),
        ("store.project.get('k')", json!([1, 2])),
    ];
    assert_values(&Project::new(), json!({}), &cases);
}

#[test]
fn a_refusal_names_the_manifest_entry_and_the_line() {
    for (code, entry) in [
        ("await workspace.read('a')", r#""read": ["a"]"#),
        ("await workspace.write('a', '')", r#""write": ["a"]"#),
        // Without the `await`, it must still not pass for a success.
        ("workspace.write('a', '')", r#""write": ["a"]"#),
        ("await exec(['touch', 'a'])", r#""exec": ["touch"#),
        ("await model.complete('Hi.')", r#""model": true"#),
        ("await session.messages()", r#""session": "read""#),
        ("await session.setTitle('a')", r#""session": "control""#),
    ] {
        let project = with_script(json!({}), &tool(code));
        let run = call(&project).failure(1, entry);
        assert_contains!(run.stderr, "(at plugin.js:3:");
        assert!(!project.exists("a"));
    }
}

#[test]
fn settings_and_context_are_plain_values() {
    let project = Project::new();
    project.settings(&json!({ "plugins": { "settings": { "p": { "units": "feet" } } } }));
    let fields = json!({ "settings": { "units": "metres", "depth": 2 } });
    let source = tool("return { settings, ...context };");
    project.script_at("p", fields, &source);
    let seen = project.call(&["--plugin", "p", "-s", "one"], "t", json!({}));
    let mut seen: serde_json::Value = serde_json::from_str(&seen).unwrap();
    let [used, window] = ["tokensUsed", "window"].map(|key| seen[key].take().as_u64().unwrap());
    assert!(0 < used && used < window);
    let expected = json!({
        "settings": { "units": "feet", "depth": 2 },
        "folder": project.root,
        "workspace": project.root,
        "branch": "main",
        "sessionId": "one",
        "model": "openai:test",
        "mode": "ask",
        "tokensUsed": null,
        "window": null,
        "attended": false,
    });
    assert_eq!(seen, expected);
}

#[test]
fn each_store_lasts_as_long_as_its_scope() {
    let body = "const counts = [];
        for (const scope of [store.user, store.project, store.session]) {
            const { count } = (await scope.get('a')) ?? { count: 0 };
            await scope.set('a', { count: count + 1 });
            await scope.set('b', 1);
            await scope.set('b', undefined);
            counts.push(count);
        }
        return [...counts, await store.user.keys()];";
    let project = with_script(json!({}), &tool(body));
    let seen = ["one", "one", "two"]
        .map(|session| project.call(&["--plugin", "p", "-s", session], "t", json!({})));
    assert_eq!(
        seen,
        [r#"[0,0,0,["a"]]"#, r#"[1,1,1,["a"]]"#, r#"[2,2,0,["a"]]"#]
    );
}

#[test]
fn a_script_asks_the_model_and_reads_the_conversation() {
    let body = "const [first] = await session.messages();
        return model.complete(`Shorten: ${first.content.at(-1).text}`, { system: 'Be brief.' });";
    let project = with_script(json!({ "model": true, "session": "read" }), &tool(body));
    let replies = [Reply::text("G"), Reply::text("Done.")];
    let server = Server::new([Reply::call("t", json!({}))].into_iter().chain(replies));
    project.turn(&server, &["--plugin", "p", "-y"]).success();
    let requests = server.requests();
    assert_eq!(requests[1].system(), "Be brief.");
    assert_contains!(requests[1].text(), "Shorten: Go.");
    assert_eq!(requests[2].tool_results(), ["G"]);
}

#[test]
fn a_script_controls_the_session() {
    let source = "import { session } from 'agent';
        export const commands = {
            steer: { async run() {
                await session.setTitle('Steered');
                await session.setModel('openai:other');
                await session.setTools(['read']);
                await session.sendPrompt('From the script.');
            } },
            shrink: { run: () => session.compact('the plums') },
            anew: { async run() {
                await session.startAnew();
                await session.sendPrompt('Afresh.');
            } },
        };";
    let project = with_script(json!({ "session": "control" }), source);
    project.settings(&json!({ "compaction": { "keepTokens": 0 } }));
    let server = Server::scripted(|_| Reply::text("Ok."));
    let send = |prompt| {
        let args = ["--plugin", "p", "-s", "a", "-p", prompt];
        Run::of(&mut project.command_for(&server, &args)).success();
        server.last_request()
    };
    let request = send("/steer");
    assert_eq!(request.body["model"], "other");
    assert_eq!(request.tool_names(), ["read"]);
    assert_contains!(request.text(), "From the script.");
    assert_contains!(project.run(&["sessions", "list"]).stdout, "Steered");
    assert_contains!(send("/shrink").text(), "the plums");
    let messages = json!(send("/anew").messages());
    assert_contains!(messages, "Afresh.");
    assert_lacks!(messages, "Ok.");
}

#[test]
fn a_script_asks_the_user_and_drafts_a_prompt() {
    let source = "import { ui } from 'agent';
        export const commands = { ask: { async run() {
            const sure = await ui.confirm('Sure?');
            const fruit = await ui.select('Which?', ['fig', 'plum']);
            const name = await ui.input('Who?');
            ui.notify('Noted.', 'warning');
            await ui.draft(`${sure} ${fruit} ${name}`);
        } } };";
    let project = with_script(json!({}), source);
    let server = Server::new([]);
    let mut terminal = Terminal::start(&project.command_for(&server, &["--plugin", "p"]));
    terminal.wait_for("openai:test");
    terminal.send("/ask \r");
    for (question, keys) in [("Sure?", "y"), ("Which?", "\x1b[B\r"), ("Who?", "Ada\r")] {
        terminal.wait_for_all(&[question, "Esc declines"]);
        terminal.send(keys);
    }
    terminal.wait_for("› true plum Ada");
    terminal.wait_for("Noted.");
}

#[test]
fn a_tool_shows_its_progress() {
    let body = "ui.progress('Half way.'); await new Promise((done) => setTimeout(done, 1e9));";
    let project = with_script(json!({}), &tool(body));
    let server = Server::new([Reply::call("t", json!({}))]);
    Terminal::start(&project.command_for(&server, &["--plugin", "p", "Go."])).wait_for("Half way.");
}
