//! The pattern of a rule about files.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::Effect;

/// What the paths in rules are relative to.
pub trait Anchors {
    /// The absolute forms of a path: as written, and with links followed. It may start with `~`,
    /// and a relative one starts at the workspace's root.
    fn anchor(&self, path: &str) -> [PathBuf; 2];
}

#[derive(Clone, Debug)]
pub(super) struct PathPattern {
    /// The part before the first wildcard.
    folder: PathBuf,
    rest: Rest,
    ignore_case: bool,
}

#[derive(Clone, Debug)]
enum Rest {
    Everything,
    /// Matches paths from the folder.
    Glob(GlobMatcher),
    /// Matches a name at any depth, as in a .gitignore, and outside the folder too.
    Name(GlobMatcher),
}

impl PathPattern {
    /// One pattern for each place that `pattern` names.
    pub(super) fn parse(
        pattern: &str,
        effect: Effect,
        anchors: &dyn Anchors,
    ) -> Result<Vec<Self>, globset::Error> {
        let ignore_case = effect == Effect::Deny;
        let compile = |glob| {
            let glob = GlobBuilder::new(glob)
                .literal_separator(true)
                .case_insensitive(ignore_case)
                .build()?;
            Ok::<_, globset::Error>(glob.compile_matcher())
        };
        let name = pattern.trim_end_matches('/');
        let is_name = !name.contains('/') && !["", "~", ".", ".."].contains(&name);
        let (folder, rest) = match pattern.find(['*', '?', '[', '{', '\\']) {
            _ if is_name && effect == Effect::Deny => ("", Rest::Name(compile(name)?)),
            None => (pattern, Rest::Everything),
            Some(wildcard) => {
                let split = pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
                match name.split_at(split) {
                    (folder, "**") => (folder, Rest::Everything),
                    (folder, glob) => (folder, Rest::Glob(compile(glob)?)),
                }
            }
        };
        let mut folders = anchors.anchor(folder).to_vec();
        // Whoever can make a link in the workspace must not be able to move an allow rule with it.
        if effect == Effect::Allow && !pattern.starts_with(['/', '~']) {
            folders.truncate(1);
        }
        folders.dedup();
        Ok(folders
            .into_iter()
            .map(|folder| Self {
                folder,
                rest: rest.clone(),
                ignore_case,
            })
            .collect())
    }

    /// A pattern that matches a folder covers all that is in it.
    pub(super) fn covers(&self, path: &Path) -> bool {
        match (&self.rest, self.below_folder(path)) {
            (Rest::Name(name), below) => {
                below.unwrap_or(path).iter().any(|part| name.is_match(part))
            }
            (_, None) => false,
            (Rest::Everything, Some(_)) => true,
            (Rest::Glob(glob), Some(below)) => below
                .ancestors()
                .any(|path| !path.as_os_str().is_empty() && glob.is_match(path)),
        }
    }

    fn below_folder<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let mut parts = path.iter();
        let starts_with_folder = self.folder.iter().all(|wanted| {
            parts.next().is_some_and(|part| {
                part == wanted || (self.ignore_case && part.eq_ignore_ascii_case(wanted))
            })
        });
        starts_with_folder.then_some(parts.as_path())
    }
}
