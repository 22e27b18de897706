//! One version of a plugin, put in words and compared with an earlier one.

use std::{collections::BTreeSet, sync::Arc};

use agent_packages::{Configuration, Contributions, Package, effects};

pub(super) struct Version {
    package: Arc<Package>,
    effects: Vec<String>,
    /// Each thing that it adds, as `name (kind)`.
    added: BTreeSet<String>,
}

impl Version {
    pub(super) fn new(
        package: Arc<Package>,
        configuration: &Configuration,
        contributions: &Contributions,
    ) -> Self {
        let kinds = contributions.names().into_iter();
        let added = kinds.flat_map(|(kind, names)| {
            names
                .into_iter()
                .map(move |name| format!("{name} ({kind})"))
        });
        Self {
            effects: effects(package.manifest(), configuration, contributions),
            package,
            added: added.collect(),
        }
    }

    /// A paragraph, in which what `then` could not do is marked.
    pub(super) fn describe_effects(&self, then: Option<&Self>) -> Vec<String> {
        list_effects(&self.effects, then.map(|then| &then.effects[..]))
    }

    /// What it may do and `other` may not.
    pub(super) fn beyond(&self, other: Option<&Self>) -> Vec<String> {
        let is_new = |effect: &&String| other.is_none_or(|it| !it.effects.contains(effect));
        self.effects.iter().filter(is_new).cloned().collect()
    }

    /// A paragraph.
    pub(super) fn changes_since(&self, then: &Self) -> Vec<String> {
        let asks = match self.beyond(Some(then)).len() {
            0 => "it asks for nothing new".to_owned(),
            count => format!("it asks for {count} more, marked NEW below"),
        };
        let (version, digest) = (&then.package.manifest().version, then.package.digest());
        let mut lines = vec![
            String::new(),
            format!("Since you approved {version} ({digest:.12}), {asks}."),
        ];
        let (files, old_files) = (self.package.files(), then.package.files());
        let paths = BTreeSet::from_iter(files.keys().chain(old_files.keys()));
        let differing = paths
            .into_iter()
            .filter(|&path| files.get(path) != old_files.get(path));
        for (label, items) in [
            ("files", differing.cloned().collect()),
            (
                "adds",
                self.added.difference(&then.added).cloned().collect(),
            ),
            (
                "drops",
                then.added.difference(&self.added).cloned().collect(),
            ),
            ("no longer", then.beyond(Some(self))),
        ] {
            lines.extend((!items.is_empty()).then(|| format!("  {label:10} {}", few(&items))));
        }
        lines
    }
}

/// A paragraph, in which those that are not among `before` are marked.
pub(super) fn list_effects(effects: &[String], before: Option<&[String]>) -> Vec<String> {
    let heading = match effects {
        [] => "It can show you things and keep data of its own, and nothing else.",
        _ => "Besides showing you things and keeping data of its own, it:",
    };
    let effects = effects.iter().map(|effect| match before {
        Some(before) if !before.contains(effect) => format!("NEW: {effect}"),
        _ => effect.clone(),
    });
    bulleted(heading, &Vec::from_iter(effects))
}

/// A paragraph.
pub(super) fn bulleted(heading: &str, items: &[String]) -> Vec<String> {
    let items = items.iter().map(|item| format!("  - {item}"));
    let opening = [String::new(), heading.to_owned()];
    opening.into_iter().chain(items).collect()
}

/// Short enough that no list can push the rest off the screen.
pub(super) fn few(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let shown =
        Vec::from_iter(names.iter().take(SHOWN).map(|name| format!("{name:.90}"))).join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown}, and {more} more"),
    }
}
