//! The committed components must be those of the committed sources.

use std::{collections::BTreeMap, fs, path::Path};

use agent_system::digest::Digest;

use serde_json::{Map, Value, json};

use crate::support::{Project, repository};

fn collect(folder: &Path, digests: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() && name != "target" && name != "template" {
            collect(&path, digests);
        } else if name.starts_with("Cargo.")
            || (folder.ends_with("prelude") && name.ends_with(".js"))
            || [".rs", ".wit", ".wasm"]
                .iter()
                .any(|end| name.ends_with(end))
        {
            let relative = path
                .strip_prefix(repository())
                .unwrap()
                .display()
                .to_string();
            digests.insert(relative, Digest::of(fs::read(&path).unwrap()).to_string());
        }
    }
}

#[test]
fn no_component_is_older_than_its_sources() {
    let mut actual = BTreeMap::new();
    for folder in [
        "plugins",
        "sdk/js/engine",
        "sdk/rust",
        "tests/guests",
        "wit",
    ] {
        collect(&repository().join(folder), &mut actual);
    }
    let recorded = fs::read_to_string(repository().join("plugins/built.sha256")).unwrap();
    let recorded: BTreeMap<_, _> = recorded
        .lines()
        .map(|line| (line[66..].to_owned(), line[..64].to_owned()))
        .collect();
    let mut stale: Vec<_> = actual
        .keys()
        .chain(recorded.keys())
        .filter(|path| actual.get(*path) != recorded.get(*path))
        .collect();
    stale.dedup();
    assert!(
        stale.is_empty(),
        "run plugins/build, since these changed: {stale:#?}"
    );
}

#[test]
fn the_embedded_summaries_are_what_the_bundled_plugins_list() {
    let project = Project::new();
    project.share_compiled_code();
    let listed = project.run(&["plugin", "list", "--json"]).json();
    let summaries = listed.as_array().unwrap().iter().map(|plugin| {
        let name = plugin["name"].as_str().unwrap();
        let folder = repository().join("plugins").join(name);
        let report = project
            .run(&["plugin", "check", "--json", folder.to_str().unwrap()])
            .success()
            .json();
        let summary = json!({
            "manifest": report[0]["manifest"],
            "contributions": report[0]["contributions"],
        });
        (name.to_owned(), summary)
    });
    let actual = format!("{:#}\n", Value::Object(summaries.collect::<Map<_, _>>()));
    let path = repository().join("host/runtime/src/plugins/bundled.json");
    if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        fs::write(&path, &actual).unwrap();
    }
    let embedded = fs::read_to_string(path).unwrap();
    assert!(
        embedded == actual,
        "bundled.json is stale; run this test with INSTA_UPDATE=always"
    );
}
