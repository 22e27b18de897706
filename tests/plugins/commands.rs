//! Slash commands in a headless run, and `agent plugin call`.

use serde_json::json;

use crate::{
    assert_contains,
    support::{Project, Reply, Run, Server},
};

#[test]
fn a_prompt_that_names_a_command_runs_it_with_no_model() {
    let project = Project::new();
    let commands = json!([
        { "name": "say", "run": { "op": "echo" } },
        { "name": "oops", "run": { "op": "fail", "text": "It broke." } },
        { "name": "Reload", "run": { "op": "echo", "text": "Mine." } },
    ]);
    project.trusted_probe("p", json!({}), json!({ "commands": commands }));
    let run = project.run(&["-p", "/say  two words "]).success();
    assert_eq!(run.stdout, "two words\n");
    assert_contains!(run.stderr, "Skipped the command /Reload");
    project.run(&["-p", "/oops"]).failure(1, "It broke.");
    assert_contains!(
        project.run(&["-p", "/reload"]).success().stdout,
        "Reloaded. Plugins: guard"
    );
    project
        .run(&["-p", "/trust", "-y"])
        .failure(1, "Trust needs a person");
    assert_eq!(
        project.run(&["sessions", "list", "--json"]).json(),
        json!([])
    );
}

#[test]
fn paths_and_piped_text_are_never_commands() {
    let (project, server) = (Project::new(), Server::scripted(|_| Reply::text("Ok.")));
    Run::of(&mut project.command_for(&server, &["-p", "/etc is what?"])).success();
    Run::with_stdin(&mut project.command_for(&server, &["-p"]), b"/reload").success();
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn theme_saves_a_choice_among_the_plugins_and_data_files() {
    let project = Project::new();
    let folder = project.home.join("plugins/mine");
    project.write(
        folder.join("plugin.json"),
        r#"{ "name": "mine", "version": "1.0.0" }"#,
    );
    project.write(
        folder.join("themes/dawn.json"),
        "\u{feff}{ \"colors\": { \"accent\": \"#FF8800\", }, }\r\n",
    );
    project
        .run(&["-p", "/theme dawn"])
        .failure(1, "Choose from terminal, dark");
    project.trust_plugin("mine");
    project.run(&["-p", "/theme Dawn"]).success();
    assert_eq!(project.run(&["config", "get", "theme"]).stdout, "dawn\n");
}

#[test]
fn call_grants_the_manifests_capabilities_for_one_run() {
    let project = Project::new();
    project.probe_at(
        "dev",
        json!({ "capabilities": { "write": ["out/*"] } }),
        json!({}),
    );
    project.trusted_probe("other", json!({}), json!({}));
    let call = |tool, input| project.run(&["plugin", "call", "dev", tool, input]);
    assert_eq!(
        call("probe", r#"{"op":"echo","text":"hi"}"#)
            .success()
            .stdout,
        "hi\n"
    );
    call("probe", r#"{"op":"write","path":"out/a","text":"x"}"#).success();
    assert_eq!(project.read("out/a"), "x");
    call("probe", r#"{"op":"write","path":"b","text":"x"}"#).failure(1, r#""write": ["b"]"#);
    call("bash", r#"{"command":"touch m"}"#).failure(1, "has no tool `bash`");
    call("probe", "{op}").failure(2, "not a JSON object");
    assert!(!project.home.join("sessions").exists());
    assert_eq!(
        std::fs::read_dir(project.home.join("trust/snapshots"))
            .unwrap()
            .count(),
        1
    );
}
