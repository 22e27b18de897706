//! What a user should know about an install, besides what the plugin may do.

use agent_packages::{
    Package,
    market::{LockFile, Pin, Source},
};

use super::Slot;
use crate::plugins::{Installed, Origin, Plugins, State};

impl Plugins {
    /// A sentence for each. `namesakes` are the plugins that have its name now.
    pub(super) fn remarks(
        &self,
        slot: &Slot,
        package: &Package,
        pin: &Pin,
        namesakes: &[&Installed],
    ) -> Vec<String> {
        let mut remarks = Vec::from_iter(self.what_it_replaces(slot, pin));
        if Package::read(&slot.folder).is_ok_and(|it| differs_only_in_line_ends(&it, package)) {
            remarks.push(
                "The files in its folder differ only in their line endings. If git changed those, \
                 add `.agent/plugins/** -text` to .gitattributes."
                    .to_owned(),
            );
        }
        if namesakes.iter().any(|it| it.state == State::Disabled) {
            remarks.push("It stays off while it is in the setting `plugins.disabled`.".into());
        }
        if slot.origin != Origin::Project {
            return remarks;
        }
        let mut others = namesakes.iter().map(|it| it.origin);
        if let Some(other) = others.find(|&it| it != Origin::Project) {
            remarks.push(format!(
                "It will not run while the {other} one of its name does."
            ));
        }
        let root = self.place.root();
        let is_shared = matches!(&pin.source, Source::Folder(it) if it.starts_with(root));
        if pin.source.is_local() && !is_shared {
            remarks.push("Its source is on this machine, so others may be unable to sync.".into());
        }
        remarks
    }

    fn what_it_replaces(&self, slot: &Slot, pin: &Pin) -> Option<String> {
        match self.installed_pin(slot).or_else(|| self.pin(slot)) {
            _ if !slot.is_filled() => None,
            Some(old) if old.source.place() == pin.source.place() => None,
            Some(Pin { source, .. }) => Some(format!(
                "It replaces the one from {source}, and gets none of its data or secrets."
            )),
            None => Some(format!("It replaces {}.", slot.folder.display())),
        }
    }
}

/// The rows that say which plugin it is.
pub(super) fn identity(pin: &Pin, origin: Origin) -> Vec<(&'static str, String)> {
    let commits = [("commit", &pin.commit), ("its own", &pin.plugin_commit)];
    let commits = commits.into_iter();
    let mut rows = vec![("source", pin.source.to_string())];
    rows.extend(commits.filter_map(|(name, commit)| Some((name, commit.as_ref()?.to_string()))));
    rows.push(("digest", pin.digest.to_string()));
    rows.push(match origin {
        Origin::Project => ("for", format!("this project, in {}", LockFile::NAME)),
        _ => ("for", "all your projects".to_owned()),
    });
    rows
}

fn differs_only_in_line_ends(a: &Package, b: &Package) -> bool {
    fn plain(package: &Package) -> impl Iterator<Item = &u8> {
        let files = package.files().iter();
        let bytes = files.flat_map(|(path, bytes)| path.as_bytes().iter().chain(bytes));
        bytes.filter(|&&byte| byte != b'\r')
    }
    a.digest() != b.digest() && plain(a).eq(plain(b))
}
