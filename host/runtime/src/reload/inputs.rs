//! The files that a setup was made from, and whether they have changed since.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use agent_packages::{Package, Scope, SecretStore, Stamp};

use crate::{Place, settings::SettingsFile};

/// Past this many, a change is still seen before the next request, but not while idle.
const MAX_WATCHED: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    /// A folder of plugins, of which only the list of names matters.
    Shelf,
    Plugin,
}

impl Kind {
    fn stamp(self, path: &Path) -> Option<Stamp> {
        match self {
            Self::File | Self::Shelf => Stamp::of_file(path),
            Self::Plugin => Stamp::of_folder(path),
        }
    }
}

/// Each must be added before it is read, so that a change in between is not missed.
#[derive(Default)]
pub(crate) struct Inputs {
    /// By the folder that they would be in, if that was missing too. Most are missing, and one
    /// look at such a folder answers for all of its inputs.
    groups: BTreeMap<Option<PathBuf>, Vec<Input>>,
}

type Input = (Kind, PathBuf, Option<Stamp>);

impl Inputs {
    /// The settings, the trust records and the plugins' secrets.
    pub(super) fn of_place(place: &Place) -> Self {
        let records = [Scope::User, place.project_scope()].map(|scope| place.trust().path(&scope));
        let secrets = [SecretStore::new(&place.home).path()];
        let mut inputs = Self::default();
        for path in SettingsFile::paths(place)
            .iter()
            .chain(&records)
            .chain(&secrets)
        {
            inputs.add(Kind::File, path);
        }
        inputs
    }

    pub(crate) fn add_file(&mut self, path: &Path) {
        self.add(Kind::File, path);
    }

    pub(crate) fn add_shelf(&mut self, path: &Path) {
        self.add(Kind::Shelf, path);
    }

    pub(crate) fn add_plugin(&mut self, folder: &Path) -> Option<Stamp> {
        self.add(Kind::Plugin, folder)
    }

    fn add(&mut self, kind: Kind, path: &Path) -> Option<Stamp> {
        let stamp = kind.stamp(path);
        let was_missing = stamp == Some(Stamp::of_nothing());
        let folder = path.parent().filter(|it| was_missing && is_missing(it));
        let group = self.groups.entry(folder.map(Path::to_owned)).or_default();
        group.push((kind, path.to_owned(), stamp));
        stamp
    }

    pub(super) fn are_unchanged(&self) -> bool {
        let is_unchanged =
            |(kind, path, stamp): &Input| stamp.is_some() && kind.stamp(path) == *stamp;
        self.groups.iter().all(|(folder, inputs)| {
            folder.as_deref().is_some_and(is_missing) || inputs.iter().all(is_unchanged)
        })
    }

    /// The folders in which any change to an input would show. They are watched one by one, since
    /// watching a plugin's folder as a whole would take in its `target` and `node_modules`.
    pub(super) fn folders(&self) -> BTreeSet<PathBuf> {
        let mut folders = BTreeSet::new();
        for (kind, path, _) in self.groups.values().flatten() {
            // Where a link is, and where it leads.
            for path in [Some(path.clone()), path.canonicalize().ok()]
                .into_iter()
                .flatten()
            {
                folders.extend(
                    path.ancestors()
                        .find(|folder| folder.is_dir())
                        .map(Path::to_owned),
                );
            }
            if *kind == Kind::Plugin {
                add_subfolders(path, &mut folders);
            }
        }
        folders
    }
}

fn is_missing(path: &Path) -> bool {
    path.try_exists().is_ok_and(|exists| !exists)
}

fn add_subfolders(folder: &Path, folders: &mut BTreeSet<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_part = entry.file_type().is_ok_and(|kind| kind.is_dir())
            && !Package::leaves_out(&entry.file_name());
        if is_part && folders.len() < MAX_WATCHED {
            folders.insert(entry.path());
            add_subfolders(&entry.path(), folders);
        }
    }
}
