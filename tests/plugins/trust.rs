//! Nothing runs but the bytes that the user approved.

use std::{fs, os::unix::fs::symlink};

use serde_json::{Value, json};

use super::{says, state};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server},
};

const PROJECT_PLUGIN: &str = ".agent/plugins/team";

fn hello(project: &Project, flags: &[&str]) -> String {
    project.call(flags, "hello", json!({}))
}

#[test]
fn the_screen_says_what_a_plugin_may_do_and_what_has_changed() {
    let project = Project::new();
    let screen = || {
        let shown = project
            .trust_plugin("p")
            .replace(project.user.to_str().unwrap(), "~");
        let is_digest =
            |word: &str| word.len() >= 12 && word.chars().all(|c| c.is_ascii_hexdigit());
        let digests: Vec<_> = shown
            .split([' ', '\n', '(', ')'])
            .filter(|word| is_digest(word))
            .collect();
        digests
            .iter()
            .fold(shown.clone(), |text, digest| text.replace(digest, "DIGEST"))
    };
    project.probe(
        "p",
        json!({ "capabilities": { "read": ["docs/**"], "model": true } }),
        says("1"),
    );
    let first = screen();
    let capabilities = json!({
        "read": ["docs/**"],
        "write": ["out/"],
        "http": ["API.example.com"],
        "exec": ["rustfmt *"],
        "secrets": { "WEATHER_KEY": { "host": "api.example.com" } },
        "hooks": ["tool_call:rewrite"],
        "session": "read",
    });
    let fields = json!({
        "version": "2.0.0",
        "description": "It's safe.\nIt can do nothing.\x1b[2J",
        "capabilities": capabilities,
        "limits": { "memoryMb": 512 },
    });
    project.probe(
        "p",
        fields,
        json!({ "commands": [{ "name": "go" }], "hooks": [{ "name": "tool_call" }] }),
    );
    insta::assert_snapshot!(format!("{first}\n{}", screen()));
}

#[test]
fn changed_bytes_never_run_until_they_are_approved() {
    let project = Project::new();
    let folder = project.trusted_probe("p", json!({}), says("one"));
    project.probe("p", json!({}), says("two"));
    assert_eq!(hello(&project, &["-y"]), "one");
    let warnings = project
        .turn(&Server::new([Reply::text("Ok.")]), &[])
        .success()
        .stderr;
    assert_contains!(warnings, "`p` has changed");
    assert_contains!(warnings, "agent plugin trust p");

    project.write(folder.join("plugin.json"), "{ half");
    assert_eq!(
        (hello(&project, &[]), state(&project, "p")),
        ("one".into(), "broken".into())
    );

    project.trusted_probe("p", json!({}), says("two"));
    assert_eq!(hello(&project, &[]), "two");
    project.probe("p", json!({}), says("one"));
    assert_eq!(
        (hello(&project, &[]), state(&project, "p")),
        ("one".into(), "trusted".into())
    );

    project.run(&["plugin", "untrust", "p"]).success();
    assert_contains!(hello(&project, &["-y"]), "There is no tool");
}

#[test]
fn every_file_counts_but_build_folders_and_links() {
    let project = Project::new();
    let folder = project.trusted_probe("p", json!({}), says("one"));
    project.write(folder.join("target/debug/out"), "x");
    project.write(folder.join("lib/node_modules/x"), "x");
    symlink(&project.root, folder.join("link")).unwrap();
    assert_eq!(state(&project, "p"), "trusted");
    project.write(folder.join("lib/.hidden"), "x");
    assert_eq!(state(&project, "p"), "changed");
}

#[test]
fn a_snapshot_that_was_tampered_with_does_not_run() {
    let project = Project::new();
    project.trusted_probe("p", json!({}), says("one"));
    let snapshot = fs::read_dir(project.home.join("trust/snapshots"))
        .unwrap()
        .next()
        .unwrap();
    project.write(
        snapshot.unwrap().path().join("probe.json"),
        says("swapped").to_string(),
    );
    assert_contains!(hello(&project, &[]), "is damaged. Approve the plugin again");
    project.trust_plugin("p");
    assert_eq!(hello(&project, &[]), "one");
}

#[test]
fn opening_a_cloned_repository_runs_nothing() {
    let project = Project::new();
    let mut script = says("team");
    script["hooks"] = json!([{ "name": "session_start" }]);
    project.probe_at(
        PROJECT_PLUGIN,
        json!({ "capabilities": { "hooks": ["session_start"] } }),
        script,
    );
    fs::remove_file(project.home.join("cache/compiled")).unwrap();
    let server = Server::new([Reply::text("Ok.")]);
    assert_contains!(
        project.turn(&server, &["-y"]).success().stderr,
        "`team` is untrusted"
    );
    project.run(&["plugin", "list"]).success();
    assert_lacks!(server.last_request().text(), "hello");
    assert!(
        !project.home.join("cache/compiled").exists(),
        "it was compiled"
    );

    project.share_compiled_code();
    assert_eq!(hello(&project, &["--trust-project"]), "team");
    assert_eq!(state(&project, "team"), "untrusted");
    project.run(&["trust", "-y"]).success();
    assert_eq!(hello(&project, &[]), "team");
    assert_contains!(hello(&project, &["--no-project"]), "There is no tool");

    project.write("../other/.git/HEAD", "");
    for file in ["plugin.json", "plugin.wasm", "probe.json"] {
        let bytes = fs::read(project.root.join(PROJECT_PLUGIN).join(file)).unwrap();
        project.write(format!("../other/{PROJECT_PLUGIN}/{file}"), bytes);
    }
    assert_contains!(hello(&project, &["-C", "../other"]), "There is no tool");
    project.run(&["untrust"]).success();
    assert_eq!(state(&project, "team"), "untrusted");
}

#[test]
fn a_projects_plugin_never_replaces_the_users_or_a_bundled_one() {
    let project = Project::new();
    project.trusted_probe("team", json!({}), says("mine"));
    project.probe_at(PROJECT_PLUGIN, json!({}), says("theirs"));
    project.probe_at(".agent/plugins/guard", json!({}), json!({}));
    assert_eq!(hello(&project, &["--trust-project"]), "mine");
    assert_contains!(
        project.bash(&["--trust-project", "-y"], "git push --force"),
        "`guard` asks"
    );
}

#[test]
fn a_projects_plugin_cannot_be_a_link_out_of_the_workspace() {
    let project = Project::new();
    let outside = project.probe_at("../team", json!({}), says("outside"));
    fs::create_dir_all(project.root.join(".agent/plugins")).unwrap();
    symlink(outside, project.root.join(PROJECT_PLUGIN)).unwrap();
    project
        .run(&["plugin", "trust", "team", "-y"])
        .failure(1, "leads outside the workspace");
}

#[test]
fn a_name_that_is_taken_goes_to_a_plugin_only_if_settings_say_so() {
    let project = Project::new();
    let tool =
        |name: &str, text: &str| json!({ "name": name, "run": { "op": "echo", "text": text } });
    project.trusted_probe(
        "a",
        json!({}),
        json!({ "tools": [tool("hello", "a"), tool("glob", "a"), tool("Bash", "a")] }),
    );
    project.trusted_probe("b", json!({}), json!({ "tools": [tool("hello", "b")] }));
    let calls = [
        ("hello", json!({})),
        ("glob", json!({ "pattern": "*.none" })),
        ("Bash", json!({})),
    ];
    let results = project.calls(&[], &calls);
    assert_eq!(results[0], "a");
    assert_contains!(results[1], "No matches");
    assert_contains!(results[2], "Bad arguments for `bash`");
    let warnings = project.turn(&Server::new([Reply::text("Ok.")]), &[]).stderr;
    assert_contains!(warnings, "agent config set plugins.overrides.hello b");

    project.settings(&json!({ "plugins": { "overrides": { "hello": "b", "glob": "a" } } }));
    assert_eq!(project.calls(&[], &calls[..2]), ["b", "a"]);
}

#[test]
fn a_required_plugin_fails_closed_even_from_untrusted_settings() {
    let project = Project::new();
    project.write(
        ".agent/settings.json",
        r#"{ "plugins": { "required": ["team"] } }"#,
    );
    let server = Server::scripted(|_| Reply::text("Ok."));
    let refuses = |flags: &[&str], fix: &str| project.turn(&server, flags).failure(2, fix);
    refuses(&["-y"], "`team` is missing");
    let folder = project.probe_at(PROJECT_PLUGIN, json!({}), says("team"));
    refuses(&["-y"], "agent plugin trust team");
    project.write(folder.join("plugin.wasm"), "half");
    refuses(&["--trust-project"], "`team` is broken");
    project.probe_at(PROJECT_PLUGIN, json!({}), says("team"));
    project.trust_plugin("team");
    refuses(
        &["--set", r#"plugins={"disabled":["team"],"required":[]}"#],
        "`team` is disabled",
    );
    assert!(server.requests().is_empty());
    project.turn(&server, &[]).success();
}

#[test]
fn a_host_from_settings_is_approved_as_resolved() {
    let project = Project::new();
    let fields = json!({
        "capabilities": { "http": ["${settings.server}"] },
        "settings": { "server": null },
    });
    project.trusted_probe("p", fields, says("hi"));
    assert_eq!(state(&project, "p"), "unconfigured");
    let configure = |setting| project.run(&["plugin", "configure", "p", setting]);
    configure("sever=x").failure(2, "It has: server");
    configure("server=*").failure(2, "must name a server");
    assert_contains!(
        configure("server=https://One.example/api").success().stdout,
        "agent plugin trust p"
    );
    assert_contains!(project.trust_plugin("p"), "sees to one.example");
    assert_eq!(hello(&project, &["-y"]), "hi");

    configure("server=two.example").success();
    assert_contains!(hello(&project, &["-y"]), "There is no tool");
    assert_contains!(
        project.trust_plugin("p"),
        "NEW: can send whatever it sees to two.example"
    );
}

#[test]
fn list_shows_every_plugin_with_its_state() {
    let project = Project::new();
    project.trusted_probe(
        "a",
        json!({ "capabilities": { "read": ["*"] } }),
        says("hi"),
    );
    project.probe("b", json!({}), json!({}));
    project.settings(&json!({ "plugins": { "disabled": ["Todo"] } }));
    let table = project.run(&["plugin", "list"]).success().stdout;
    let rows = table
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace().take(4)).join(" "));
    let expected = [
        "todo 1.0.0 bundled disabled",
        "web 1.0.0 bundled trusted",
        "a 1.0.0 user trusted",
        "b 1.0.0 user untrusted",
    ];
    let last = rows.skip_while(|row| !row.starts_with("todo"));
    assert_eq!(Vec::from_iter(last), expected);
    let listed = project.run(&["plugin", "list", "--json"]).json();
    let a = listed
        .as_array()
        .unwrap()
        .iter()
        .find(|plugin| plugin["name"] == "a")
        .unwrap();
    let fields: Vec<&Value> = ["running", "capabilities", "adds"]
        .iter()
        .map(|key| &a[key])
        .collect();
    assert_eq!(
        json!(fields),
        json!([true, { "read": ["*"] }, { "tools": ["hello"] }])
    );
    project
        .run(&["plugin", "trust", "none"])
        .failure(1, "there is no plugin `none`");
    project
        .run(&["plugin", "logs", "../x"])
        .failure(2, "not a plugin name");
}

#[test]
fn no_change_to_its_files_unloads_a_plugin_or_picks_another_version() {
    let project = Project::new();
    project.trusted_probe("p", json!({}), says("strict"));
    project.trusted_probe("p", json!({}), says("lax"));
    let folder = project.probe("p", json!({}), says("strict"));
    assert_eq!(hello(&project, &[]), "strict");
    project.write(folder.join("README.md"), "Hi.");
    assert_eq!(hello(&project, &[]), "strict");

    project.probe("p", json!({ "name": "q" }), says("renamed"));
    assert_eq!(
        (hello(&project, &[]), state(&project, "p")),
        ("strict".into(), "changed".into())
    );
    project.trust_plugin("q");
    assert_eq!(
        (hello(&project, &[]), state(&project, "q")),
        ("renamed".into(), "trusted".into())
    );
}

#[test]
fn only_the_projects_own_plugin_meets_its_requirement() {
    let (project, server) = (Project::new(), Server::new([]));
    project.write(
        ".agent/settings.json",
        r#"{ "plugins": { "required": ["guard"] } }"#,
    );
    project.probe_at(".agent/plugins/guard", json!({}), json!({}));
    project
        .turn(&server, &["--trust-project"])
        .failure(2, "another has its name");
}

#[test]
fn taking_a_bundled_plugins_place_is_on_the_screen() {
    let project = Project::new();
    let folder = project.probe("x", json!({ "name": "guard" }), json!({}));
    assert_contains!(project.bash(&["-y"], "git push --force"), "`guard` asks");
    assert_contains!(
        project
            .run(&["plugin", "check", folder.to_str().unwrap()])
            .stdout,
        "a bundled plugin's name"
    );
    assert_contains!(
        project.trust_plugin("guard"),
        "takes the place of the bundled plugin `guard`"
    );
}

#[test]
fn the_default_strategys_name_selects_no_other_plugin() {
    let (project, server) = (Project::new(), Server::new([Reply::text("Ok.")]));
    let fields = json!({ "capabilities": { "compaction": true } });
    project.trusted_probe(
        "p",
        fields,
        json!({ "compaction": [{ "name": "summary" }] }),
    );
    assert_contains!(
        project.turn(&server, &[]).success().stderr,
        "Skipped the strategy `summary`"
    );
    project.settings(&json!({ "plugins": { "disabled": ["summary"] } }));
    project
        .run(&["-c", "-p", "/compact"])
        .failure(1, "No running plugin has the strategy");
}

#[test]
fn mistakes_in_plugin_settings_are_named() {
    let project = Project::new();
    project
        .run(&["plugin", "configure", "guard", "patterns=deploy"])
        .failure(2, "same kind as its default, []");
    project.settings(&json!({
        "plugins": {
            "disabled": ["tdoo", "elsewhere"],
            "settings": { "guard": { "pattern": [] } },
        },
        "compaction": { "strategy": "prun" },
    }));
    let warnings = project
        .turn(&Server::new([Reply::text("Ok.")]), &[])
        .success()
        .stderr;
    for mistake in [
        "Did you mean `todo`?",
        "guard.pattern` is not one of its",
        "strategy `prun`",
    ] {
        assert_contains!(warnings, mistake);
    }
    assert_lacks!(warnings, "elsewhere");
}
