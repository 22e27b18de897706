//! Adding marketplaces, and searching them.

use std::fs;

use serde_json::json;

use super::{Hub, found, greeting, listed, newcomer, plugin, write_manifest, write_skill};
use crate::{assert_contains, assert_lacks, support::repository};

#[test]
fn search_shows_what_a_plugin_is_and_works_offline() {
    let hub = Hub::new("hub");
    hub.release("one", json!({ "capabilities": { "read": ["docs/**"] } }));
    let user = hub.user();
    let row = |state| format!("hello@hub  1.0.0  tools  read  {state}  Greets.\n");
    assert_eq!(plugin(&user, "search").success().stdout, row("-"));
    plugin(&user, "install hello -y").success();

    hub.vanish();
    assert_eq!(plugin(&user, "search GREET").stdout, row("installed"));
    fs::remove_dir_all(user.home.join("cache/marketplaces")).unwrap();
    assert_eq!(plugin(&user, "search greet tools").stdout, row("installed"));
    assert_contains!(plugin(&user, "search else").success().stderr, "Nothing");
    let update = user.run(&["marketplace", "update"]);
    update.failure(1, "`hub` stays as it was: cannot fetch");
    assert_eq!(found(&user, ""), ["hello"]);
}

#[test]
fn plugins_are_found_in_the_first_three_levels_and_names_rank_first() {
    let hub = Hub::new("hub");
    let folders = [
        "lint",
        "a/b/c",
        "a/b/d/deep",
        "lint/inner",
        ".hidden/x",
        "target/y",
    ];
    for folder in folders {
        write_skill(&hub.owner, folder, json!({ "description": "Like lint." }));
    }
    write_skill(&hub.owner, "a/eslint", json!({}));
    hub.push();
    assert_eq!(found(&hub.user(), "lint"), ["lint", "eslint", "c"]);
}

#[test]
fn a_marketplace_changes_when_it_is_updated_and_its_plugins_outlive_it() {
    let hub = Hub::with_hello();
    let user = hub.user();
    write_skill(&hub.owner, "plugins/later", json!({}));
    let commit = hub.push();
    assert_eq!(found(&user, ""), ["hello"]);
    user.run(&["marketplace", "update", "hub"]).success();
    assert_eq!(found(&user, ""), ["hello", "later"]);
    let list = user.run(&["marketplace", "list"]).success().stdout;
    assert_eq!(list, format!("hub  {}  {commit:.12}  2 plugins\n", hub.url));

    plugin(&user, "install hello -y").success();
    user.run(&["marketplace", "remove", "hub"]).success();
    assert!(found(&user, "hello").is_empty());
    hub.release("two", json!({}));
    plugin(&user, "update -y").success();
    assert_eq!(greeting(&user), "two");
}

#[test]
fn a_name_is_not_given_to_a_second_marketplace() {
    let (first, second) = (Hub::with_hello(), Hub::with_hello());
    let user = first.user();
    user.run(&["marketplace", "add", &first.url]).success();
    let taken = user.run(&["marketplace", "add", &second.url]);
    taken.failure(1, "Choose another with --name");
    let leaving = user.run(&["marketplace", "add", &second.url, "--name", "../x"]);
    leaving.failure(2, "\"../x\" cannot name a marketplace");
}

#[test]
fn a_plugin_for_a_newer_host_is_shown_but_not_installed() {
    let hub = Hub::new("hub");
    let future =
        json!({ "requires": ">=99", "kinds": ["holograms"], "capabilities": { "gpu": 1 } });
    write_manifest(&hub.owner, "future", future);
    hub.push();
    let user = hub.user();
    let row = plugin(&user, "search").success().stdout;
    assert_contains!(row, "holograms  gpu  unavailable  it needs agent >=99");
    plugin(&user, "install future -y").failure(1, "Upgrade agent");
}

#[test]
fn with_none_added_the_bundled_and_example_plugins_install_offline() {
    let user = newcomer();
    let built_in = found(&user, "");
    assert_contains!(plugin(&user, "search todo").stdout, "installed");
    assert_contains!(plugin(&user, "install todo").success().stdout, "bundled");
    plugin(&user, "install outline -y").success();
    assert_eq!(listed(&user, "outline")["state"], "trusted");

    let folder = repository().join("plugins");
    let added = user.run(&["marketplace", "add", folder.to_str().unwrap()]);
    assert_lacks!(added.success().stderr, "warning");
    assert_eq!(found(&user, ""), built_in);
    assert_eq!(found(&user, "@built-in"), built_in);
    plugin(&user, "search @else").failure(1, "no marketplace `else`");
}

#[test]
fn a_folder_is_read_as_it_is_at_each_search() {
    let user = newcomer();
    write_skill(&user, "shelf/one", json!({}));
    user.run(&["marketplace", "add", "shelf"]).success();
    write_skill(&user, "shelf/two", json!({}));
    assert_eq!(found(&user, ""), ["one", "two"]);
    plugin(&user, "install two@shelf -y").success();
}
