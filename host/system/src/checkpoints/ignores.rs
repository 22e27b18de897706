//! The ignore files that apply in a folder.

use std::{iter, path::Path, sync::Arc};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::files;

/// The later one wins.
pub(super) const NAMES: [&str; 2] = [".gitignore", ".ignore"];
const MAX_BYTES: u64 = 1_000_000;

pub(super) struct Ignores {
    patterns: Gitignore,
    /// The length of the patterns' folder at the start of a path, with its slash.
    prefix: usize,
    outer: Option<Arc<Self>>,
}

impl Ignores {
    /// The user's global list, and over it the repository's `excludes`.
    pub(super) fn outermost(excludes: &Path) -> Arc<Self> {
        let global = Self {
            patterns: GitignoreBuilder::new(".").build_global().0,
            prefix: 0,
            outer: None,
        };
        Arc::new(global).and(excludes, 0)
    }

    /// As in git, a file or a line that cannot be read is passed over.
    pub(super) fn and(self: Arc<Self>, file: &Path, prefix: usize) -> Arc<Self> {
        let bytes = files::read_path(file, MAX_BYTES).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let mut builder = GitignoreBuilder::new(".");
        for line in text.trim_start_matches('\u{feff}').lines() {
            _ = builder.add_line(None, line);
        }
        match builder.build() {
            Ok(patterns) if !patterns.is_empty() => Arc::new(Self {
                patterns,
                prefix,
                outer: Some(self),
            }),
            _ => self,
        }
    }

    /// `path` is from the workspace's root.
    pub(super) fn cover(&self, path: &[u8], is_folder: bool) -> bool {
        iter::successors(Some(self), |ignores| ignores.outer.as_deref())
            .map(|it| {
                let below = super::scan::path_of(&path[it.prefix..]);
                it.patterns.matched(below, is_folder)
            })
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}
