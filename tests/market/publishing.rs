//! Publishing, with a `gh` that only takes notes.

use std::{fs, os::unix::fs::symlink};

use serde_json::json;

use super::{Hub, alias, greeting, listed, newcomer, plugin, write_script, write_skill};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Run},
};

const UPSTREAM: &str = "https://example.com/acme/hub.git";
const FORK: &str = "https://example.com/me/hub.git";
const GH: &str = r#"#!/bin/sh
echo "$@" >> "$HOME/gh.log"
case $1 in
    api) echo me ;;
    pr) echo https://example.com/acme/hub/pull/7 ;;
esac
"#;

/// Has added the hub under the address of a site, and written the plugin `mine`.
pub(super) fn author(hub: &Hub) -> Project {
    let author = newcomer();
    alias(&author, UPSTREAM, hub);
    author.run(&["marketplace", "add", UPSTREAM]).success();
    write_skill(&author, "mine", json!({}));
    author
}

/// A `PATH` with git, and no `gh` but one that the test puts in `~/bin`.
pub(super) fn bare_path(author: &Project) -> String {
    let bin = author.user.join("bin");
    fs::create_dir_all(&bin).unwrap();
    _ = symlink(
        agent_system::process::find_program("git", None).unwrap(),
        bin.join("git"),
    );
    bin.to_str().unwrap().to_owned()
}

fn publish(author: &Project, args: &[&str]) -> Run {
    let mut command = author.command(&["plugin", "publish"]);
    Run::of(command.args(args).env("PATH", bare_path(author)))
}

/// The one that is not `main`, or nothing.
pub(super) fn branch(hub: &Hub) -> String {
    hub.git(&["branch", "--format=%(refname:short)", "--list", "publish/*"])
}

#[test]
fn a_published_plugin_is_merged_found_installed_and_updated() {
    let hub = Hub::new("hub");
    write_skill(&hub.owner, "extras/other", json!({}));
    hub.owner.write(".gitignore", "*.log\n");
    hub.push();
    let (author, user) = (author(&hub), hub.user());
    author.write("hello/a \"quoted\" name.log", "Ignored there.\r\n");
    author.write("hello/target/debug", "No part of it.");
    for (says, command) in [("one", "install hello -y"), ("two", "update -y")] {
        write_script(&author, "hello", says, json!({}));
        let main = hub.git(&["rev-parse", "main"]);
        let run = publish(&author, &["hello"]).success();
        let branch = branch(&hub);
        assert_contains!(run.stdout, "- plugin.js (");
        assert_lacks!(run.stdout, "target");
        assert_contains!(
            run.stdout,
            format!("example.com/acme/hub/compare/main...{branch}")
        );
        assert_eq!(hub.git(&["rev-parse", "main"]), main);
        assert_eq!(hub.git(&["rev-parse", &format!("{branch}~")]), main);

        hub.git(&["branch", "-M", &branch, "main"]);
        plugin(&user, command).success();
        assert_eq!(greeting(&user), says);
        let checked = plugin(&author, "check hello --json").json();
        assert_eq!(listed(&user, "hello")["digest"], checked[0]["digest"]);
        _ = fs::remove_file(author.root.join("hello/a \"quoted\" name.log"));
    }
    assert_eq!(
        hub.git(&["ls-tree", "--name-only", "main:extras"]),
        "hello\nother"
    );
    publish(&author, &["hello"]).failure(1, "has exactly these files already");
}

#[test]
fn gh_opens_the_pull_request() {
    let hub = Hub::new("hub");
    let author = author(&hub);
    author.write_program("../bin/gh", GH);
    let run = publish(&author, &["mine"]).success();
    assert_contains!(
        run.stdout,
        "Opened a pull request: https://example.com/acme/hub/pull/7"
    );
    let place = format!(
        "--repo example.com/acme/hub --base main --head {}",
        branch(&hub)
    );
    assert_contains!(
        author.read("../gh.log"),
        format!("pr create {place} --title Add mine")
    );
}

#[test]
fn without_push_access_it_goes_through_a_fork() {
    let (hub, fork) = (Hub::new("hub"), Hub::new("fork"));
    let refusal = "#!/bin/sh\necho 'Permission to acme/hub.git denied' >&2\nexit 1\n";
    hub.owner
        .write_program("../hub.git/hooks/pre-receive", refusal);
    let author = author(&hub);
    alias(&author, FORK, &fork);
    publish(&author, &["mine"]).failure(1, "pass the fork's URL to --fork");

    let by_hand = publish(&author, &["mine", "--fork", FORK]).success();
    assert_contains!(
        by_hand.stdout,
        format!("compare/main...me:{}", branch(&fork))
    );
    fork.git(&["branch", "-D", &branch(&fork)]);

    author.write_program("../bin/gh", GH);
    publish(&author, &["mine"]).success();
    let log = author.read("../gh.log");
    assert_contains!(log, "repo fork example.com/acme/hub --clone=false");
    assert_contains!(log, format!("--head me:{}", branch(&fork)));
    assert_eq!(branch(&hub), "");
}

#[test]
fn secrets_and_broken_plugins_stay_at_home() {
    let hub = Hub::new("hub");
    let token = format!("ghp_{}", "a1".repeat(18));
    for (file, content, cause) in [
        (".env", "A=1", ".env (by its name)"),
        (
            "notes.md",
            &format!("\n{token}"),
            "notes.md (a GitHub token on line 2)",
        ),
        ("themes/x.json", "{", "themes/x.json:1"),
    ] {
        let author = author(&hub);
        author.write(format!("mine/{file}"), content);
        let run = publish(&author, &["mine"]).failure(1, cause);
        assert_lacks!(format!("{run:?}"), token);
    }
    assert_eq!(branch(&hub), "");
}

#[test]
fn an_empty_marketplace_is_refused_since_the_branch_would_become_its_default() {
    let hub = Hub::new("hub");
    let author = author(&hub);
    hub.git(&["update-ref", "-d", "refs/heads/main"]);
    publish(&author, &["mine"]).failure(1, "has no default branch");
}

#[test]
fn what_it_replaces_is_shown_and_publishing_twice_makes_one_branch() {
    let hub = Hub::new("hub");
    write_skill(&hub.owner, "mine", json!({ "version": "2.0.0" }));
    hub.owner.write("mine/README.md", "Theirs.");
    hub.push();
    let author = author(&hub);
    for date in ["2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z"] {
        let mut command = author.command(&["plugin", "publish", "mine"]);
        let run = Run::of(
            command
                .env("PATH", bare_path(&author))
                .env("GIT_AUTHOR_DATE", date),
        );
        let shown = run.success().stdout;
        assert_contains!(shown, "It replaces mine 2.0.0.\n  - README.md is deleted");
        assert_contains!(shown, "its version is not above 2.0.0");
    }
    assert_eq!(branch(&hub).lines().count(), 1);
}
