//! What a marketplace must not get away with.

use std::{fs::File, os::unix::fs::symlink};

use serde_json::json;

use super::{Hub, found, greeting, installed, newcomer, plugin, write_skill};
use crate::{assert_contains, assert_lacks, support::Run};

#[test]
fn each_bad_entry_is_refused_by_name_and_hides_no_other() {
    let hub = Hub::with_hello();
    let owner = &hub.owner;
    write_skill(owner, "escapes", json!({ "name": "../../escapes" }));
    write_skill(
        owner,
        "outer-main",
        json!({ "main": "../plugins/hello/plugin.js" }),
    );
    write_skill(
        owner,
        "loud",
        json!({ "description": "\u{1b}]0;title\u{7}Loud.\nforged@hub" }),
    );
    owner.write("garbled/plugin.json", "{ \"name\": ");
    owner.write("capitals/Plugin.json", "{}");
    for folder in ["a/twin", "b/twin", "absolute", "relative", "inner"] {
        write_skill(owner, folder, json!({}));
    }
    symlink(
        owner.root.join("README.md"),
        owner.root.join("absolute/key"),
    )
    .unwrap();
    symlink("../../README.md", owner.root.join("relative/skills/key")).unwrap();
    symlink("skills/tidy", owner.root.join("inner/alias")).unwrap();
    hub.push();

    for source in [&hub.url, "a-copy"] {
        let user = newcomer();
        user.git(&["clone", "-q", &hub.url, "a-copy"]);
        std::fs::remove_dir_all(user.root.join("a-copy/.git")).unwrap();
        let added = user.run(&["marketplace", "add", source]).success();
        assert_contains!(added.stderr, "\"../../escapes\" is not a plugin name");
        for (name, cause) in [
            (
                "outer-main",
                "../plugins/hello/plugin.js, which is not a regular file",
            ),
            ("garbled", "garbled/plugin.json:1"),
            ("capitals", "must be named plugin.json"),
            ("twin", "several plugins of this name"),
            ("absolute", "the link key leads out of the plugin"),
            ("relative", "the link skills/key leads out of the plugin"),
        ] {
            plugin(&user, &format!("install {name} -y")).failure(1, cause);
        }
        assert!(!installed(&user, "").exists());
        let inner = plugin(&user, "install inner -y").success();
        assert_contains!(inner.stdout, "Not supported: the link alias");
        let loud = plugin(&user, "search loud").success().stdout;
        assert_lacks!(loud, '\u{1b}');
        assert_eq!(loud.lines().count(), 1);
        plugin(&user, "install hello -y").success();
        assert_eq!(greeting(&user), "one");
    }
}

#[test]
fn a_path_in_a_commit_cannot_leave_the_folder() {
    for name in ["..", ".GIT"] {
        let hub = Hub::with_hello();
        let tree = |listing: String| {
            let mut git = hub.owner.program("git");
            let made = Run::with_stdin(git.args(["-C", &hub.url, "mktree"]), listing.as_bytes());
            made.success().stdout.trim().to_owned()
        };
        let files = hub.git(&["ls-tree", "main:plugins/hello"]);
        let inner = hub.git(&["rev-parse", "main:plugins/hello"]);
        let root = tree(format!("{files}\n040000 tree {inner}\t{name}\n"));
        let who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        let commit = hub.git(&[&who[..], &["commit-tree", "-m", "Odd", &root]].concat());
        hub.git(&["update-ref", "refs/heads/main", &commit]);
        let user = hub.user();
        let cause = format!("the path \"{name}/plugin.js\" leaves the plugin's folder");
        plugin(&user, "install hello -y").failure(1, &cause);
    }
}

#[test]
fn a_plugin_past_the_size_limit_is_refused_before_it_is_read() {
    let user = newcomer();
    write_skill(&user, "huge", json!({}));
    let file = File::create(user.root.join("huge/data")).unwrap();
    file.set_len(100_000_001).unwrap();
    plugin(&user, "install ./huge -y").failure(1, "over the limit of 10000 files or 100000000");
}

#[test]
fn a_source_that_could_run_a_command_is_refused() {
    let user = newcomer();
    user.git(&["config", "--global", "protocol.ext.allow", "always"]);
    for (source, cause) in [
        ("ext::touch ran", "transport `ext`"),
        ("--upload-pack=touch ran", "begins with `-`"),
    ] {
        for command in [["marketplace", "add"], ["plugin", "install"]] {
            Run::of(user.command(&command).args(["--", source])).failure(1, cause);
        }
    }
    assert!(found(&user, "todo") == ["todo"], "no marketplace was added");
}
