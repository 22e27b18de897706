//! What is no longer needed goes, and what is stays.

use std::{
    fs::{self, File},
    path::Path,
    time::{Duration, SystemTime},
};

use serde_json::json;

use super::{entries, write_keeper};
use crate::support::Project;

fn age(path: &Path, days: u64) {
    let then = SystemTime::now() - Duration::from_hours(24 * days);
    File::open(path).unwrap().set_modified(then).unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn the_next_sandbox_removes_a_killed_ones_folder_but_not_a_running_ones() {
    use std::process::Stdio;

    use crate::support::{Reply, Run, Server, eventually};

    let Some(project) = crate::support::sandboxed() else {
        return;
    };
    project.share_compiled_code();
    let temporary = project.user.join("tmp");
    let strangers = project.write(temporary.join("agent-sandbox-notes/file"), "");
    let agent = |command: &str| {
        let call = Reply::bash(command);
        let server = Server::new([call, Reply::text("Done.")]);
        let mut agent = project.command_for(&server, &["-p", "Go.", "--mode", "auto"]);
        agent.env("TMPDIR", &temporary);
        (server, agent)
    };
    let left_after_another = || {
        let (_server, mut other) = agent("true");
        Run::of(&mut other).success();
        entries(&temporary).len()
    };
    let (_server, mut first) = agent("touch /tmp/file ready; sleep 600");
    let mut first = first.stderr(Stdio::null()).spawn().unwrap();
    eventually("its command runs", || project.exists("ready"));
    let beside = left_after_another();
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(beside, 2);
    // What it started may hold its folder for a moment.
    eventually("its folder is removed", || left_after_another() == 1);
    assert!(strangers.exists());
}

#[test]
fn compiled_code_goes_after_a_month_without_use() {
    let project = Project::new();
    let folder = project.probe("probe", json!({}), json!({}));
    let cache = project.home.join("cache/compiled");
    fs::remove_file(&cache).unwrap();
    project.trust_plugin("probe");
    let used = entries(&cache).remove(0);
    let [recent, idle] = ["recent", "idle"].map(|name| project.write(cache.join(name), ""));
    age(&used, 40);
    age(&recent, 20);
    age(&idle, 40);
    project.call(&[], "probe", json!({ "op": "echo", "text": "" }));

    // A custom section with a one-byte name makes it another component.
    let main = folder.join("plugin.wasm");
    let other = [fs::read(&main).unwrap(), vec![0, 2, 1, b'x']].concat();
    fs::write(main, other).unwrap();
    project.trust_plugin("probe");
    let left = [used, recent, idle].map(|path| path.exists());
    assert_eq!(left, [true, true, false]);
}

#[test]
fn an_approved_copy_goes_a_day_after_its_last_approval() {
    let project = Project::new();
    let snapshots = project.home.join("trust/snapshots");
    let copies = || entries(&snapshots).len();
    let days_pass = || entries(&snapshots).iter().for_each(|copy| age(copy, 2));
    for greeting in ["one", "two"] {
        write_keeper(&project, greeting);
        project.trust_plugin("keeper");
    }
    assert_eq!(copies(), 2);
    fs::create_dir_all(project.root.join(".agent")).unwrap();
    let shelf = project.home.join("plugins");
    fs::rename(&shelf, project.root.join(".agent/plugins")).unwrap();
    project.trust_plugin("keeper");

    // A record that cannot be read may name any of them.
    days_pass();
    let record = project.home.join("trust/user.json");
    fs::write(&record, "{").unwrap();
    project.trust_plugin("keeper");
    assert_eq!(copies(), 2);
    fs::remove_file(record).unwrap();
    project.trust_plugin("keeper");
    assert_eq!(copies(), 1);
    assert_eq!(project.call(&[], "hello", json!({})), "two");
    project.run(&["untrust"]).success();
    assert_eq!(copies(), 1);
    days_pass();
    project.run(&["untrust"]).success();
    assert_eq!(copies(), 0);
}
