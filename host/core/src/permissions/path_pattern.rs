//! The pattern of a rule about files.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::Effect;

/// What people put between the paths of a list.
const SEPARATORS: [char; 3] = [',', ';', '|'];
/// The library panics on a glob whose regex is too large.
const MAX_GLOB_BYTES: usize = 4096;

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
    /// Matches at any depth, as a name in a .gitignore does, and outside the folder too.
    Anywhere(GlobMatcher),
}

impl PathPattern {
    /// One pattern for each place that `pattern` names.
    pub(super) fn parse(
        pattern: &str,
        effect: Effect,
        anchors: &dyn Anchors,
    ) -> Result<Vec<Self>, String> {
        require_one_path(pattern)?;
        let ignore_case = effect == Effect::Deny;
        let compile = |glob: &str| compile_glob(glob, ignore_case);
        let name = pattern.trim_end_matches('/');
        let is_name = !name.contains('/') && !["", "~", ".", ".."].contains(&name);
        let (folder, rest) = match pattern.find(['*', '?', '[', '{', '\\']) {
            _ if effect == Effect::Deny && (is_name || name.starts_with("**/")) => {
                let name = name.trim_start_matches("**/").trim_end_matches("/**");
                ("", Rest::Anywhere(compile(&format!("**/{name}"))?))
            }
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

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// A pattern that matches a folder covers all that is in it.
    pub(super) fn covers(&self, path: &Path) -> bool {
        match (&self.rest, self.below_folder(path)) {
            (Rest::Anywhere(glob), below) => matches_or_is_inside(glob, below.unwrap_or(path)),
            (_, None) => false,
            (Rest::Everything, Some(_)) => true,
            (Rest::Glob(glob), Some(below)) => matches_or_is_inside(glob, below),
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

/// A glob in which only `**` crosses folders. An error is a clause.
pub fn compile_glob(glob: &str, ignore_case: bool) -> Result<GlobMatcher, String> {
    if glob.len() > MAX_GLOB_BYTES {
        return Err(format!("it is longer than {MAX_GLOB_BYTES} bytes"));
    }
    let glob = GlobBuilder::new(glob)
        .literal_separator(true)
        .case_insensitive(ignore_case)
        .build()
        .map_err(|error| error.kind().to_string())?;
    Ok(glob.compile_matcher())
}

/// The pattern that names `path` and nothing beside it.
pub(super) fn exactly(path: &str) -> String {
    let mut pattern = globset::escape(path).replace('\\', r"\\");
    for separator in SEPARATORS {
        pattern = pattern.replace(separator, &format!("[{separator}]"));
    }
    // These mean something only at the start of a pattern.
    if pattern.starts_with(['~', '$', '"', '\'']) {
        pattern.insert_str(0, "./");
    }
    pattern
}

fn matches_or_is_inside(glob: &GlobMatcher, path: &Path) -> bool {
    path.ancestors()
        .any(|path| !path.as_os_str().is_empty() && glob.is_match(path))
}

/// Refuses what would be taken for an odd file name, and so would match nothing.
fn require_one_path(pattern: &str) -> Result<(), String> {
    let variable = pattern.strip_prefix('$');
    if variable.is_some_and(|name| name.starts_with(|c: char| c == '{' || c.is_uppercase())) {
        return Err("variables are not expanded, but `~` is the home folder".to_owned());
    }
    let mut depth = 0_usize;
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            // The first character of a class may be `]`.
            '[' => _ = characters.by_ref().skip(1).find(|&c| c == ']'),
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && SEPARATORS.contains(&character) => {
                return Err(format!(
                    "each path needs a rule of its own, and `{character}` in a name is \
                     written `[{character}]`"
                ));
            }
            _ => {}
        }
    }
    Ok(())
}
