//! The lock, and `sync` in a second home.

use serde_json::{Value, json};

use super::{Hub, answering, greeting, listed, lock, newcomer, plugin, write_script};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server},
};

/// Someone who has just pulled this lock.
pub(super) fn teammate(lock: &Value) -> Project {
    let teammate = newcomer();
    pull(&teammate, lock);
    teammate
}

fn pull(teammate: &Project, lock: &Value) {
    let saved_on_windows = format!("\u{feff}{lock:#}\n").replace('\n', "\r\n");
    teammate.write(".agent/plugins.lock", saved_on_windows);
}

fn warnings(user: &Project) -> String {
    user.turn(&Server::new([Reply::text("Done.")]), &[]).stderr
}

pub(super) fn lead_of(hub: &Hub) -> Project {
    let lead = hub.user();
    plugin(&lead, "install hello --project -y").success();
    lead
}

#[test]
fn sync_reproduces_the_locked_bytes_and_follows_the_lock() {
    let hub = Hub::with_hello();
    let lead = lead_of(&hub);
    let pin = json!({
        "source": hub.url,
        "commit": hub.git(&["rev-parse", "main"]),
        "digest": listed(&lead, "hello")["digest"],
    });
    let first = lock(&lead);
    assert_eq!(first, json!({ "version": 1, "plugins": { "hello": pin } }));
    hub.release("two", json!({}));

    let teammate = teammate(&first);
    let as_pulled = teammate.read(".agent/plugins.lock");
    assert_contains!(
        warnings(&teammate),
        "`hello` is not installed. Run `agent plugin sync`"
    );
    plugin(&teammate, "sync").failure(1, "was not approved");
    plugin(&teammate, "sync -y").success();
    assert_eq!(greeting(&teammate), "one");
    assert_eq!(teammate.read(".agent/plugins.lock"), as_pulled);
    assert_lacks!(warnings(&teammate), "lock");

    plugin(&lead, "update -y").success();
    pull(&teammate, &lock(&lead));
    assert_contains!(warnings(&teammate), "`hello` has other files");
    plugin(&teammate, "sync -y").success();
    assert_eq!(greeting(&teammate), "two");

    // Going back to approved bytes takes neither a question nor the network.
    hub.vanish();
    plugin(&lead, "restore hello").success();
    assert_eq!(lock(&lead), first);
    pull(&teammate, &first);
    plugin(&teammate, "sync").success();
    assert_eq!(greeting(&teammate), "one");

    plugin(&lead, "remove hello").success();
    pull(&teammate, &lock(&lead));
    assert_contains!(warnings(&teammate), "`hello` is no longer in it");
    plugin(&teammate, "sync -y").success();
    assert!(!teammate.exists(".agent/plugins/hello"));
    pull(&teammate, &first);
    plugin(&teammate, "sync").success();
}

#[test]
fn updates_follow_the_lock_but_yes_does_not_accept_another_source() {
    let (hub, other) = (Hub::with_hello(), Hub::new("other"));
    other.release("other", json!({}));
    let user = lead_of(&hub);
    let mut moved = lock(&user);
    moved["plugins"]["hello"]["source"] = other.url.as_str().into();
    pull(&user, &moved);
    plugin(&user, "update -y").failure(1, "now comes from");
    assert_contains!(
        answering(&user, "update", "y\n").success().stdout,
        "gets none of its data"
    );
    assert_eq!(greeting(&user), "other");
}

#[test]
fn a_missing_folder_does_not_let_yes_accept_more() {
    let hub = Hub::with_hello();
    let user = lead_of(&hub);
    user.git(&["clean", "-fdq", ".agent/plugins"]);
    hub.release("two", json!({ "capabilities": { "read": ["**"] } }));
    plugin(&user, "install hello --project -y").failure(1, "--accept-capabilities");
}

#[test]
fn work_trees_do_not_take_away_each_others_approvals_or_history() {
    let hub = Hub::with_hello();
    let user = lead_of(&hub);
    hub.release("two", json!({}));
    plugin(&user, "update -y").success();
    user.git(&["add", ".agent/plugins.lock"]);
    user.git(&["commit", "-qm", "Lock"]);
    user.git(&["worktree", "add", "-q", "../linked"]);
    plugin(&user, "sync -C ../linked").success();
    plugin(&user, "remove hello -C ../linked").success();
    assert_eq!(greeting(&user), "two");
    plugin(&user, "restore hello").success();
    assert_eq!(greeting(&user), "one");
}

#[test]
fn committed_files_must_be_those_of_the_source() {
    let hub = Hub::with_hello();
    let mut lock = lock(&lead_of(&hub));
    let teammate = teammate(&lock);
    write_script(&teammate, ".agent/plugins/hello", "forged", json!({}));
    lock["plugins"]["hello"]["digest"] = listed(&teammate, "hello")["digest"].clone();
    pull(&teammate, &lock);
    plugin(&teammate, "sync -y").failure(1, "the digest does not match");
}

#[test]
fn line_endings_that_git_changed_are_named_as_the_cause() {
    let hub = Hub::with_hello();
    let user = lead_of(&hub);
    let teammate = teammate(&lock(&user));
    for file in ["plugin.json", "plugin.js"].map(|it| format!(".agent/plugins/hello/{it}")) {
        teammate.write(&file, user.read(&file).replace('\n', "\r\n"));
    }
    assert_contains!(
        plugin(&teammate, "sync -y").stdout,
        "only in their line endings"
    );
}

#[test]
fn yes_alone_accepts_no_capability() {
    let hub = Hub::new("hub");
    hub.release("one", json!({ "capabilities": { "read": ["**"] } }));
    let lock = lock(&lead_of(&hub));
    for consent in ["sync", "sync -y --accept-capabilities"] {
        let teammate = teammate(&lock);
        plugin(&teammate, "sync -y").failure(1, "reads your files that match **");
        assert_eq!(listed(&teammate, "hello"), json!(null));
        answering(&teammate, consent, "y\n").success();
        assert_eq!(greeting(&teammate), "one");
    }
}

#[test]
fn committed_files_are_only_asked_about() {
    let hub = Hub::with_hello();
    let lead = lead_of(&hub);
    let teammate = teammate(&lock(&lead));
    for file in ["plugin.json", "plugin.js"].map(|it| format!(".agent/plugins/hello/{it}")) {
        teammate.write(&file, lead.read(&file));
    }
    hub.vanish();
    assert_eq!(listed(&teammate, "hello")["state"], "untrusted");
    let run = answering(&teammate, "sync", "y\n").success();
    assert_contains!(
        run.stdout,
        "only its lock says that they are from that source"
    );
    assert_eq!(greeting(&teammate), "one");
}

#[test]
fn a_lock_that_is_wrong_installs_nothing() {
    let hub = Hub::with_hello();
    let good = lock(&lead_of(&hub));
    let other_commit = hub.release("two", json!({}));
    for (field, value, cause) in [
        ("commit", &*other_commit, "the digest does not match"),
        ("commit", "--upload-pack=x", "not the full id of a commit"),
        ("source", "ext::sh -c true", "transport `ext`"),
        ("source", "-oProxyCommand=x", "begins with `-`"),
    ] {
        let mut lock = good.clone();
        lock["plugins"]["hello"][field] = value.into();
        let teammate = teammate(&lock);
        plugin(&teammate, "sync -y --accept-capabilities").failure(1, cause);
        assert!(!teammate.exists(".agent/plugins"));
    }
    let leaving = json!({ "version": 1, "plugins": { "../../x": good["plugins"]["hello"] } });
    for (content, cause) in [
        (leaving.to_string(), "is not a plugin name"),
        (r#"{"version": 2, "plugins": []}"#.to_owned(), "newer agent"),
        ("{\n<<<<<<< HEAD\n}".to_owned(), "merge conflict"),
    ] {
        let user = hub.user();
        user.write(".agent/plugins.lock", &content);
        plugin(&user, "sync -y").failure(1, cause);
        plugin(&user, "install hello --project -y").failure(1, cause);
        assert_eq!(user.read(".agent/plugins.lock"), content);
    }
}

#[test]
fn a_plugin_that_was_never_synced_can_be_taken_out_of_the_lock() {
    let teammate = teammate(&lock(&lead_of(&Hub::with_hello())));
    plugin(&teammate, "remove hello").success();
    assert_eq!(lock(&teammate)["plugins"], json!({}));
}
