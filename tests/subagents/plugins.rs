//! The `agent` capability, and what plugins see of subagents.

use super::*;
use crate::{assert_contains, assert_lacks, support::Run};

const FLAGS: &[&str] = &["--plugin", "p"];

fn with_plugin(capabilities: Value, source: &str) -> Project {
    let project = Project::new();
    let source = format!("import {{ store, subagent }} from 'agent';\n{source}");
    project.script_at("p", json!({ "capabilities": capabilities }), &source);
    project
}

/// The tool `t` passes its arguments on as the options.
const TOOL: &str = "export const tools = {
    t: { description: 'Delegates.', run: (options) => subagent.run('Work.', options) },
};";

fn model_calling(options: Value, replies: Vec<Reply>) -> Server {
    model([
        (GO, then_done(Reply::call("t", options))),
        ("Work.", replies),
    ])
}

#[test]
fn a_plugins_subagent_has_the_granted_tools_and_passes_the_gate() {
    let project = with_plugin(json!({ "agent": ["read", "write"] }), TOOL);
    project.settings(&json!({ "subagents": { "models": { "high": "openai:best" } } }));
    let options = json!({ "system": "Be brief.", "role": "high" });
    let server = model_calling(options, vec![write("made"), Reply::text("I could not.")]);
    project.turn(&server, FLAGS).success();

    let child = last_of(&server, "Work.");
    assert_eq!(child.tool_names(), ["read", "write"]);
    assert_eq!(child.body["model"], "best");
    assert!(child.system().ends_with("Be brief."));
    assert_contains!(child.tool_results()[0], "nobody is here to approve");
    assert_eq!(last_of(&server, GO).tool_results(), ["I could not."]);

    let screen = project.run(&["plugin", "trust", "./p", "-y"]).stdout;
    assert_contains!(screen, "have a subagent call `write`");
}

#[test]
fn a_plugin_gets_no_more_than_its_manifest_names() {
    for (granted, options, expected) in [
        (json!([]), json!({}), r#""agent": ["read"]"#),
        (
            json!(["read"]),
            json!({ "tools": ["bash"] }),
            r#""agent": ["bash"]"#,
        ),
        (
            json!(["read"]),
            json!({ "role": "best" }),
            "expected one of `cheap`",
        ),
    ] {
        let project = with_plugin(json!({ "agent": granted }), TOOL);
        assert_contains!(project.call(FLAGS, "t", options), expected);
    }
    // A model may call `bash` by that name, but the user would not know it on the trust screen.
    let project = with_plugin(json!({ "agent": ["read", "run"] }), TOOL);
    let server = model_calling(json!({}), vec![Reply::text("Worked.")]);
    project.turn(&server, FLAGS).success();
    assert_eq!(last_of(&server, "Work.").tool_names(), ["read"]);
}

#[test]
fn a_plugin_that_calls_itself_stops_at_the_depth() {
    let project = with_plugin(json!({ "agent": ["t"] }), TOOL);
    let server = Server::scripted(|request| match request.tool_results().pop() {
        None => Reply::call("t", json!({})),
        Some(result) => Reply::text(result),
    });
    let run = project.turn(&server, FLAGS).success();
    assert_contains!(run.stdout, "nested only 2 deep");
}

#[test]
fn a_guard_sees_a_subagents_calls_with_what_it_stored_in_the_session() {
    let source = "export const hooks = {
        async user_prompt({ text }) { await store.session.set('why', `Locked by ${text}`); },
        async tool_call({ tool }) {
            if (tool === 'write') return { block: await store.session.get('why') };
        },
    };";
    let project = with_plugin(json!({ "hooks": ["user_prompt", "tool_call"] }), source);
    let server = model_for("", then_done(write("made")));
    project.turn(&server, &["-y", "--plugin", "p"]).success();
    assert_contains!(last_of(&server, "Work.").tool_results()[0], "Locked by Go.");
    assert!(!project.exists("made"));
}

#[test]
fn a_commands_subagent_gets_a_card_of_its_own() {
    let source = "export const commands = {
        review: { description: 'Reviews.', run: () => subagent.run('Work.') },
    };";
    let project = with_plugin(json!({ "agent": ["read"] }), source);
    let answer = |text| vec![Reply::text(text)];
    let server = model([(GO, answer("Ready.")), ("Work.", answer("No faults."))]);
    let mut terminal = open(&project, &server, FLAGS);
    terminal.wait_for("Ready.");
    terminal.send("/review \r");
    let screen = terminal.wait_for_all(&["No faults.", "✓ subagent Work.", "◆ p · done"]);
    assert_lacks!(screen, "working");

    let server = model([("Work.", answer("No faults."))]);
    let args = ["--plugin", "p", "--output-format", "json", "-p", "/review"];
    let result = Run::of(&mut project.command_for(&server, &args)).json();
    assert_eq!(result["text"], "No faults.");
    assert_eq!(result["usage"]["input_tokens"], 10);
}
