//! The lock, and `sync` in a second home.

use serde_json::{Value, json};

use super::{Hub, answering, greeting, listed, lock, newcomer, plugin};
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
    answering(&teammate, "sync", "y\n").success();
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
