//! Files that never open, never end, are huge, or nest without end.

use std::{
    fs::{self, File},
    os::unix::fs::symlink,
    path::Path,
    process::Stdio,
};

use serde_json::{Value, json};

use super::{capped, turn};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server},
};

#[derive(Clone, Copy, Debug)]
enum Unfit {
    Pipe,
    Endless,
    Huge,
}

const UNFIT: [Unfit; 3] = [Unfit::Pipe, Unfit::Endless, Unfit::Huge];

fn project_with(path: &str, unfit: Unfit) -> Project {
    let project = Project::new();
    let path = project.write(path, "");
    fs::remove_file(&path).unwrap();
    match unfit {
        Unfit::Pipe => _ = Run::of(project.program("mkfifo").arg(path)).success(),
        Unfit::Endless => symlink("/dev/zero", path).unwrap(),
        // It is all one hole, and takes no room.
        Unfit::Huge => File::create(path).unwrap().set_len(20 << 30).unwrap(),
    }
    project
}

/// The file, the flags that have it read, and the exit status: 0 where the agent can do without.
const FILES: [(&str, &[&str], i32); 11] = [
    ("../.agent/settings.json", &[], 2),
    (".agent/settings.json", &[], 2),
    (".mcp.json", &[], 0),
    (".claude/settings.json", &["--trust-project"], 0),
    ("AGENTS.md", &[], 0),
    ("../.agent/skills/a/SKILL.md", &[], 0),
    (".agent/agents/a.md", &["--trust-project"], 0),
    (".agent/commands/a.md", &["--trust-project"], 0),
    ("script.json", &["-m", "script:script.json"], 2),
    ("a.png", &["--image", "a.png"], 2),
    ("../.agent/sessions/a.jsonl", &["-s", "a"], 1),
];

#[test]
fn an_unfit_file_is_named_with_the_cause() {
    for (path, flags, code) in FILES {
        for unfit in UNFIT {
            let (run, _) = turn(&project_with(path, unfit), flags, Reply::text("Done."));
            let run = run.failure(code, path.trim_start_matches("../"));
            let causes: &[_] = match unfit {
                Unfit::Pipe | Unfit::Endless => &["not a regular file", "leads outside"],
                Unfit::Huge => &["larger than the limit"],
            };
            assert!(
                causes.iter().any(|cause| run.stderr.contains(cause)),
                "{run:#?}"
            );
        }
    }
}

#[test]
fn an_unfit_manifest_or_component_costs_only_its_plugin() {
    let manifest = json!({ "name": "a", "version": "1.0.0", "main": "plugin.wasm" });
    for name in ["plugin.json", "plugin.wasm"] {
        for unfit in UNFIT {
            let folder = Path::new(".agent/plugins/a");
            let project = project_with(folder.join(name).to_str().unwrap(), unfit);
            if name == "plugin.wasm" {
                project.write(folder.join("plugin.json"), manifest.to_string());
            }
            let (run, _) = turn(&project, &["--trust-project"], Reply::text("Done."));
            run.failure(0, "The plugin `a` is broken");
        }
    }
}

#[test]
fn an_unfit_session_does_not_stop_the_list() {
    for unfit in UNFIT {
        let project = project_with("../.agent/sessions/a.jsonl", unfit);
        turn(&project, &["-s", "sound"], Reply::text("Done."))
            .0
            .success();
        let list = capped(
            &project,
            &project.command(&["sessions", "list"]),
            Stdio::null(),
        );
        assert_contains!(list.success().stdout, "sound");
    }
}

#[test]
fn a_search_leaves_out_what_an_unfit_ignore_file_covers_and_names_it() {
    for path in [".gitignore", ".git/info/exclude", "inner/.ignore"] {
        for unfit in UNFIT {
            let project = project_with(path, unfit);
            project.write("notes.txt", "milk\n");
            let reply = Reply::call("grep", json!({ "pattern": "milk", "glob": "*.txt" }))
                .and_call("glob", json!({ "pattern": "*.txt" }))
                .and_call("read", json!({ "path": "notez.txt" }));
            let (run, results) = turn(&project, &[], reply);
            run.success();
            let is_searched = path.starts_with("inner");
            for result in &results[..2] {
                assert_eq!(result.contains("notes.txt"), is_searched);
                assert_contains!(result, format!("{path} is not a regular file of at most"));
            }
            assert_eq!(results[2].contains("Did you mean notes.txt?"), is_searched);
        }
    }
}

#[test]
fn a_long_ignore_file_is_obeyed_unless_it_is_mostly_wildcards() {
    for (filler, is_obeyed) in [
        ("*a".repeat(450_000), false),
        ("*a*b\n".repeat(100_000), false),
        ("# *\nplain\n".repeat(40_000), true),
    ] {
        let project = Project::new();
        project.write(".gitignore", format!("*.txt\n{filler}\n"));
        project.write("notes.txt", "");
        project.write("notes.md", "");
        let reply = Reply::call("glob", json!({ "pattern": "notes.*" }));
        let (_, results) = turn(&project, &[], reply);
        assert!(!results[0].contains("notes.txt"));
        assert_eq!(results[0].contains("notes.md"), is_obeyed);
        assert_eq!(results[0].contains("lines with wildcards"), !is_obeyed);
    }
}

#[test]
fn json_that_nests_without_end_is_refused_where_it_passes_the_limit() {
    for (path, code) in [
        (".agent/settings.json", 2),
        (".mcp.json", 0),
        (".claude/settings.json", 0),
        (".agent/plugins/a/plugin.json", 0),
    ] {
        let project = Project::new();
        project.write(path, format!("{{\"a\":{}", "[".repeat(200_000)));
        let (run, _) = turn(&project, &["--trust-project"], Reply::text("Done."));
        run.failure(code, &format!("{path}:1:517: Maximum nesting depth"));
    }
}

#[test]
fn settings_that_fill_their_file_with_nonsense_do_not_hold_up_the_start() {
    let rule = format!("read({})", "?".repeat(900_000));
    let many = Value::from_iter((0..60_000).map(|number| (format!("a{number}"), 1)));
    for (settings, code, message) in [
        (
            json!({ "permissions": { "deny": [rule] } }),
            2,
            "longer than 4096 bytes",
        ),
        (json!({ "a".repeat(900_000): 1 }), 0, "is not a setting"),
        (many, 0, "`a0` is not a setting"),
    ] {
        let project = Project::new();
        project.write(".agent/settings.json", settings.to_string());
        let (run, _) = turn(&project, &[], Reply::text("Done."));
        assert_lacks!(run.failure(code, message).stderr, "`a100`");
    }
}

#[test]
fn standard_input_that_never_ends_is_refused() {
    let (project, server) = (Project::new(), Server::new([]));
    for args in [&["-p"][..], &["-p", "Go."]] {
        let endless = File::open("/dev/zero").unwrap();
        capped(&project, &project.command_for(&server, args), endless)
            .failure(2, "standard input is over 10000000 bytes");
    }
}
