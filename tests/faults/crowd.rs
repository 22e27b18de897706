//! Ten agents in one home and one workspace.

use std::thread;

use serde_json::json;

use super::{worker, write_keeper};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run},
};

const AGENTS: usize = 10;

fn names() -> Vec<String> {
    Vec::from_iter((0..AGENTS).map(|number| format!("agent{number}")))
}

fn all_at_once(work: impl Fn(&str) + Sync) {
    let work = &work;
    thread::scope(|scope| {
        for name in names() {
            scope.spawn(move || work(&name));
        }
    });
}

#[test]
fn ten_agents_in_one_home_keep_every_session_setting_and_stored_key() {
    let project = Project::new();
    write_keeper(&project, "hi");
    project.trust_plugin("keeper");
    all_at_once(|name| {
        let server = worker(|prompt| {
            let file = json!({ "path": prompt, "content": prompt });
            vec![Reply::call("hello", json!({})), Reply::call("write", file)]
        });
        let run = |args: &[&str]| Run::of(&mut project.command_for(&server, args)).success();
        assert_lacks!(run(&["-y", "-s", name, "-p", name]).stderr, "warning");
        assert_eq!(server.last_request().tool_results()[0], "hi");
        run(&["-p", &format!("/keep {name}")]);
        run(&["config", "set", &format!("plugins.settings.{name}.on"), "1"]);
    });

    let kept = project.run(&["-p", "/kept"]).success().stdout;
    assert_eq!(kept.trim(), names().join(" "));
    for name in names() {
        assert_eq!(project.read(&name), name);
        let session = project.run(&["sessions", "export", &name]).success();
        assert_contains!(session.stdout, format!("Finished {name}"));
        assert_contains!(project.read(project.home.join("settings.json")), name);
    }
}

#[test]
fn ten_approvals_at_once_are_all_recorded_with_their_copies() {
    let project = Project::new();
    all_at_once(|name| {
        let manifest = json!({ "name": name, "version": "1.0.0", "description": "Text." });
        let folder = project.home.join("plugins").join(name);
        project.write(folder.join("plugin.json"), manifest.to_string());
        project.trust_plugin(name);
    });
    std::fs::remove_dir_all(project.home.join("cache")).ok();
    let listed = project.run(&["plugin", "list", "--json"]).success().json();
    let plugins = listed.as_array().unwrap().iter();
    let trusted = plugins.filter(|it| it["origin"] == "user" && it["state"] == "trusted");
    assert_eq!(trusted.count(), AGENTS, "{listed:#}");
}
