//! Full and read-only disks, mounted by bubblewrap for one run.

use std::{fs, path::Path, process::Command};

use serde_json::json;

use super::{entries, worker, write_keeper};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server, sandboxed},
};

const PAGE: usize = 4096;
const NO_SPACE: &str = "No space left on device";
const READ_ONLY: &str = "Read-only file system";

/// Copies the real folder onto a small disk, fills that, runs the program and copies all back.
const ON_A_FULL_DISK: &str = r#"real=$1 disk=$2 spare=$3; shift 3
cp -a "$real/." "$disk"
head -c "$spare" /dev/zero > "$disk/spare"
cat /dev/zero > "$disk/filler" 2> /dev/null
rm "$disk/spare"
"$@"; status=$?
rm "$disk/filler"
find "$real" -mindepth 1 -delete
cp -a "$disk/." "$real"
exit $status"#;

fn bwrap(project: &Project, agent: &Command) -> Command {
    let mut bwrap = project.program("bwrap");
    let variables = agent.get_envs();
    bwrap.envs(variables.filter_map(|(name, value)| Some((name, value?))));
    bwrap.args(["--dev-bind", "/", "/"]);
    bwrap
}

fn with_spare_pages(project: &Project, folder: &Path, pages: usize, agent: &Command) -> Run {
    let real = project.user.join("real");
    fs::create_dir_all(&real).unwrap();
    let mut bwrap = bwrap(project, agent);
    bwrap.arg("--bind").args([folder, &real]);
    bwrap.args(["--size", "4194304", "--tmpfs"]).arg(folder);
    bwrap.args(["sh", "-c", ON_A_FULL_DISK, "sh"]);
    bwrap
        .args([real.as_path(), folder])
        .arg((pages * PAGE).to_string());
    Run::of(bwrap.arg(agent.get_program()).args(agent.get_args()))
}

fn with_read_only_home(project: &Project, agent: &Command) -> Run {
    let mut bwrap = bwrap(project, agent);
    bwrap.arg("--ro-bind").args([&project.home, &project.home]);
    Run::of(bwrap.arg(agent.get_program()).args(agent.get_args()))
}

/// Its calls take several pages of the session's file.
fn writer() -> Server {
    worker(|prompt| {
        let file = json!({ "path": prompt, "content": "x".repeat(2 * PAGE) });
        vec![Reply::call("write", file)]
    })
}

#[test]
fn wherever_the_disk_fills_a_turn_is_either_stored_or_fails_with_the_cause() {
    let Some(project) = sandboxed() else { return };
    let mut codes = Vec::new();
    for pages in [0, 1, 2, 3, 4, 6, 9, 12, 100] {
        let (session, prompt) = (format!("s{pages}"), format!("full-{pages}"));
        let turn = |server: &Server, text: &str| {
            project.command_for(server, &["-y", "-s", &session, "-p", text])
        };
        let servers = [writer(), writer(), writer()];
        let (first, last) = (format!("first-{pages}"), format!("last-{pages}"));
        Run::of(&mut turn(&servers[0], &first)).success();
        let run = with_spare_pages(&project, &project.home, pages, &turn(&servers[1], &prompt));
        codes.push(run.code);

        let resumed = Run::of(&mut turn(&servers[2], &last)).success();
        assert_lacks!(resumed.stderr, "warning");
        let sent = servers[2].last_request().text();
        assert_contains!(sent, format!("Finished {first}"));
        if project.exists(&prompt) {
            assert_contains!(sent, format!(r#"\"path\":\"{prompt}\""#));
        }
        match run.code {
            Some(0) => assert_contains!(sent, format!("Finished {prompt}")),
            _ => drop(run.failure(1, NO_SPACE)),
        }
    }
    assert_eq!((codes[0], codes[codes.len() - 1]), (Some(1), Some(0)));
}

#[test]
fn an_edit_that_does_not_fit_leaves_the_file_as_it_was() {
    let Some(project) = sandboxed() else { return };
    project.write("plain", "old");
    let linked = project.write("linked", "old");
    fs::hard_link(linked, project.root.join("twin")).unwrap();
    let before = entries(&project.root);
    let server = worker(|_| {
        let edit =
            |path| json!({ "path": path, "old_text": "old", "new_text": "x".repeat(20_000) });
        Vec::from(["plain", "linked"].map(|path| Reply::call("edit", edit(path))))
    });
    let agent = project.command_for(&server, &["-y", "-p", "Go."]);
    with_spare_pages(&project, &project.root, 1, &agent).success();
    for result in server.last_request().tool_results() {
        assert_contains!(result, NO_SPACE);
    }
    assert_eq!(["plain", "twin"].map(|it| project.read(it)), ["old", "old"]);
    assert_eq!(entries(&project.root), before);
}

#[test]
fn what_cannot_be_stored_fails_with_the_cause_and_keeps_what_was_there() {
    let Some(project) = sandboxed() else { return };
    write_keeper(&project, "approved");
    project.trust_plugin("keeper");
    project.run(&["-p", "/keep old"]).success();
    write_keeper(&project, "unseen");
    project.settings(&json!({ "compaction": { "auto": true } }));
    let settings = project.read(project.home.join("settings.json"));
    for args in [
        &["config", "set", "compaction.auto", "false"][..],
        &["plugin", "trust", "keeper", "-y"],
        &["plugin", "untrust", "keeper"],
    ] {
        let agent = project.command(args);
        with_spare_pages(&project, &project.home, 0, &agent).failure(1, NO_SPACE);
        with_read_only_home(&project, &agent).failure(1, READ_ONLY);
    }
    let keep = project.command(&["-p", "/keep new"]);
    with_spare_pages(&project, &project.home, 0, &keep).failure(1, NO_SPACE);
    assert_eq!(project.read(project.home.join("settings.json")), settings);
    assert_eq!(project.call(&[], "hello", json!({})), "approved");
    assert_eq!(project.run(&["-p", "/kept"]).success().stdout, "old\n");
}

#[test]
fn a_read_only_home_can_be_read_and_stops_a_turn_before_it_starts() {
    let Some(project) = sandboxed() else { return };
    write_keeper(&project, "hi");
    project.trust_plugin("keeper");
    Run::of(&mut project.command_for(&writer(), &["-s", "old", "-p", "Go."])).success();
    for (args, expected) in [
        (&["sessions", "export", "old"][..], "Finished Go."),
        (&["plugin", "list"], "keeper"),
    ] {
        let run = with_read_only_home(&project, &project.command(args)).success();
        assert_contains!(run.stdout, expected);
    }
    let server = writer();
    let agent = project.command_for(&server, &["-y", "-p", "made"]);
    let refused = with_read_only_home(&project, &agent).failure(1, READ_ONLY);
    assert_contains!(refused.stderr, "set AGENT_HOME");
    assert!(server.requests().is_empty());
}
