//! Ordinary work, which the sandbox must not get in the way of.

use std::{env, fs, path::Path, process::Stdio};

use serde_json::json;

use super::{AUTO, HINT, bash, expect, results, sandboxed, turn};
use crate::{
    assert_contains,
    support::{Project, Reply, Run, Server, eventually},
};

const SERVE: &str = r#"perl -MIO::Socket::INET -e '
    $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:8000", Listen => 1) or die;
    while ($client = $server->accept) { print $client "served\n"; close $client }'"#;
const REQUEST: &str = "until cat 2>/dev/null </dev/tcp/127.0.0.1/8000; do sleep 0.01; done \
    2>/dev/null";

/// The repository, a folder in it, and a linked work tree.
fn places(project: &Project) -> [&'static str; 3] {
    project.write("sub/f", "old\n");
    project.git(&["add", "."]);
    project.git(&["commit", "-qm", "First"]);
    project.git(&["worktree", "add", "-q", "../linked"]);
    [".", "sub", "../linked"]
}

#[test]
fn git_reads_and_a_background_server_answers_from_any_place() {
    let Some(project) = sandboxed() else { return };
    for place in places(&project) {
        let calls = vec![
            bash("cd $(git rev-parse --show-toplevel); echo new > sub/f; git status --porcelain"),
            bash("git diff"),
            bash("git commit -am Second"),
            ("bash", json!({ "command": SERVE, "background": true })),
            bash(REQUEST),
        ];
        let (results, _) = turn(&project, calls, |agent| _ = agent.args(["-C", place]));
        assert_eq!(results[0], " M sub/f", "in {place}");
        assert_contains!(results[1], "-old\n+new");
        assert_contains!(results[2], HINT);
        assert_eq!(results[4], "served");
    }
}

#[test]
fn a_server_and_temporary_files_outlast_a_change_of_the_mounts() {
    let Some(project) = sandboxed() else { return };
    project.write(".mcp.json", "{}");
    let edit = json!({ "path": ".mcp.json", "old_text": "{}", "new_text": "{ }" });
    let calls = [
        bash(&format!("echo kept > /tmp/f; {SERVE} &")),
        ("edit", edit),
        bash(&format!("{REQUEST}; cat /tmp/f .mcp.json; touch .mcp.json")),
    ];
    let results = project.calls(&["--mode", "auto", "-y"], &calls);
    assert_contains!(results[2], "served\nkept\n{ }");
    assert_contains!(results[2], "Read-only file system");
}

#[test]
fn cargo_tests_with_its_cache_in_the_home_folder() {
    let Some(project) = sandboxed() else { return };
    let manifest = |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\n");
    project.write("../dep/Cargo.toml", manifest("dep"));
    project.write("../dep/src/lib.rs", "pub const N: u8 = 1;");
    for step in ["init -q", "add .", "commit -qm First"] {
        project.git(&Vec::from_iter(
            ["-C", "../dep"].into_iter().chain(step.split(' ')),
        ));
    }
    let url = format!("file://{}/dep", project.user.display());
    let dependency = format!("[dependencies]\ndep.git = '{url}'\n");
    project.write("Cargo.toml", manifest("app") + &dependency);
    project.write("src/lib.rs", "#[test] fn n() { assert_eq!(dep::N, 1) }");
    project.write("../.cargo/credentials.toml", "");
    let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
    let path = format!("{toolchain}:{}", env::var("PATH").unwrap());
    Run::of(project.program("cargo").arg("fetch").env("PATH", &path)).success();
    fs::remove_dir_all(project.user.join("dep")).unwrap();
    project.write(".gitignore", "target");
    for place in places(&project) {
        let results = results(&project, &["cargo test --lib"], |agent| {
            agent.args(["-C", place]).env("PATH", &path);
        });
        assert_contains!(results[0], "1 passed");
    }
}

#[test]
fn git_gets_a_hint_where_its_own_words_hide_the_cause() {
    let Some(project) = sandboxed() else { return };
    places(&project);
    expect(&project, &[], &[("echo new > sub/f; git stash", HINT)]);
    fs::create_dir(project.user.join("empty")).unwrap();
    let clone = format!("git clone '{}' .", project.root.display());
    expect(&project, &["-C", "../empty"], &[(&clone, "never empty")]);
}

#[test]
fn package_managers_retry_only_where_there_is_a_network() {
    let Some(project) = sandboxed() else { return };
    let show = "echo [$NPM_CONFIG_FETCH_RETRIES$PIP_RETRIES$CARGO_NET_RETRY]";
    expect(&project, &[], &[(show, "[000]")]);
    let network = ["--set", "sandbox.network=true"];
    expect(&project, &network, &[("echo [$PIP_RETRIES]", "[]")]);
}

#[test]
fn commands_end_as_they_do_outside() {
    let Some(project) = sandboxed() else { return };
    let cases = [
        (
            "echo out; echo err >&2; exit 3",
            "out\nerr\n[Exit status 3.]",
        ),
        ("kill -9 $$", "Killed by signal 9"),
        ("read x </dev/tty", "No such device"),
        ("sleep 600 & echo left", "left"),
        ("ps -eo args", "sleep 600"),
        ("yes | head -c 3000000", "bytes left out"),
        ("mkdir a b; touch a/f; ln a/f b/f && echo linked", "linked"),
    ];
    expect(&project, &[], &cases);
    let slow = json!({ "command": "timeout 700 sleep 700 | cat", "timeout": 0.3 });
    let gone = "while pgrep 'sleep|cat' >/dev/null; do :; done; echo gone";
    let results = project.calls(&AUTO, &[("bash", slow), bash(gone)]);
    assert_contains!(results[0], "Timed out");
    assert_eq!(results[1], "gone");
}

#[test]
fn nothing_of_the_sandbox_outlives_the_agent() {
    let Some(project) = sandboxed() else { return };
    let temporary = project.user.join("tmp");
    fs::create_dir(&temporary).unwrap();
    // Even a daemon, whose lock shows from outside that it lives.
    let daemon = "(setsid flock lock sh -c 'touch held; sleep 600' &); \
        until rm held 2>/dev/null; do sleep 0.01; done";
    let is_free = || {
        fs::File::open(project.root.join("lock"))
            .unwrap()
            .try_lock()
            .is_ok()
    };

    results(&project, &[daemon], |it| _ = it.env("TMPDIR", &temporary));
    eventually("the daemon ends", is_free);
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
    assert!(!project.exists(".claude"));

    let hang = bash(&format!("{daemon}; touch ready; sleep 600"));
    let server = Server::new([Reply::call(hang.0, hang.1)]);
    let mut agent = project.command_for(&server, &["-p", "Go."]);
    agent.args(AUTO).env("TMPDIR", &temporary);
    let mut agent = agent.stderr(Stdio::null()).spawn().unwrap();
    eventually("the daemon runs", || project.exists("ready"));
    assert!(!is_free());
    agent.kill().unwrap();
    agent.wait().unwrap();
    eventually("the daemon ends", is_free);
    results(&project, &["true"], |_| {});
    assert!(!project.exists(".claude"));
}
