//! Lists a workspace, in parallel and within limits, without reading its files.

use std::{
    ffi::{OsStr, OsString},
    fs::{self, DirEntry, Metadata},
    io,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant, SystemTime},
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{
    MEGABYTE,
    ignores::{self, Ignores},
    manifest::Manifest,
};
use crate::sandbox::is_placeholder;

pub(super) const MAX_FILE_BYTES: u64 = 20 * MEGABYTE;
const MAX_ENTRIES: usize = 250_000;
const MAX_TIME: Duration = Duration::from_secs(20);
const SHRINK: &str = "Name what is not source in .gitignore or .ignore";

#[derive(Serialize, Deserialize)]
pub(super) struct Listing {
    /// Since the epoch.
    pub(super) started: Duration,
    /// Sorted by path.
    pub(super) entries: Vec<Found>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Found {
    /// From the workspace's root.
    pub(super) path: OsString,
    pub(super) kind: Kind,
    pub(super) stamp: Stamp,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Kind {
    File {
        mode: u32,
    },
    Link,
    Folder {
        mode: u32,
    },
    /// Ignored, too large, unreadable or special. Its name is kept so that no restore deletes it.
    LeftOut,
}

/// What changes whenever a file does. Folders have the default.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp {
    size: u64,
    inode: u64,
    modified: (i64, i64),
    /// Seconds and nanoseconds. No program can set it.
    pub(super) changed: (i64, i64),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

impl Found {
    pub(super) fn has_content(&self) -> bool {
        matches!(self.kind, Kind::File { .. } | Kind::Link)
    }

    fn bare(path: OsString, kind: Kind) -> Self {
        let stamp = Stamp::default();
        Self { path, kind, stamp }
    }
}

pub(super) struct Scan<'a> {
    pub(super) root: &'a Path,
    pub(super) excludes: &'a Path,
    /// The agent's home, from the root, if it is under that.
    pub(super) home: Option<&'a Path>,
    /// What it holds counts as not ignored.
    pub(super) earlier: &'a Manifest,
    pub(super) max_bytes: u64,
    pub(super) cancel: &'a CancellationToken,
}

/// A folder that has yet to be listed.
struct Folder {
    path: OsString,
    mode: u32,
    /// `None` if the folder is ignored itself, and so all that it holds.
    ignores: Option<Arc<Ignores>>,
}

#[derive(Default)]
struct Contents {
    found: Vec<Found>,
    folders: Vec<Folder>,
}

impl Scan<'_> {
    pub(super) fn run(&self) -> io::Result<Listing> {
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let allowance = Allowance {
            entries: AtomicUsize::new(0),
            deadline: Instant::now() + MAX_TIME,
            cancel: self.cancel,
        };
        let mut entries = Vec::new();
        let mut level = vec![Folder {
            path: OsString::new(),
            mode: 0,
            ignores: Some(Ignores::outermost(self.excludes)),
        }];
        while !level.is_empty() {
            let listed: Vec<Contents> = level
                .par_drain(..)
                .map(|folder| self.list(folder, &allowance))
                .collect::<io::Result<_>>()?;
            for contents in listed {
                entries.extend(contents.found);
                level.extend(contents.folders);
            }
        }
        let saved = entries.iter().filter(|found| found.has_content());
        if saved.map(|found| found.stamp.size).sum::<u64>() > self.max_bytes {
            return Err(io::Error::other(format!(
                "the workspace holds more than {} MB. {SHRINK}, or raise `rewind.maxMegabytes`",
                self.max_bytes / MEGABYTE
            )));
        }
        entries.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(Listing { started, entries })
    }

    fn list(&self, folder: Folder, allowance: &Allowance<'_>) -> io::Result<Contents> {
        let (place, is_root) = (self.root.join(&folder.path), folder.path.is_empty());
        let mut contents = Contents::default();
        let entries = fs::read_dir(&place).and_then(|entries| {
            entries
                .take(MAX_ENTRIES + 1)
                .collect::<io::Result<Vec<_>>>()
        });
        let entries = match entries {
            Ok(entries) => entries,
            Err(error) if is_root => return Err(error),
            Err(_) => {
                contents.found.push(Found::bare(folder.path, Kind::LeftOut));
                return Ok(contents);
            }
        };
        allowance.spend(entries.len())?;

        let names = Vec::from_iter(entries.iter().map(DirEntry::file_name));
        let prefix = folder.path.len() + usize::from(!is_root);
        let ignores = folder.ignores.map(|outer| {
            ignores::NAMES
                .into_iter()
                .filter(|wanted| names.iter().any(|name| name == wanted))
                .fold(outer, |outer, name| outer.and(&place.join(name), prefix))
        });
        for (entry, name) in entries.iter().zip(&names) {
            let mut path = OsString::with_capacity(prefix + name.len());
            path.extend([
                &*folder.path,
                OsStr::new(if is_root { "" } else { "/" }),
                name,
            ]);
            // Either can come and go at the root without being any part of the work.
            if is_root && (name == ".git" || is_placeholder(&entry.path())) {
                continue;
            }
            let is_home = self.home.is_some_and(|home| home.as_os_str() == path);
            if is_home || name.eq_ignore_ascii_case(".git") {
                contents.found.push(Found::bare(path, Kind::LeftOut));
            } else {
                self.add(entry, path, ignores.as_ref(), &mut contents);
            }
        }
        if !is_root {
            let kind = Kind::Folder { mode: folder.mode };
            contents.found.push(Found::bare(folder.path, kind));
        }
        Ok(contents)
    }

    fn add(
        &self,
        entry: &DirEntry,
        path: OsString,
        ignores: Option<&Arc<Ignores>>,
        contents: &mut Contents,
    ) {
        let Ok(metadata) = entry.metadata() else {
            return contents.found.push(Found::bare(path, Kind::LeftOut));
        };
        let mode = metadata.mode() & 0o7777;
        let ignores = ignores.filter(|it| !it.cover(path.as_bytes(), metadata.is_dir()));
        let is_wanted = ignores.is_some() || self.earlier.holds(Path::new(&path));
        let kind = match metadata.file_type() {
            kind if kind.is_dir() && is_wanted => {
                let ignores = ignores.cloned();
                return contents.folders.push(Folder {
                    path,
                    mode,
                    ignores,
                });
            }
            kind if kind.is_dir() => return contents.found.push(Found::bare(path, Kind::LeftOut)),
            _ if !is_wanted || metadata.len() > MAX_FILE_BYTES => Kind::LeftOut,
            kind if kind.is_file() => Kind::File { mode },
            kind if kind.is_symlink() => Kind::Link,
            _ => Kind::LeftOut,
        };
        let stamp = Stamp::of(&metadata);
        contents.found.push(Found { path, kind, stamp });
    }
}

/// How much more a scan may do.
struct Allowance<'a> {
    entries: AtomicUsize,
    deadline: Instant,
    cancel: &'a CancellationToken,
}

impl Allowance<'_> {
    fn spend(&self, entries: usize) -> io::Result<()> {
        let excess = if self.entries.fetch_add(entries, Ordering::Relaxed) + entries > MAX_ENTRIES {
            format!("has more than {MAX_ENTRIES} files")
        } else if Instant::now() > self.deadline {
            format!("takes more than {MAX_TIME:?} to list")
        } else {
            return unless_cancelled(self.cancel);
        };
        Err(io::Error::other(format!(
            "the workspace {excess}. {SHRINK}"
        )))
    }
}

pub(super) fn unless_cancelled(cancel: &CancellationToken) -> io::Result<()> {
    match cancel.is_cancelled() {
        true => Err(io::Error::other("it was interrupted")),
        false => Ok(()),
    }
}

pub(super) fn path_of(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}
