//! What the host does for a plugin: settings, the log, the user, the model and the session.

use std::{thread, time::Duration};

use serde_json::{Value, json};

use super::probing::{expect, granting, huge, op, repeat, seq, with_text};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Request, Run, Server},
};

/// One turn in which the model calls `probe` with `op`, and answers all else with "Done.".
fn turn_with(project: &Project, flags: &[&str], op: Value) -> (Run, Vec<Request>) {
    let mut call = Some(Reply::call("probe", op));
    let server = Server::scripted(move |_| call.take().unwrap_or(Reply::text("Done.")));
    (project.turn(&server, flags).success(), server.requests())
}

#[test]
fn a_plugin_gets_its_own_settings_and_its_context() {
    let project = Project::new();
    let fields = json!({ "settings": { "units": "metric", "days": 3 } });
    project.trusted_probe("probe", fields, json!({}));
    let settings = json!({ "probe": { "days": 5 }, "guard": { "patterns": [] } });
    project.settings(&json!({ "plugins": { "settings": settings } }));
    project.write("sub/f", "");
    let calls = [("probe", op("settings")), ("probe", op("context"))];
    let results = project.calls(&["-C", "sub", "-s", "mine", "--mode", "edit"], &calls);
    let [settings, mut context] = [0, 1].map(|index| results[index].parse::<Value>().unwrap());
    assert_eq!(settings, json!({ "units": "metric", "days": 5 }));
    let [used, window] = ["tokens_used", "window"].map(|key| context[key].take().as_u64());
    assert!(Some(0) < used && used < window, "{used:?} {window:?}");
    let expected = json!({
        "folder": project.root.join("sub"), "workspace": project.root, "branch": "main",
        "session_id": "mine", "model": "openai:test", "mode": "edit", "attended": false,
        "tokens_used": null, "window": null,
    });
    assert_eq!(context, expected);
}

#[test]
fn logs_and_output_go_to_a_bounded_log_and_not_to_the_terminal() {
    let project = granting(json!({}));
    let ops = [
        repeat(20, with_text("log", huge(1_000_000))),
        with_text("log", "logged \u{1b}[31mwords"),
        with_text("print", "printed words"),
        with_text("panic", "last words"),
    ];
    let script = json!({ "tools": [{ "name": "probe", "run": seq(&ops) }] });
    project.trusted_probe("probe", json!({}), script);
    let (run, _) = turn_with(&project, &[], json!({}));
    assert_lacks!(run.stdout + &run.stderr, "words");
    let log = project.run(&["plugin", "logs", "probe"]).success().stdout;
    for line in ["logged words", "printed words", "last words", "it crashed"] {
        assert_contains!(log, line);
    }
    assert!(log.len() < 20_000, "{}", log.len());
}

#[test]
fn notices_name_the_plugin_on_each_line_and_stop_at_twenty() {
    let notices = repeat(50, with_text("notify", "one\n\u{1b}[2Jtwo"));
    let (run, _) = turn_with(&granting(json!({})), &[], notices);
    assert_eq!(run.stderr.matches("[probe] one\n[probe] two").count(), 20);
    assert_lacks!(run.stderr, '\u{1b}');
}

#[test]
fn a_question_is_refused_when_nobody_is_there_even_with_yes() {
    let nobody = "refused: nobody is here to answer";
    let often = repeat(20, json!({ "op": "try", "do": op("confirm") }));
    let cases = [
        (op("confirm"), nobody),
        (op("input"), nobody),
        (json!({ "op": "select", "options": ["a"] }), nobody),
        (op("select"), "from 1 to 1000 options"),
        (seq(&[often, op("confirm")]), "at most 20 questions"),
        (with_text("draft", "Hi."), "only a command"),
    ];
    expect(&granting(json!({})), &["-y"], &cases);
}

#[test]
fn a_completion_counts_in_the_usage_but_not_against_the_time_limit() {
    let project = Project::new();
    let fields = json!({ "capabilities": { "model": true }, "limits": { "timeoutMs": 3000 } });
    project.trusted_probe("probe", fields, json!({}));
    let ask = json!({ "op": "model", "system": "Be slow.", "prompt": "Why?" });
    let mut call = Some(Reply::call("probe", ask));
    let server = Server::scripted(move |request| {
        if request.system() != "Be slow." {
            return call.take().unwrap_or(Reply::text("Done."));
        }
        thread::sleep(Duration::from_millis(3200));
        Reply::text("Because.").input_tokens(1000)
    });
    let run = project
        .turn(&server, &["--output-format", "json"])
        .success();
    assert_eq!(server.last_request().tool_results(), ["Because."]);
    let side = &server.requests()[1];
    assert_eq!((side.messages().len(), side.tool_names().len()), (2, 0));
    assert_eq!(run.json()["usage"]["input_tokens"], 1020);
}

#[test]
fn one_call_gets_at_most_64_completions() {
    let ask = repeat(100, json!({ "op": "model", "prompt": "Why?" }));
    let (_, requests) = turn_with(&granting(json!({ "model": true })), &[], ask);
    assert_eq!(requests.len(), 1 + 64 + 1);
    assert_contains!(requests[65].tool_results()[0], "at most 64 requests");
}

#[test]
fn reading_the_session_does_not_include_controlling_it() {
    let cases = [
        (op("messages"), r#""text":"Go.""#),
        (with_text("set_title", "Mine"), r#""session": "control""#),
    ];
    expect(&granting(json!({ "session": "read" })), &[], &cases);
}

#[test]
fn control_sets_the_model_the_tools_and_the_title() {
    let project = granting(json!({ "session": "control" }));
    let cases = [
        (json!({ "op": "set_tools", "names": ["x"] }), "no tool `x`"),
        (with_text("set_model", "nowhere:m"), "nowhere"),
        (with_text("set_model", huge(100_000)), "too large"),
        (with_text("send_prompt", " "), "the prompt is empty"),
        (with_text("send_prompt", huge(2_000_000)), "too large"),
        (with_text("compact", huge(2_000_000)), "too large"),
        (repeat(51, op("set_tools")), "at most 50 changes"),
    ];
    expect(&project, &[], &cases);

    let changes = seq(&[
        with_text("set_model", "anthropic:other"),
        json!({ "op": "set_tools", "names": ["read"] }),
        with_text("set_title", "A new \u{1b}[31mname\nand more"),
    ]);
    let (_, requests) = turn_with(&project, &[], changes);
    assert_eq!(requests[1].body["model"], "other");
    assert_eq!(requests[1].tool_names(), ["read"]);
    let listed = project.run(&["sessions", "list"]).success().stdout;
    assert_contains!(listed, "A new name\n");
}

#[test]
fn a_plugin_that_keeps_sending_prompts_is_stopped_after_twenty() {
    let project = Project::new();
    let fields = json!({ "capabilities": { "session": "control", "hooks": ["turn_end"] } });
    let hook = json!({ "name": "turn_end", "run": with_text("send_prompt", "Again.") });
    project.trusted_probe("probe", fields, json!({ "hooks": [hook] }));
    let server = Server::scripted(|_| Reply::text("Done."));
    let run = project.turn(&server, &[]).success();
    assert_eq!(server.last_request().text().matches("Again.").count(), 20);
    assert_contains!(run.stderr, "plugins have started 20 things");
}

#[test]
fn a_prompt_sent_after_compacting_or_starting_anew_has_that_history() {
    let project = granting(json!({ "session": "control" }));
    let strategy = json!({ "name": "brief", "run": { "op": "reply", "value": [
        { "role": "user", "content": [{ "type": "text", "text": "In brief." }] },
    ] } });
    let script = json!({ "tools": [], "compaction": [strategy] });
    let fields = json!({ "capabilities": { "compaction": true } });
    project.trusted_probe("brief", fields, script);
    for (change, is_compacted) in [("compact", true), ("start_anew", false)] {
        let ops = seq(&[op(change), with_text("send_prompt", "Next.")]);
        let (_, requests) = turn_with(&project, &["--set", "compaction.strategy=brief"], ops);
        let last = requests.last().unwrap();
        assert_contains!(last.text(), "Next.");
        assert!(last.tool_results().is_empty(), "{change}");
        assert_eq!(last.text().contains("In brief."), is_compacted);
    }
}

#[test]
fn calls_in_one_reply_each_get_an_instance_and_more_than_eight_queue() {
    let project = granting(json!({}));
    let input = seq(&[json!({ "op": "sleep", "ms": 500 }), op("count")]);
    let calls = (0..12).fold(Reply::text(""), |reply, _| {
        reply.and_call("probe", input.clone())
    });
    let server = Server::new([calls, Reply::text("Done.")]);
    project.turn(&server, &[]).success();
    // Only an instance's first call counts 1. On a slow machine, one may be free again early.
    let counts = server.last_request().tool_results();
    let counts = Vec::from_iter(counts.iter().map(|it| it.parse::<u32>().unwrap()));
    let instances = counts.iter().filter(|&&count| count == 1).count();
    assert!(
        counts.len() == 12 && (2..=8).contains(&instances),
        "{counts:?}"
    );
}
