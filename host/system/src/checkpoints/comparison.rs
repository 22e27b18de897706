//! How the files differ from an earlier snapshot, and how much of that can be taken back.

use std::{
    collections::{BTreeSet, HashSet},
    io::{self, Read},
    path::{Path, PathBuf},
};

use super::{
    git::{Git, Running},
    manifest::{FILES, Manifest, Node},
    scan::Stamp,
};

const MAX_PATCH_FILES: usize = 300;
const MAX_PATCH_BYTES: usize = 300_000;

pub struct Comparison {
    then: String,
    now: String,
    /// Each folder comes before what it holds.
    pub(super) differences: Vec<Difference>,
    left_out: Vec<PathBuf>,
    unopened: Vec<PathBuf>,
}

pub(super) struct Difference {
    pub(super) path: PathBuf,
    pub(super) then: Option<Node>,
    pub(super) now: Option<Node>,
}

pub struct Change<'a> {
    /// From the workspace's root.
    pub path: &'a Path,
    pub is_folder: bool,
    pub since: Since,
}

/// What has happened to a path since the earlier snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Since {
    Created,
    Changed,
    Deleted,
}

impl Comparison {
    pub(super) fn between(then: &Manifest, now: &Manifest) -> Self {
        let paths = BTreeSet::from_iter(then.nodes.keys().chain(now.nodes.keys()));
        let (mut differences, mut left_out) = (Vec::new(), Vec::new());
        // The folders with something in them that a restore leaves.
        let mut occupied = HashSet::new();
        let mut unopened = Vec::new();
        for path in paths.into_iter().rev() {
            let (old, new) = (then.nodes.get(path), now.nodes.get(path));
            if old == new {
                // Only a folder has no stamp.
                if old == Some(&Node::LeftOut(Stamp::default())) && !path.ends_with(".git") {
                    unopened.push(path.clone());
                }
                continue;
            }
            let is_unknown = then.leaves_out(path) || now.leaves_out(path);
            let is_stuck = occupied.contains(path.as_path()) && !is_folder(old);
            if !is_unknown && !is_stuck {
                differences.push(Difference {
                    path: path.clone(),
                    then: old.cloned(),
                    now: new.cloned(),
                });
                continue;
            }
            if new.is_some() {
                occupied.extend(path.parent());
            }
            let is_named = [old, new]
                .iter()
                .any(|it| matches!(it, Some(Node::LeftOut(_))));
            if is_named || (is_stuck && old.is_some()) {
                left_out.push(path.clone());
            }
        }
        differences.reverse();
        left_out.reverse();
        unopened.reverse();
        Self {
            then: then.id.clone(),
            now: now.id.clone(),
            differences,
            left_out,
            unopened,
        }
    }

    /// The id of the snapshot of the files as they are.
    pub fn now(&self) -> &str {
        &self.now
    }

    /// The paths that may have changed, but that one of the snapshots leaves out.
    pub fn left_out(&self) -> &[PathBuf] {
        &self.left_out
    }

    /// The folders that both snapshots leave out, so that anything in them may have changed.
    pub fn unopened(&self) -> &[PathBuf] {
        &self.unopened
    }

    /// A folder that came or went is named only if nothing in it is.
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let differences = self.differences.iter().enumerate();
        differences.filter_map(|(index, Difference { path, then, now })| {
            let since = match (then, now) {
                (None, _) => Since::Created,
                (_, None) => Since::Deleted,
                _ => Since::Changed,
            };
            let next = self.differences.get(index + 1);
            let is_implied = next.is_some_and(|next| next.path.starts_with(path));
            (since == Since::Changed || !is_implied).then(|| Change {
                path,
                is_folder: is_folder(then.as_ref().or(now.as_ref())),
                since,
            })
        })
    }

    pub(super) fn patch(&self, git: &Git) -> io::Result<(String, bool)> {
        let has_content = |node: &Option<Node>| node.is_some() && !is_folder(node.as_ref());
        let files = self.differences.iter();
        let files = files.filter(|it| has_content(&it.then) || has_content(&it.now));
        let paths = Vec::from_iter(files.map(|it| Path::new(FILES).join(&it.path)));
        if paths.is_empty() {
            return Ok((String::new(), true));
        }
        let mut diff = Running::start(
            git.command()
                .args(["diff-tree", "-p", "-M", &format!("--relative={FILES}/")])
                .args([&*self.then, &*self.now, "--"])
                .args(paths.iter().take(MAX_PATCH_FILES)),
        )?;
        let mut patch = Vec::new();
        let mut start = diff.output.by_ref().take(MAX_PATCH_BYTES as u64);
        let is_cut = start.read_to_end(&mut patch)? == MAX_PATCH_BYTES;
        if !is_cut {
            diff.finish()?;
        }
        let is_whole = !is_cut && paths.len() <= MAX_PATCH_FILES;
        Ok((String::from_utf8_lossy(&patch).into_owned(), is_whole))
    }
}

pub(super) fn is_folder(node: Option<&Node>) -> bool {
    matches!(node, Some(Node::Folder { .. }))
}
