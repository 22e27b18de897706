//! Which of the user's files a plugin may read or write.

use std::{fmt, path::Path, sync::OnceLock};

use globset::{Glob, GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

/// A glob from the workspace's root, which it cannot leave.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct WorkspaceGlob {
    glob: Glob,
    /// Compiled on first use, to keep start-up short.
    matcher: OnceLock<GlobMatcher>,
}

impl WorkspaceGlob {
    pub fn matches(&self, relative: &Path) -> bool {
        self.matcher
            .get_or_init(|| self.glob.compile_matcher())
            .is_match(relative)
    }

    /// Whether something in this folder could match, going by the part before the first wildcard.
    pub fn reaches_into(&self, folder: &Path) -> bool {
        let is_literal = |part: &&str| !part.contains(['*', '?', '[', '{', '\\']);
        let parts: Vec<_> = self.glob.glob().split('/').collect();
        let literal: Vec<_> = parts.iter().copied().take_while(is_literal).collect();
        let deep_enough = folder.iter().count() < parts.len() || parts.contains(&"**");
        deep_enough
            && folder
                .iter()
                .zip(literal)
                .all(|(part, wanted)| part == wanted)
    }
}

impl TryFrom<String> for WorkspaceGlob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        const MAX_BYTES: usize = 256;
        let leaves = text.starts_with(['/', '~']) || text.split('/').any(|part| part == "..");
        if leaves || text.is_empty() || text.len() > MAX_BYTES || text.contains(char::is_control) {
            return Err(format!(
                "{text:?} must be a short glob inside the workspace, such as \"docs/**\""
            ));
        }
        let relative = text.trim_start_matches("./");
        let glob = if relative.ends_with('/') {
            format!("{relative}**")
        } else {
            relative.to_owned()
        };
        let glob = GlobBuilder::new(&glob)
            .literal_separator(true)
            .build()
            .map_err(|error| error.to_string())?;
        Ok(Self {
            glob,
            matcher: OnceLock::new(),
        })
    }
}

impl From<WorkspaceGlob> for String {
    fn from(glob: WorkspaceGlob) -> Self {
        glob.to_string()
    }
}

impl PartialEq for WorkspaceGlob {
    fn eq(&self, other: &Self) -> bool {
        self.glob == other.glob
    }
}

impl fmt::Display for WorkspaceGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.glob.fmt(f)
    }
}
