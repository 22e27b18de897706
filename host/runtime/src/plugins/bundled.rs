//! The plugins inside the binary. They are ordinary components, with no private door.

use std::collections::HashMap;

use agent_packages::{Embedded, Package, Trusted};

use super::{Origin, State, index::Summary, installed::Found};

const NAMES: [&str; 7] = [
    "guard", "memory", "prune", "summary", "themes", "todo", "web",
];

/// What each adds, so that start-up runs none of them. `agent plugin check` gives these values, and
/// a test keeps the file equal to them.
static SUMMARIES: &str = include_str!("bundled.json");

pub(super) fn all() -> impl Iterator<Item = Found> {
    let mut summaries: HashMap<&str, Summary> = serde_json::from_str(SUMMARIES).unwrap_or_default();
    NAMES.into_iter().map(move |name| {
        let approved = summaries
            .remove(name)
            .map(|summary| (trusted(name), summary));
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
    NAMES
        .iter()
        .any(|bundled| bundled.eq_ignore_ascii_case(name))
}

pub(super) fn package(name: &str) -> Option<Package> {
    let name = NAMES.into_iter().find(|bundled| *bundled == name)?;
    trusted(name).snapshot().package().ok()
}

fn trusted(name: &str) -> Trusted {
    Trusted::bundled(Embedded::folder(&format!("plugins/{name}")))
}
