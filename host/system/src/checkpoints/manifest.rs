//! What a snapshot holds: a tree of files, and notes on all that a git tree cannot say.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    git::Git,
    scan::{self, Kind, Listing, Stamp},
};

pub(super) const FILES: &str = "files";
pub(super) const NOTES: &str = "notes";

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) enum Note {
    /// Of a file whose mode is neither of git's two.
    Mode(u32),
    Folder(u32),
    LeftOut(Stamp),
}

type Notes<'a> = Vec<(Cow<'a, OsStr>, Note)>;

pub(super) fn notes(listing: &Listing) -> Notes<'_> {
    let notes = listing.entries.iter().filter_map(|found| {
        let note = match found.kind {
            Kind::Link
            | Kind::File {
                mode: 0o644 | 0o755,
            } => return None,
            Kind::File { mode } => Note::Mode(mode),
            Kind::Folder { mode } => Note::Folder(mode),
            Kind::LeftOut => Note::LeftOut(found.stamp),
        };
        Some((Cow::Borrowed(&*found.path), note))
    });
    notes.collect()
}

#[derive(Clone, PartialEq)]
pub(super) enum Node {
    File { blob: String, mode: u32 },
    Link { blob: String },
    Folder { mode: u32 },
    LeftOut(Stamp),
}

#[derive(Default)]
pub(super) struct Manifest {
    pub(super) id: String,
    pub(super) nodes: BTreeMap<PathBuf, Node>,
}

impl Manifest {
    pub(super) fn read(git: &Git, id: &str) -> io::Result<Self> {
        let notes = read_notes(git, id)?;
        let tree = git.output(&["ls-tree", "-r", "-z", id, "--", FILES])?;
        let mut nodes = BTreeMap::from_iter(tree.split(|&byte| byte == 0).filter_map(parse_row));
        for (path, note) in notes {
            let path = PathBuf::from(path.into_owned());
            match (note, nodes.get_mut(&path)) {
                (Note::Mode(whole), Some(Node::File { mode, .. })) => *mode = whole,
                (Note::Mode(_), _) => {}
                (Note::Folder(mode), _) => _ = nodes.insert(path, Node::Folder { mode }),
                (Note::LeftOut(stamp), _) => _ = nodes.insert(path, Node::LeftOut(stamp)),
            }
        }
        let id = id.to_owned();
        Ok(Self { id, nodes })
    }

    pub(super) fn holds(&self, path: &Path) -> bool {
        !matches!(self.nodes.get(path), None | Some(Node::LeftOut(_)))
    }

    /// Whether `path` or a folder above it was left out, so that what it was like is unknown.
    pub(super) fn leaves_out(&self, path: &Path) -> bool {
        let nearest = path.ancestors().find_map(|path| self.nodes.get(path));
        matches!(nearest, Some(Node::LeftOut(_)))
    }
}

fn read_notes(git: &Git, id: &str) -> io::Result<Notes<'static>> {
    let gone = || {
        io::Error::other(
            "their snapshot is no longer kept. Choose a later turn, or rewind only the \
             conversation",
        )
    };
    // It comes from a session's file.
    if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(gone());
    }
    let mut objects = git.start(&["cat-file", "--batch"])?;
    let notes = objects
        .object(&format!("{id}:{NOTES}"))
        .map_err(|_| gone())?;
    postcard::from_bytes(&notes).map_err(|_| gone())
}

/// `MODE blob ID`, a tab, and the path.
fn parse_row(row: &[u8]) -> Option<(PathBuf, Node)> {
    let (facts, path) = row.split_at(row.iter().position(|&byte| byte == b'\t')?);
    let (mode, blob) = str::from_utf8(facts).ok()?.split_once(" blob ")?;
    let blob = blob.to_owned();
    let node = match mode {
        "120000" => Node::Link { blob },
        "100755" => Node::File { blob, mode: 0o755 },
        _ => Node::File { blob, mode: 0o644 },
    };
    let path = scan::path_of(&path[1..]).strip_prefix(FILES).ok()?;
    Some((path.to_owned(), node))
}
