//! Installing and removing.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use super::{
    Hub, answering, greeting, installed, listed, newcomer, plugin, write_manifest, write_script,
};
use crate::assert_contains;

#[test]
fn one_answer_installs_and_trusts_the_digest_that_was_shown() {
    let hub = Hub::new("hub");
    let commit = hub.release("one", json!({ "capabilities": { "read": ["docs/**"] } }));
    let user = hub.user();
    answering(&user, "install hello", "n\n").failure(1, "nothing changed");
    assert_eq!(listed(&user, "hello"), json!(null));

    let run = answering(&user, "install hello", "y\n").success();
    let entry = listed(&user, "hello");
    for shown in ["reads your files that match docs/**", &commit, &hub.url] {
        assert_contains!(run.stdout, shown);
    }
    assert_contains!(run.stdout, entry["digest"].as_str().unwrap());
    assert_contains!(run.stderr, "Compiling hello");
    assert_eq!([&entry["state"], &entry["source"]], ["trusted", &hub.url]);
    assert_eq!(greeting(&user), "one");
    assert_contains!(
        plugin(&user, "install hello").success().stdout,
        "up to date"
    );

    plugin(&user, "remove hello").success();
    assert_eq!(fs::read_dir(installed(&user, "")).unwrap().count(), 0);
    assert_contains!(greeting(&user), "no tool `hello`");
    plugin(&user, "remove hello").failure(1, "no plugin `hello` is installed");
    plugin(&user, "remove todo").failure(1, "plugins.disabled");
}

#[test]
fn a_url_a_folder_a_tag_and_a_commit_all_install() {
    let hub = Hub::with_hello();
    let first = hub.git(&["rev-parse", "main"]);
    hub.owner.git(&["tag", "-a", "-m", "First", "v1"]);
    hub.release("two", json!({}));
    write_script(&hub.owner, "plugins/hello", "uncommitted", json!({}));
    let (url, root) = (&hub.url, hub.owner.root.display());
    for (source, says) in [
        (format!("file://{url}"), "two"),
        (format!("{url}#v1"), "one"),
        (format!("file://{url}#{first}"), "one"),
        (format!("{url}#{first:.9}"), "one"),
        (format!("{root}/plugins/hello"), "uncommitted"),
    ] {
        let user = newcomer();
        plugin(&user, &format!("install {source} -y")).success();
        assert_eq!(greeting(&user), says, "{source}");
    }
    let missing = plugin(&newcomer(), &format!("install {url}#v9 -y"));
    missing.failure(1, "has no branch, tag or commit `v9`");
}

#[test]
fn a_name_that_two_marketplaces_offer_must_be_qualified() {
    let (hub, other) = (Hub::with_hello(), Hub::new("other"));
    other.release("other", json!({}));
    let user = hub.user();
    user.run(&["marketplace", "add", &other.url]).success();
    plugin(&user, "install hello -y").failure(1, "hello@hub, hello@other");
    plugin(&user, "install Hello@Other -y").success();
    assert_eq!(greeting(&user), "other");
}

#[test]
fn gits_stored_bytes_are_installed_and_nothing_of_the_repository_runs() {
    let hub = Hub::with_hello();
    hub.owner.write("plugins/hello/notes.txt", "$Id$\nstored\n");
    hub.owner.write("plugins/hello/run.sh", "#!/bin/sh\n");
    hub.push();
    let attributes = "* filter=spy eol=crlf ident export-ignore\n";
    hub.owner.write(".gitattributes", attributes);
    hub.owner.git(&["add", ".gitattributes"]);
    let link = format!(
        "160000,{},plugins/hello/sub",
        hub.git(&["rev-parse", "main"])
    );
    hub.owner
        .git(&["update-index", "--add", "--cacheinfo", &link]);
    hub.push_index();

    let user = newcomer();
    let spy = format!("touch {}/ran", user.root.display());
    let hook = user.write_program(
        "hooks/reference-transaction",
        &format!("#!/bin/sh\n{spy}\n"),
    );
    let hooks = hook.parent().unwrap().to_str().unwrap();
    for setting in [["filter.spy.smudge", &spy], ["core.hooksPath", hooks]] {
        user.git(&[&["config", "--global"], &setting[..]].concat());
    }
    let run = plugin(&user, &format!("install {} -y", hub.url)).success();
    assert_contains!(run.stdout, "Not supported: the submodule sub");
    assert_eq!(
        user.read(installed(&user, "hello/notes.txt")),
        "$Id$\nstored\n"
    );
    assert!(!user.exists("ran"));
    let script = installed(&user, "hello/run.sh").metadata().unwrap();
    assert_ne!(script.permissions().mode() & 0o100, 0);
}

#[test]
fn a_namesake_from_another_source_gets_none_of_the_stored_data() {
    let counter = r#"import { store } from "agent";
export const tools = { hello: { description: "Count.", parameters: { type: "object" },
  async run() {
    const count = Number((await store.user.get("count")) ?? 0) + 1;
    await store.user.set("count", String(count));
    return String(count);
  } } };"#;
    let hubs = [Hub::new("hub"), Hub::new("other")];
    for hub in &hubs {
        write_manifest(&hub.owner, "hello", json!({ "main": "plugin.js" }));
        hub.owner.write("hello/plugin.js", counter);
        hub.push();
    }
    let user = newcomer();
    let install = |hub: &Hub| plugin(&user, &format!("install {} -y", hub.url)).success();
    install(&hubs[0]);
    assert_eq!(greeting(&user), "1");
    hubs[0].owner.write("hello/README.md", "Counts.");
    hubs[0].push();
    plugin(&user, "update -y").success();
    assert_eq!(greeting(&user), "2");
    assert_contains!(install(&hubs[1]).stdout, "gets none of its data");
    assert_eq!(greeting(&user), "1");
}

#[test]
fn files_that_were_not_installed_are_never_deleted() {
    let hub = Hub::with_hello();
    for command in ["install hello -y --accept-capabilities", "remove hello"] {
        let user = hub.user();
        write_script(&user, "../.agent/plugins/hello", "mine", json!({}));
        let said = plugin(&user, command).success().stdout;
        let (_, kept) = said.trim_end().split_once("kept as ").unwrap();
        let script = format!("{}/plugin.js", kept.trim_end_matches('.'));
        assert_contains!(user.read(script), "mine");
    }
}

#[test]
fn settings_and_secrets_are_asked_for_and_the_typed_host_is_approved() {
    let hub = Hub::new("hub");
    let secret = json!({ "host": "${settings.server}", "header": "Authorization" });
    let capabilities = json!({ "http": ["${settings.server}"], "secrets": { "HUB_KEY": secret } });
    let fields = json!({ "capabilities": capabilities, "settings": { "server": null } });
    hub.release("one", fields);
    let user = hub.user();
    answering(&user, "install hello", "y\nhttps://example.com\nhunter2\n").success();
    assert_eq!(listed(&user, "hello")["state"], "trusted");
    let secrets = || user.read(user.home.join("keys/plugins.json"));
    assert_contains!(secrets(), "hunter2");
    plugin(&user, "remove hello").success();
    assert!(!secrets().contains("hunter2"));
}

#[test]
fn a_folder_that_is_its_own_source_is_never_deleted() {
    let user = newcomer();
    write_script(&user, ".agent/plugins/hello", "mine", json!({}));
    answering(&user, "install .agent/plugins/hello --project", "y\n").success();
    assert_contains!(plugin(&user, "remove hello").success().stdout, "kept as");
}
