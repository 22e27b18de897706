//! Runs every code sample in the authoring guide.

use std::{env, fs, path::Path};

use serde_json::{Value, json};

use super::scripts::site;
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, Terminal, repository},
};

struct Sample {
    heading: String,
    language: String,
    code: String,
}

fn guide() -> String {
    fs::read_to_string(repository().join("docs/writing-plugins.md")).unwrap()
}

fn samples() -> Vec<Sample> {
    let (guide, mut samples, mut heading) = (guide(), Vec::new(), "");
    let mut lines = guide.lines().map(str::trim_start);
    while let Some(line) = lines.next() {
        if line.starts_with('#') {
            heading = line.trim_start_matches(['#', ' ']);
        } else if let Some(language) = line.strip_prefix("```") {
            let code = Vec::from_iter(lines.by_ref().take_while(|line| *line != "```"));
            samples.push(Sample {
                heading: heading.to_owned(),
                language: language.to_owned(),
                code: code.join("\n"),
            });
        }
    }
    samples
}

fn samples_under(heading: &str) -> Vec<String> {
    let samples = samples().into_iter().filter(|it| it.heading == heading);
    samples.map(|sample| sample.code).collect()
}

/// Declares a test for each section, which gets that section's samples; and one that fails if the
/// guide has any other.
macro_rules! sections {
    ($($heading:literal: fn $test:ident($($sample:ident: $language:ident),+) $body:block)*) => {
        $(#[test]
        fn $test() {
            let [$($sample),+] = &samples_under($heading)[..] else {
                panic!("the samples under {:?} have changed", $heading);
            };
            $body
        })*

        #[test]
        fn every_sample_is_run() {
            let run = [$($(($heading, stringify!($language))),+),*];
            let samples = samples();
            let written = samples.iter().map(|it| (it.heading.as_str(), it.language.as_str()));
            assert_eq!(Vec::from_iter(written), run);
        }
    };
}

sections! {
    "A first plugin": fn the_first_plugin_counts(manifest: json, script: js, commands: sh) {
        first_plugin(manifest, script, commands);
    }
    "Tools": fn the_tool_lists_authors(script: js) {
        authors(&with_sample(script));
    }
    "The network": fn the_ticket_is_fetched_with_a_secret(manifest: json, script: js) {
        ticket(manifest, script);
    }
    "Commands": fn the_command_keeps_notes(script: js) {
        notes(&with_sample(script));
    }
    "Hooks": fn the_hooks_forbid_force(script: js) {
        force(&with_sample(script));
    }
    "Themes": fn the_theme_draws_its_logo(script: js) {
        theme(&with_sample(script));
    }
    "Widgets": fn the_widget_shows_the_branch(script: js) {
        widget(&with_sample(script));
    }
    "Compaction strategies": fn the_strategy_forgets(script: js) {
        strategy(&with_sample(script));
    }
    "Errors": fn the_tool_catches_a_failure(script: js) {
        changes(&with_sample(script));
    }
}

#[test]
fn the_guide_is_short_enough_for_a_small_window() {
    assert!(guide().len() <= 14_000, "{} bytes", guide().len());
}

/// A project in which the sample is the plugin `p`, with the capabilities in its first line.
fn with_sample(script: &str) -> Project {
    let first = script.lines().next().unwrap();
    let capabilities = first.strip_prefix("// capabilities: ").unwrap_or("{}");
    let capabilities: Value = serde_json::from_str(capabilities).unwrap();
    let project = Project::new();
    let fields = json!({ "capabilities": capabilities });
    project.script_at("p", fields, script);
    let check = project.run(&["plugin", "check", "p"]).success();
    assert_lacks!(check.stdout, "WARN");
    project
}

fn with_files(folder: &str, manifest: &str, script: &str) -> Project {
    let project = Project::new();
    project.share_compiled_code();
    project.write(format!("{folder}/plugin.json"), manifest);
    project.write(format!("{folder}/plugin.js"), script);
    project
}

fn open(project: &Project, server: &Server) -> Terminal {
    Terminal::sized(&project.command_for(server, &["--plugin", "p"]), 120, 30)
}

fn send(project: &Project, server: &Server, prompt: &str) -> String {
    let args = ["--plugin", "p", "-s", "a", "-p", prompt];
    let run = Run::of(&mut project.command_for(server, &args));
    run.success().stdout
}

fn first_plugin(manifest: &str, script: &str, commands: &str) {
    let project = with_files("count", manifest, script);
    project.write("README.md", "one\ntwo\n");
    let folder = Path::new(env!("CARGO_BIN_EXE_agent")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), env::var("PATH").unwrap());
    let mut shell = project.program("sh");
    let run = Run::of(shell.args(["-ec", commands]).env("PATH", path)).success();
    assert_eq!(run.stdout, "ok   count (count)\n2 lines\n");
}

fn authors(project: &Project) {
    let call = || project.run(&["plugin", "call", "p", "authors", r#"{"path":"a"}"#]);
    call().failure(1, "git failed: fatal");
    for content in ["1", "2"] {
        project.write("a", content);
        project.git(&["add", "a"]);
        project.git(&["commit", "-qm", content]);
    }
    assert_eq!(call().success().json(), json!(["Test"]));
}

fn ticket(manifest: &str, script: &str) {
    let project = with_files("tickets", manifest, script);
    let server = format!("http://{}", site::serve());
    project.settings(&json!({ "plugins": { "settings": { "tickets": { "server": server } } } }));
    let mut command = project.command(&["plugin", "call", "tickets", "ticket", r#"{"id":7}"#]);
    let run = Run::of(command.env("TICKETS_TOKEN", "ticket-token")).success();
    let request = run.json();
    assert_eq!(request["line"], "GET /tickets/7");
    // The site sends the header back, and the host takes the secret out of it.
    assert_contains!(request["headers"]["authorization"], "Bearer ");
    assert_lacks!(request, "ticket-token");
}

fn notes(project: &Project) {
    let server = Server::new([]);
    assert_eq!(send(project, &server, "/note Buy figs."), "Saved.\n");
    let mut terminal = open(project, &server);
    terminal.wait_for("openai:test");
    terminal.send("\x1bt");
    terminal.wait_for("Buy figs.");
    terminal.send("/note i");
    terminal.wait_for("idea:");
}

fn force(project: &Project) {
    let server = Server::new([
        Reply::bash("echo --force"),
        Reply::bash("echo ok"),
        Reply::text("Done."),
    ]);
    project.turn(&server, &["--plugin", "p", "-y"]).success();
    let request = server.last_request();
    assert!(request.system().ends_with("\nNever force a push."));
    assert_contains!(request.tool_results()[0], "No force pushes.");
    assert_eq!(request.tool_results()[1].trim(), "ok");
}

fn theme(project: &Project) {
    project.settings(&json!({ "theme": "seaglass" }));
    open(project, &Server::new([])).wait_for("~~~ agent");
}

fn widget(project: &Project) {
    project.git(&["switch", "-qc", "plums"]);
    open(project, &Server::new([])).wait_for("on plums");
}

fn strategy(project: &Project) {
    project.settings(&json!({ "compaction": { "strategy": "forget", "keepTokens": 0 } }));
    let server = Server::scripted(|_| Reply::text("Ok."));
    for prompt in [&"First. ".repeat(100), "/compact", "Second."] {
        send(project, &server, prompt);
    }
    let request = server.last_request().text();
    assert_contains!(request, "Earlier messages were dropped.");
    assert_lacks!(request, "First.");
}

fn changes(project: &Project) {
    let call = || project.run(&["plugin", "call", "p", "changes", "{}"]);
    assert_eq!(call().success().stdout, "There is no change log.\n");
    project.write("CHANGELOG.md", "1.0");
    assert_eq!(call().success().stdout, "1.0\n");
}
