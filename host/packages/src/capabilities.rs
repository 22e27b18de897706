//! What a manifest asks to be allowed.

use std::{fmt, path::Path, sync::OnceLock};

use globset::{Glob, GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

/// The default is nothing. An unknown key is an error, since the user could not be told its effect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Capabilities {
    pub read: Vec<WorkspaceGlob>,
}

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
