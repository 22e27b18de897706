//! Where a search starts, and which files under that it wants.

use std::path::Path;

use agent_core::{
    ToolError,
    permissions::{Target, compile_glob},
};
use globset::GlobMatcher;

use crate::Toolkit;

pub(super) struct Scope {
    /// It includes the folders that the pattern starts with, so the gate judges where they lead.
    pub(super) start: Target,
    pub(super) max_depth: Option<usize>,
    filter: Option<Filter>,
}

struct Filter {
    glob: GlobMatcher,
    by_name: bool,
    negated: bool,
}

impl Scope {
    pub(super) fn new(
        path: Option<&str>,
        pattern: Option<&str>,
        toolkit: &Toolkit,
    ) -> Result<Self, ToolError> {
        let path = path.filter(|path| !path.is_empty()).unwrap_or(".");
        let pattern = pattern.unwrap_or_default();
        if let Some(unwanted) = pattern.strip_prefix('!') {
            return Ok(Self {
                start: toolkit.target(path)?,
                max_depth: None,
                filter: Some(Filter::new(unwanted, !unwanted.contains('/'), true)?),
            });
        }
        let (folder, glob) = split_folder(pattern);
        let start = if folder.starts_with('/') || folder.starts_with("~/") {
            toolkit.target(folder)?
        } else {
            toolkit.target(&format!("{path}/{folder}"))?
        };
        if glob.is_empty() {
            return Ok(Self {
                start,
                max_depth: None,
                filter: None,
            });
        }
        let by_name = !pattern.contains('/');
        let any_depth = by_name || glob.contains("**");
        Ok(Self {
            start,
            max_depth: (!any_depth).then(|| glob.split('/').count()),
            filter: Some(Filter::new(glob, by_name, false)?),
        })
    }

    pub(super) fn wants(&self, file: &Path) -> bool {
        let Some(filter) = &self.filter else {
            return true;
        };
        let matched = match file.strip_prefix(&self.start.path) {
            Ok(below) if !filter.by_name && file != self.start.path => below,
            _ => Path::new(file.file_name().unwrap_or_default()),
        };
        filter.glob.is_match(matched) != filter.negated
    }
}

impl Filter {
    fn new(pattern: &str, by_name: bool, negated: bool) -> Result<Self, ToolError> {
        if pattern.split(['/', '{', ',', '}']).any(|part| part == "..") {
            return Err(ToolError(
                "A glob cannot have `..` after a wildcard. Put the folder in `path`.".to_owned(),
            ));
        }
        let glob = compile_glob(pattern, false).map_err(|error| {
            ToolError(format!(
                "Bad glob: {error}. Write one such as `src/**/*.{{js,ts}}`."
            ))
        })?;
        Ok(Self {
            glob,
            by_name,
            negated,
        })
    }
}

/// Splits off the folders before the first wildcard.
fn split_folder(pattern: &str) -> (&str, &str) {
    let wildcard = pattern.find(['*', '?', '[', '{', '\\']);
    let literal = &pattern[..wildcard.unwrap_or(pattern.len())];
    match pattern.split_at(literal.rfind('/').map_or(0, |slash| slash + 1)) {
        (_, "." | "..") => (pattern, ""),
        split => split,
    }
}
