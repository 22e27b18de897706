//! Updating and restoring.

use serde_json::json;

use super::{Hub, answering, greeting, installed, listed, plugin};
use crate::{assert_contains, support::Project};

fn with_hello_installed() -> (Hub, Project) {
    let hub = Hub::with_hello();
    let user = hub.user();
    plugin(&user, "install hello -y").success();
    (hub, user)
}

#[test]
fn an_update_fetches_and_goes_by_digest_and_can_be_taken_back() {
    let (hub, user) = with_hello_installed();
    plugin(&user, "restore hello").failure(1, "no previous version");
    hub.owner
        .write("README.md", "Another commit, with the same plugin.");
    hub.push();
    assert_contains!(plugin(&user, "update").success().stdout, "up to date");

    hub.release("two", json!({}));
    assert_contains!(plugin(&user, "update -y").success().stdout, "nothing new");
    assert_eq!(greeting(&user), "two");
    hub.vanish();
    for says in ["one", "two"] {
        plugin(&user, "restore hello").success();
        assert_eq!(greeting(&user), says);
    }
}

#[test]
fn yes_alone_accepts_nothing_wider() {
    let wider = [
        json!({ "capabilities": { "http": ["example.com"] } }),
        json!({ "limits": { "memoryMb": 512 } }),
    ];
    for (fields, consent) in wider
        .into_iter()
        .zip(["update", "update -y --accept-capabilities"])
    {
        let (hub, user) = with_hello_installed();
        hub.release("two", fields);
        for command in ["update -y", "update hello -y", "install hello -y"] {
            let refused = plugin(&user, command).failure(1, "--accept-capabilities");
            assert_contains!(refused.stdout, "- NEW: ");
        }
        assert_eq!(greeting(&user), "one");
        answering(&user, consent, "y\n").success();
        assert_eq!(greeting(&user), "two");

        plugin(&user, "restore hello").success();
        plugin(&user, "update -y").failure(1, "--accept-capabilities");
    }
}

#[test]
fn a_failed_update_leaves_the_old_version_working() {
    let (hub, user) = with_hello_installed();
    let fails = |cause: &str| {
        let run = plugin(&user, "update -y").failure(1, cause);
        assert_contains!(run.stderr, "`hello` stays as it is");
        assert_eq!(listed(&user, "hello")["state"], "trusted");
        assert_eq!(greeting(&user), "one");
    };
    hub.owner
        .write("plugins/hello/plugin.js", "export const = ;");
    hub.push();
    fails("plugin.js:1");
    hub.release("two", json!({ "settings": { "city": null } }));
    fails("needs the setting `city`");
    hub.release("two", json!({ "requires": ">=99" }));
    fails("Upgrade agent");
    hub.owner.git(&["rm", "-rq", "plugins"]);
    hub.push();
    fails("does not offer it");
    hub.vanish();
    fails("cannot fetch");
}

#[test]
fn installing_without_the_remote_says_that_it_uses_the_last_fetch() {
    let hub = Hub::with_hello();
    let user = hub.user();
    hub.vanish();
    let run = plugin(&user, "install hello -y").success();
    assert_contains!(run.stdout, "This is as of the last fetch: cannot fetch");
    assert_eq!(greeting(&user), "one");
}

#[test]
fn rewritten_history_is_followed_and_local_edits_survive() {
    let (hub, user) = with_hello_installed();
    user.write(installed(&user, "hello/notes.md"), "Mine.");
    assert_contains!(
        plugin(&user, "update -y").success().stdout,
        "changes in its folder stay"
    );

    hub.owner.git(&["reset", "-q", "--hard", "HEAD~"]);
    hub.git(&["update-ref", "refs/heads/main", "main~"]);
    hub.release("two", json!({}));
    assert_contains!(plugin(&user, "update -y").success().stdout, "kept as");
    assert_eq!(greeting(&user), "two");
}

#[test]
fn a_plugin_that_follows_another_ref_than_its_marketplace_says_so() {
    let (hub, user) = with_hello_installed();
    hub.git(&["branch", "next", "main"]);
    user.run(&["marketplace", "add", &format!("{}#next", hub.url)])
        .success();
    assert_contains!(
        plugin(&user, "update").stdout,
        "`agent plugin install hello@hub`"
    );
}
