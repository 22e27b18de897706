//! Which files a plugin reaches, and how the user's rules and modes bind it.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::probing::{exec, expect, granting, op, read, with_path, write};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server},
};

const OUTSIDE: &str = "leads outside the workspace";

#[test]
fn a_grant_reaches_its_globs_and_no_path_or_link_leads_beyond_them() {
    let project = granting(json!({ "read": ["docs/**"], "write": ["out/**"] }));
    project.write("docs/a.md", "granted");
    project.write("docs/deep/b.md", "granted");
    project.write("other.txt", "hidden");
    project.write("out/kept", "");
    let outside = project.write("../outside/f", "hidden");
    for (target, link) in [
        ("../other.txt", "docs/near"),
        ("../../outside", "docs/far"),
        ("../../outside", "out/far"),
        ("../dangling", "out/dangling"),
    ] {
        symlink(target, project.root.join(link)).unwrap();
    }
    let cases = [
        (read("docs/a.md"), "granted"),
        (with_path("list", "."), r#"["docs/"]"#),
        (with_path("list", "docs"), r#"["a.md","deep/"]"#),
        (write("out/new/f"), "ok"),
        (read("docs/absent"), "cannot read docs/absent"),
        (read("docs/../other.txt"), r#""read": ["other.txt"]"#),
        (read("docs/near"), r#""read": ["other.txt"]"#),
        (read("out/kept"), r#""read": ["out/kept"]"#),
        (write("docs/a.md"), r#""write": ["docs/a.md"]"#),
        (write("out/dangling"), r#""write": ["dangling"]"#),
        (read("docs/far/f"), OUTSIDE),
        (with_path("list", "docs/far"), OUTSIDE),
        (read("../outside/f"), OUTSIDE),
        (read(outside.to_str().unwrap()), OUTSIDE),
        (read("/proc/self/environ"), OUTSIDE),
        (write("out/far/new"), OUTSIDE),
        (read(&"docs/".repeat(1000)), "at most 4096 bytes"),
    ];
    assert_lacks!(expect(&project, &["-y"], &cases).concat(), "hidden");
    assert_eq!(project.read("out/new/f"), "written");
    assert!(!project.exists("../outside/new") && !project.exists("dangling"));
}

#[test]
fn no_grant_covers_protected_paths() {
    let project = granting(json!({ "write": ["**"] }));
    symlink(".git", project.root.join("link")).unwrap();
    let paths = [
        ".git/new",
        "a/.GIT/new",
        ".agent/new",
        ".mcp.json",
        "link/new",
    ];
    let cases = paths.map(|path| (write(path), "is a protected path"));
    expect(&project, &["-y"], &cases);
    assert!(!paths.iter().any(|path| project.exists(path)));
}

#[test]
fn the_agents_own_files_are_closed_even_when_the_workspace_holds_them() {
    let project = granting(json!({ "read": ["**"], "write": ["**"] }));
    project.write("../notes", "granted");
    project.write(project.home.join("keys/plugins.json"), "{}");
    project.write(project.home.join("logs/other.log"), "");
    project.settings(&json!({}));
    let closed = "among the agent's";
    let cases = [
        (read("notes"), "granted"),
        (read(".agent/keys/plugins.json"), closed),
        (read(".agent/settings.json"), closed),
        (read(".agent/logs/other.log"), closed),
        (with_path("list", ".agent/sessions"), closed),
        (with_path("list", ".agent/trust"), closed),
        (write(".agent/plugins/probe/plugin.json"), closed),
    ];
    expect(&project, &["-y", "-C", ".."], &cases);
}

#[test]
fn wasi_shows_the_approved_files_read_only_and_nothing_else() {
    let project = Project::new();
    let folder = project.probe("probe", json!({}), json!({}));
    project.write(folder.join("data.txt"), "approved");
    project.trust_plugin("probe");
    project.write(folder.join("data.txt"), "swapped");
    project.write(folder.join("added.txt"), "");
    let file = project.write("a.txt", "hidden");
    let names = r#"["data.txt","plugin.json","plugin.wasm","probe.json"]"#;
    let cases = [
        (with_path("fs_write", "/plugin/data.txt"), "os error"),
        (with_path("fs_write", "/plugin/new"), "os error"),
        (with_path("fs_read", "/plugin/data.txt"), "approved"),
        (with_path("fs_list", "/plugin"), names),
        (with_path("fs_list", "/plugin/.."), "os error"),
        (with_path("fs_read", file.to_str().unwrap()), "os error"),
        (with_path("fs_read", "/proc/self/environ"), "os error"),
        (op("env"), "{}"),
    ];
    expect(&project, &[], &cases);
}

#[test]
fn the_mode_decides_by_what_the_plugin_may_do() {
    let project = Project::new();
    let plugins = [
        ("reads", json!({ "read": ["**"] })),
        ("writes", json!({ "write": ["**"] })),
        ("runs", json!({ "exec": ["true"] })),
        ("fetches", json!({ "http": ["127.0.0.1:1"] })),
    ];
    let calls = plugins.map(|(name, capabilities)| {
        let script = json!({ "tools": [{ "name": name }] });
        project.trusted_probe(name, json!({ "capabilities": capabilities }), script);
        (name, json!({ "op": "echo", "text": "it ran" }))
    });
    let (runs, asks, refused) = ("it ran", "nobody is here to approve", "plan mode");
    let cases: [(&[&str], _); 6] = [
        (&[], [runs, asks, asks, asks]),
        (&["--mode", "edit"], [runs, asks, asks, asks]),
        (&["--mode", "plan"], [runs, refused, refused, asks]),
        (&["--mode", "plan", "-y"], [runs, refused, refused, runs]),
        (&["--allow", "writes"], [runs, runs, asks, asks]),
        (&["-y"], [runs; 4]),
    ];
    for (flags, fates) in cases {
        for (result, fate) in project.calls(flags, &calls).iter().zip(fates) {
            assert!(result.contains(fate), "{flags:?}: no {fate:?} in {result}");
        }
    }
}

#[test]
fn deny_rules_and_plan_mode_bind_tools_hooks_and_commands() {
    let project = Project::new();
    project.write(".env", "hidden");
    let ops = [read(".env"), write("made"), exec(&["touch", "made"])];
    let tries = ops.map(|op| json!({ "op": "try", "do": op }));
    let run = json!({ "op": "seq", "all": true, "ops": tries });
    let capabilities =
        json!({ "read": ["**"], "write": ["**"], "exec": ["touch *"], "hooks": ["turn_end"] });
    let script = json!({
        "tools": [{ "name": "probe", "run": run }],
        "commands": [{ "name": "go", "run": run }],
        "hooks": [{ "name": "turn_end", "run": { "op": "notify", "text": run } }],
    });
    project.trusted_probe("probe", json!({ "capabilities": capabilities }), script);
    let outputs = |flags: &[&str]| {
        let server = Server::new([Reply::call("probe", json!({})), Reply::text("Done.")]);
        let hook = project.turn(&server, flags).success().stderr;
        let command = project.run(&[&["-p", "/go"], flags].concat()).success();
        [
            hook,
            command.stdout,
            server.last_request().tool_results().remove(0),
        ]
    };

    let rules = ["read(.env)", "write(made)", "bash(touch *)"];
    let flags = rules.map(|rule| ["--deny", rule]);
    for output in outputs(&[&["-y"], flags.as_flattened()].concat()) {
        for rule in rules {
            assert_contains!(output, format!("the deny rule `{rule}` forbids it"));
        }
    }
    let [hook, command, tool] = outputs(&["-y", "--mode", "plan"]);
    assert_contains!(tool, "Refused: plan mode");
    for output in [hook, command] {
        assert_contains!(output, "may not write made: plan mode");
        assert_contains!(output, "may not run `touch made`: plan mode");
    }
    assert!(!project.exists("made"));
}

#[test]
fn a_rule_on_the_tools_name_covers_what_the_tool_touches() {
    let project = granting(json!({ "read": ["**"] }));
    project.write("private/f", "hidden");
    project.write("public", "granted");
    let denied = "the deny rule `probe(private/**)` forbids it";
    let cases = [
        (read("private/f"), denied),
        (read("./private/../private/f"), denied),
        (read("public"), "granted"),
    ];
    expect(&project, &["--deny", "probe(private/**)"], &cases);
}
