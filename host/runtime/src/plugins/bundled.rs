//! The plugins inside the binary. They are ordinary components, with no private door.

use std::collections::HashMap;

use agent_packages::{EmbeddedFiles, Package, Trusted};

use super::{Origin, State, index::Summary, installed::Found};

macro_rules! embed {
    ($($name:literal),*) => {
        &[$(($name, &[embed!($name / "plugin.json"), embed!($name / "plugin.wasm")])),*]
    };
    ($name:literal / $file:literal) => {
        ($file, include_bytes!(concat!("../../../../plugins/", $name, "/", $file)))
    };
}

static PLUGINS: &[(&str, EmbeddedFiles)] = embed!(
    "guard", "memory", "prune", "summary", "themes", "todo", "web"
);

/// What each adds, so that start-up runs none of them. `agent plugin check` gives these values, and
/// a test keeps the file equal to them.
static SUMMARIES: &str = include_str!("bundled.json");

pub(super) fn all() -> impl Iterator<Item = Found> {
    let mut summaries: HashMap<&str, Summary> = serde_json::from_str(SUMMARIES).unwrap_or_default();
    PLUGINS.iter().map(move |&(name, files)| {
        let approved = summaries
            .remove(name)
            .map(|summary| (Trusted::bundled(files), summary));
        let state = match approved {
            Some(_) => State::Trusted,
            None => State::Broken("this build of agent has no summary of it".to_owned()),
        };
        Found {
            name: name.to_owned(),
            origin: Origin::Bundled,
            folder: None,
            state,
            approved,
        }
    })
}

pub(crate) fn is_bundled(name: &str) -> bool {
    PLUGINS
        .iter()
        .any(|(bundled, _)| bundled.eq_ignore_ascii_case(name))
}

pub(super) fn package(name: &str) -> Option<Package> {
    let (_, files) = PLUGINS.iter().find(|(bundled, _)| *bundled == name)?;
    Trusted::bundled(files).snapshot().package().ok()
}
