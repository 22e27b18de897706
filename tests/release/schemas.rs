//! The JSON Schemas of settings and manifests.

use std::fs;

use agent_system::jsonc;
use jsonschema::Validator;
use serde_json::{Value, json};

use crate::{
    assert_lacks,
    support::{Project, Run, repository},
};

fn validator(name: &str) -> Validator {
    jsonschema::validator_for(&Project::new().run(&["schema", name]).json()).unwrap()
}

#[test]
fn the_published_schemas_are_those_of_the_types() {
    for name in ["settings", "plugin"] {
        let actual = Project::new().run(&["schema", name]).success().stdout;
        let path = repository().join(format!("docs/schemas/{name}.json"));
        if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
            fs::write(&path, &actual).unwrap();
        }
        assert!(
            fs::read_to_string(path).unwrap() == actual,
            "docs/schemas/{name}.json is stale; run this test with INSTA_UPDATE=always"
        );
    }
}

#[test]
fn the_files_in_the_repository_fit_them() {
    let manifests = ["plugins", "tests/frozen"].map(|it| format!("{it}/*/plugin.json"));
    let settings = ["tests/frozen/*/settings.json".to_owned()];
    for (name, patterns) in [("plugin", &manifests[..]), ("settings", &settings)] {
        let validator = validator(name);
        let mut git = std::process::Command::new("git");
        git.current_dir(repository())
            .args(["ls-files", "--cached", "--others"]);
        let paths = Run::of(git.args(patterns)).success().stdout;
        assert_ne!(paths, "");
        for path in paths.lines().map(|path| repository().join(path)) {
            let file: Value = jsonc::parse(&path, &fs::read(&path).unwrap()).unwrap();
            assert_eq!(
                validator.validate(&file).map_err(|it| it.to_string()),
                Ok(()),
                "{path:?}"
            );
        }
    }
}

#[test]
fn they_mark_mistakes() {
    let settings = validator("settings");
    for wrong in [
        json!({ "modle": "a:b" }),
        json!({ "permissions": { "mode": "yolo" } }),
        json!({ "compaction": { "threshold": 80 } }),
        json!({ "providers": { "lab": { "baseURL": "" } } }),
    ] {
        assert!(!settings.is_valid(&wrong), "{wrong}");
    }
    let plugin = validator("plugin");
    assert!(plugin.is_valid(&json!({ "name": "a", "version": "1.0.0" })));
    for wrong in [
        json!({ "name": "a" }),
        json!({ "name": "A b", "version": "1.0.0" }),
        json!({ "name": "a", "version": "1" }),
        json!({ "name": "a", "version": "1.0.0", "capabilities": { "net": [] } }),
        json!({ "name": "a", "version": "1.0.0", "capabilities": { "exec": [{}] } }),
    ] {
        assert!(!plugin.is_valid(&wrong), "{wrong}");
    }
}

#[test]
fn both_files_may_name_their_schema() {
    let project = Project::new();
    let settings = json!({ "$schema": "settings.schema.json" });
    assert!(validator("settings").is_valid(&settings));
    project.settings(&settings);
    project.write(".agent/settings.json", settings.to_string());
    assert_eq!(project.run(&["config", "list"]).success().stderr, "");

    let manifest = json!({ "$schema": "x.json", "name": "p", "version": "1.0.0" });
    assert!(validator("plugin").is_valid(&manifest));
    project.write("p/plugin.json", manifest.to_string());
    project.write("p/commands/hello.md", "Say hello.");
    assert_lacks!(
        project.run(&["plugin", "check", "p"]).success().stdout,
        "$schema"
    );
}
