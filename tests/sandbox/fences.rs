//! Each thing that a command in the sandbox cannot do, and the setting that lets it.

use std::{
    fs,
    net::TcpListener,
    os::{
        linux::net::SocketAddrExt,
        unix::{
            fs::symlink,
            net::{SocketAddr, UnixListener},
        },
    },
    process::{Command, Stdio},
};

use serde_json::json;

use super::{AUTO, HINT, bash, connect, expect, results, sandboxed};
use crate::{
    assert_contains, assert_lacks,
    support::{Reply, Run, Server, eventually},
};

const READ_ONLY: &str = "Read-only file system";
const DENIED: &str = "Permission denied";
const PROTECTED: [&str; 4] = [".agent", ".agents", ".claude", ".mcp.json"];

#[test]
fn only_the_workspace_and_a_private_temporary_folder_are_writable() {
    let Some(project) = sandboxed() else { return };
    project.write("../added/f", "");
    project.write("../kept", "kept");
    symlink(&project.user, project.root.join("link")).unwrap();
    let outside = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    let outside = outside.path().display();
    let cases = [
        ("echo 1 > made && echo 2 > ../added/f && cat made", "1"),
        ("touch ~/new", READ_ONLY),
        ("echo lost > link/kept", HINT),
        ("rm ../kept", READ_ONLY),
        ("ln ../kept hard", "cross-device"),
        ("mount -o remount,rw,bind ~; touch ~/new", READ_ONLY),
        (&format!("cat {outside}"), "No such file"),
        (&format!("echo private > {outside}"), "[No output.]"),
        ("cat $TMPDIR/.tmp*", "private"),
    ];
    expect(&project, &["--add-dir", "../added"], &cases);
    let read = ["made", "../added/f", "../kept", &outside.to_string()].map(|it| project.read(it));
    assert_eq!(read, ["1\n", "2\n", "kept", ""]);
    assert!(!project.exists("../new"));
}

#[test]
fn protected_paths_are_read_only_even_while_they_do_not_exist() {
    let Some(project) = sandboxed() else { return };
    project.write("vendor/lib/.git/config", "");
    project.write("sub/.Claude/settings.json", "");
    let cases = [
        ("echo x >> .git/config", READ_ONLY),
        ("touch .git/hooks/pre-commit", READ_ONLY),
        ("mv .git moved", "busy"),
        ("echo x > vendor/lib/.git/config", READ_ONLY),
        ("echo x > sub/.Claude/settings.json", READ_ONLY),
        ("mkdir -p .agent/plugins", READ_ONLY),
        ("rmdir .agents; touch .agents/f", READ_ONLY),
        ("rm -rf .claude; mkdir -p .claude/skills", READ_ONLY),
        ("echo {} > .mcp.json", "Exit status 1"),
        ("echo {} > new && mv -T new .mcp.json", "Exit status 1"),
    ];
    expect(&project, &[], &cases);
    assert_eq!(PROTECTED.map(|name| project.exists(name)), [false; 4]);

    fs::remove_dir_all(project.root.join(".git")).unwrap();
    expect(&project, &[], &[("git init", READ_ONLY)]);
    assert!(!project.exists(".git"));
}

#[test]
fn a_protected_name_that_is_a_link_is_put_back() {
    let Some(project) = sandboxed() else { return };
    project.write("shared/settings.json", "mine");
    symlink("shared", project.root.join(".claude")).unwrap();
    let replace = "rm .claude; mkdir .claude; echo planted > .claude/settings.json";
    let cases = [("echo x > .claude/settings.json", READ_ONLY), (replace, "")];
    expect(&project, &[], &cases);
    assert_eq!(project.read(".claude/settings.json"), "mine");
    assert_eq!(
        project.read(".claude.replaced-1/settings.json"),
        "planted\n"
    );
}

#[test]
fn a_file_that_the_agent_inherited_open_is_closed() {
    let Some(project) = sandboxed() else { return };
    let calls = json!([{ "name": "bash", "input": bash("echo x >&9; touch ran").1 }]);
    let script = json!({ "version": 1, "replies": [{ "calls": calls }, { "text": "Done." }] });
    project.write("script.json", script.to_string());
    let start = r#"exec "$0" -p Go. --mode auto -m script:script.json 9>../log"#;
    let mut shell = project.program("sh");
    Run::of(shell.args(["-c", start, env!("CARGO_BIN_EXE_agent")])).success();
    assert!(project.exists("ran"));
    assert_eq!(project.read("../log"), "");
}

#[test]
fn an_approved_write_to_a_protected_path_finds_it_free_and_leaves_it_guarded() {
    let Some(project) = sandboxed() else { return };
    let calls = [
        bash("true"),
        ("write", json!({ "path": ".mcp.json", "content": "{}" })),
        bash("echo lost > .mcp.json"),
    ];
    let results = project.calls(&["--mode", "auto", "-y"], &calls);
    assert_contains!(results[2], READ_ONLY);
    assert_eq!(project.read(".mcp.json"), "{}");
}

#[test]
fn one_agent_that_ends_does_not_unguard_another() {
    let Some(project) = sandboxed() else { return };
    let inner = Server::new([Reply::call("bash", bash("true").1), Reply::text("Done.")]);
    let mut other = project.command_for(&inner, &["-p", "Go.", "--mode", "auto"]);
    // The first one's sandbox stays open around this command, so it cannot mend itself.
    let waiting = "touch ready; until [ -e go ]; do sleep 0.01; done; mkdir -p .claude/x";
    let root = project.root.clone();
    let beside = std::thread::spawn(move || {
        eventually("the first is ready", || root.join("ready").exists());
        let ran = other.output().unwrap();
        fs::write(root.join("go"), "").unwrap();
        ran.status.success()
    });
    expect(&project, &[], &[(waiting, READ_ONLY)]);
    assert!(beside.join().unwrap());
    assert!(!project.exists(".claude"));
}

#[test]
fn credentials_the_agents_home_and_denied_files_cannot_be_read() {
    let Some(project) = sandboxed() else { return };
    let secrets = "../.ssh/id ../.netrc ../.agent/keys/k ../notes/a .env sub/.env conf/db.txt";
    for path in secrets.split(' ') {
        project.write(path, "hunter2");
    }
    project.write("../plain", "visible");
    project.write("fixed/f", "fixed");
    let deny = "read(.env) read(~/notes) read(conf/db.txt) write(fixed/**)".split(' ');
    project.settings(&json!({ "permissions": { "deny": Vec::from_iter(deny) } }));
    let cases = [
        ("cat ~/plain fixed/f", "visiblefixed"),
        ("cat ~/.ssh/id", DENIED),
        ("cat ~/.netrc", DENIED),
        ("ls $AGENT_HOME; cat $AGENT_HOME/keys/k", DENIED),
        ("cat ~/notes/a", DENIED),
        ("chmod 644 .env; cat .env", DENIED),
        ("ln -s sub/.env alias; cat alias", DENIED),
        ("mv .env open", "busy"),
        ("mv conf elsewhere", "busy"),
        ("touch fixed/new", READ_ONLY),
        ("grep -rs hunter ~ /proc/1/root$HOME", "Exit status 2"),
    ];
    assert_lacks!(expect(&project, &[], &cases).concat(), "hunter2");
}

#[test]
fn a_denied_file_stays_hidden_when_an_editor_replaces_it() {
    let Some(project) = sandboxed() else { return };
    let secret = project.write(".env", "old");
    let new = project.write("../new", "hunter2");
    let server = Server::scripted(move |request| match request.tool_results().len() {
        0 => Reply::call("bash", bash("true").1),
        1 => {
            fs::rename(&new, &secret).unwrap();
            Reply::call("bash", bash("cat .env").1)
        }
        _ => Reply::text("Done."),
    });
    let flags = [&AUTO[..], &["--deny", "read(.env)"]].concat();
    project.turn(&server, &flags).success();
    assert_contains!(server.last_request().tool_results()[1], DENIED);
}

#[test]
fn no_server_socket_or_process_outside_is_in_reach_until_settings_say_so() {
    let Some(project) = sandboxed() else { return };
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = tcp.local_addr().unwrap().port();
    let _files = ["../outside.sock", "inside.sock"]
        .map(|path| UnixListener::bind(project.root.join(path)).unwrap());
    let name = format!("agent-test-{port}");
    let _named = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let mut cat = Command::new("cat");
    let mut process = cat.stdin(Stdio::piped()).spawn().unwrap();
    let commands = [
        format!("exec 3<>/dev/tcp/127.0.0.1/{port} && echo reached"),
        connect("../outside.sock"),
        connect("inside.sock"),
        connect(&format!("\\0{name}")),
        format!("kill -0 {0} && ls /proc/{0} && echo reached", process.id()),
    ];
    let commands = commands.each_ref().map(String::as_str);
    for (sandbox, expected) in [
        (json!({}), "-----"),
        (json!({ "network": true }), "r----"),
        (json!({ "sockets": true }), "-rr--"),
        (json!({ "sockets": true, "network": true }), "rrrr-"),
        (json!({ "processes": true }), "----r"),
    ] {
        project.settings(&json!({ "sandbox": sandbox }));
        let results = results(&project, &commands, |_| {});
        let mark = |it: &String| if it.ends_with("reached") { 'r' } else { '-' };
        let reached = String::from_iter(results.iter().map(mark));
        assert_eq!(reached, expected, "{sandbox}: {results:#?}");
    }
    process.wait().unwrap();
}

#[test]
fn variables_that_look_like_secrets_are_removed_unless_listed() {
    let Some(project) = sandboxed() else { return };
    project.settings(&json!({ "sandbox": { "variables": ["wanted_*", "OPENAI_API_KEY"] } }));
    let names = "(env; cat /proc/*/environ | tr '\\0' '\\n') | cut -d= -f1";
    let results = results(&project, &[names], |agent| {
        agent.envs([("MY_TOKEN", "1"), ("WANTED_KEY", "2"), ("COLOUR", "3")]);
    });
    let has = |name| results[0].lines().any(|line| line == name);
    let names = ["MY_TOKEN", "OPENAI_API_KEY", "WANTED_KEY", "COLOUR"];
    assert_eq!(names.map(has), [false, false, true, true]);
}

#[test]
fn settings_open_paths_but_never_keys_or_what_rules_deny() {
    let Some(project) = sandboxed() else { return };
    for path in "cache/f cache/.env .ssh/known_hosts .ssh/id .agent/keys/k".split(' ') {
        project.write(project.user.join(path), "text");
    }
    symlink(&project.user, project.root.join("planted")).unwrap();
    project.settings(&json!({
        "sandbox": {
            "write": ["~/cache/**", ".git", "planted", "~/absent"],
            "read": ["~/.ssh/known_hosts", "~/.agent"],
        },
        "permissions": { "deny": ["read(~/cache/.env)"] },
    }));
    let commit = "git -c user.name=T -c user.email=t@example.com commit --allow-empty -m First";
    let cases = [
        ("touch ~/cache/new", "[No output.]"),
        (commit, "root-commit"),
        ("touch ~/new", READ_ONLY),
        ("cat ~/.ssh/known_hosts", "text"),
        ("cat ~/.ssh/id", "No such file"),
        ("cat ~/.agent/settings.json", "planted"),
        ("cat ~/.agent/keys/k", DENIED),
        ("cat ~/cache/.env", DENIED),
    ];
    expect(&project, &[], &cases);
    let run = project.run(&["-p", "Go.", "--set", r#"sandbox.write=["~/*.d"]"#]);
    run.failure(2, "is not one file or folder");
}
