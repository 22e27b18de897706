//! An install or an update that is killed leaves the old state or the new one.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::{Hub, listed, lock, plugin, write_skill};
use crate::support::Project;

const KILLS: u32 = 25;

/// The version that runs, after checking that the folder, its trust and the lock all agree.
fn version(user: &Project) -> Value {
    let entry = listed(user, "notes");
    let has_lock = user.exists(".agent/plugins.lock");
    let locked = has_lock.then(|| lock(user)["plugins"]["notes"]["digest"].clone());
    assert_eq!(locked.unwrap_or_default(), entry["digest"]);
    assert!(entry.is_null() || entry["state"] == "trusted", "{entry}");
    entry["version"].clone()
}

fn release(hub: &Hub, number: u32) -> Value {
    let version = json!(format!("1.0.{number}"));
    write_skill(&hub.owner, "notes", json!({ "version": version }));
    for file in 0..30 {
        hub.owner
            .write(format!("notes/{file}.md"), format!("{file} of {number}"));
    }
    hub.push();
    version
}

/// The kills are spread over the time that one whole run takes.
fn kill_throughout(command: &str, reset: impl Fn(&Project)) {
    let hub = Hub::new("hub");
    release(&hub, 0);
    let user = hub.user();
    plugin(&user, "install notes --project -y").success();
    let mut whole = Duration::ZERO;
    for round in 0..=KILLS {
        reset(&user);
        let (old, new) = (version(&user), release(&hub, round + 1));
        if round > 0 {
            let mut agent = user.command(&["plugin"]);
            agent.args(command.split(' '));
            let mut agent = agent
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            std::thread::sleep(whole * round / KILLS);
            agent.kill().unwrap();
            agent.wait().unwrap();
            let left = version(&user);
            assert!(left == old || left == new, "{left}, not {old} or {new}");
        }
        let start = Instant::now();
        plugin(&user, command).success();
        if round == 0 {
            whole = start.elapsed();
        }
        assert_eq!(version(&user), new);
    }
}

#[test]
fn a_killed_install_is_whole_or_absent() {
    let remove = |user: &Project| drop(plugin(user, "remove notes").success());
    kill_throughout("install notes --project -y", remove);
}

#[test]
fn a_killed_update_is_whole_or_absent() {
    kill_throughout("update -y", |_| {});
}

#[test]
fn the_locks_that_a_killed_git_leaves_do_not_block_the_next() {
    let hub = Hub::new("hub");
    release(&hub, 0);
    let user = hub.user();
    for mirror in user.home.join("cache/git").read_dir().unwrap() {
        for name in ["shallow.lock", "config.lock"] {
            user.write(mirror.as_ref().unwrap().path().join(name), "");
        }
    }
    release(&hub, 1);
    user.run(&["marketplace", "update"]).success();
}
