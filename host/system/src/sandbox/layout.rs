//! What a sandbox shows of the machine, in terms that hold for every OS.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exposure {
    Writable,
    ReadOnly,
    Hidden,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Layout {
    /// With no link in them. The deepest one around a path decides, and without one it is
    /// read-only. They sort with each folder before what is in it.
    pub(super) places: BTreeMap<PathBuf, Exposure>,
    /// The read-only places that do not exist.
    pub(super) absent: Vec<PathBuf>,
    /// The protected names that are links, each with its text.
    pub(super) links: Vec<(PathBuf, PathBuf)>,
    /// The writable places that are listed only so that they cannot be renamed, which would take
    /// a file in them away from the rule that names it.
    pub(super) pinned: Vec<PathBuf>,
    /// Folders that programs need, and that a private `/tmp` must not cover.
    pub(super) needed: Vec<PathBuf>,
    pub(super) network: bool,
    pub(super) sockets: bool,
    pub(super) processes: bool,
}

impl Layout {
    /// `None` if no place is around `path`.
    pub(super) fn exposure(&self, path: &Path) -> Option<Exposure> {
        let mut around = path.ancestors();
        around.find_map(|place| self.places.get(place).copied())
    }

    pub(super) fn is_writable(&self, path: &Path) -> bool {
        self.exposure(path) == Some(Exposure::Writable)
    }

    /// Makes `path` read-only if it is writable, and so never shows what is hidden.
    pub(super) fn protect(&mut self, path: &Path) {
        if self.is_writable(path) {
            self.places.insert(path.to_owned(), Exposure::ReadOnly);
        }
    }

    /// Lets nothing at or under `path` be written.
    pub(super) fn freeze(&mut self, path: &Path) {
        self.protect(path);
        for (place, exposure) in &mut self.places {
            if place.starts_with(path) && *exposure == Exposure::Writable {
                *exposure = Exposure::ReadOnly;
            }
        }
        self.pin_around(path);
    }

    /// Lets nothing at or under `path` be read.
    pub(super) fn hide(&mut self, path: &Path) {
        self.places.retain(|place, _| !place.starts_with(path));
        if self.exposure(path) != Some(Exposure::Hidden) {
            self.places.insert(path.to_owned(), Exposure::Hidden);
        }
        self.pin_around(path);
    }

    pub(super) fn pin_around(&mut self, path: &Path) {
        for folder in path.ancestors().skip(1) {
            if self.is_writable(folder) && !self.places.contains_key(folder) {
                self.places.insert(folder.to_owned(), Exposure::Writable);
                self.pinned.push(folder.to_owned());
            }
        }
    }
}
