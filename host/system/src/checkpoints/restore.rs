//! Puts files back as an earlier snapshot has them.

use std::{
    collections::BTreeMap,
    fs::{self, Permissions},
    io::{self, Write},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::{
    comparison::{Comparison, Difference, is_folder},
    git::{Git, Running},
    manifest::Node,
    scan,
};
use crate::{files, sandbox::is_placeholder};

const OWNERS_RIGHTS: u32 = 0o700;

/// One path's failure does not stop the rest. Returns a line for each.
pub(super) fn restore(git: &Git, root: &Path, comparison: &Comparison) -> io::Result<Vec<String>> {
    let mut restore = Restore {
        root,
        objects: git.start(&["cat-file", "--batch"])?,
        modes: BTreeMap::new(),
    };
    let mut failures = BTreeMap::new();
    let mut note = |path: &Path, outcome: io::Result<()>| {
        if let Err(error) = outcome {
            failures.entry(path.to_owned()).or_insert(error);
        }
    };
    for difference in comparison.differences.iter().rev() {
        note(&difference.path, restore.clear(difference));
    }
    for difference in &comparison.differences {
        note(&difference.path, restore.put_back(difference));
    }
    for (folder, &mode) in restore.modes.iter().rev() {
        let place = root.join(folder);
        if is_real_folder(&place) {
            note(
                folder,
                fs::set_permissions(place, Permissions::from_mode(mode)),
            );
        }
    }
    let lines = failures.iter();
    Ok(Vec::from_iter(lines.map(|(path, error)| {
        format!("{}: {error}", path.display())
    })))
}

struct Restore<'a> {
    root: &'a Path,
    objects: Running,
    /// What folders end up with. A read-only one must first be filled.
    modes: BTreeMap<PathBuf, u32>,
}

impl Restore<'_> {
    /// Removes what a rename could not replace.
    fn clear(&mut self, Difference { path, then, now }: &Difference) -> io::Result<()> {
        let removed = match (now, is_folder(then.as_ref())) {
            (None, _) | (Some(Node::Folder { .. }), true) => return Ok(()),
            // An open sandbox protects the name only for as long as the folder is there.
            _ if then.is_none() && self.is_placeholder(path) => return Ok(()),
            (Some(Node::Folder { .. }), false) => fs::remove_dir(self.reach(path)?),
            (_, false) if matches!(then, Some(Node::File { .. })) => return Ok(()),
            _ => fs::remove_file(self.reach(path)?),
        };
        files::optional(removed).map(drop)
    }

    fn put_back(&mut self, Difference { path, then, now }: &Difference) -> io::Result<()> {
        match then {
            Some(Node::Folder { mode }) => {
                if !is_folder(now.as_ref()) && !self.is_placeholder(path) {
                    fs::create_dir(self.reach(path)?)?;
                }
                self.modes.insert(path.clone(), *mode);
            }
            Some(Node::File { blob, mode }) => {
                let place = self.reach(path)?;
                let mut draft = NamedTempFile::new_in(place.parent().unwrap_or(self.root))?;
                draft.write_all(&self.objects.object(blob)?)?;
                let permissions = Permissions::from_mode(*mode);
                draft.as_file().set_permissions(permissions)?;
                draft.persist(place)?;
            }
            Some(Node::Link { blob }) => {
                let target = self.objects.object(blob)?;
                symlink(scan::path_of(&target), self.reach(path)?)?;
            }
            Some(Node::LeftOut(_)) | None => {}
        }
        Ok(())
    }

    fn is_placeholder(&self, path: &Path) -> bool {
        path.iter().count() == 1 && is_placeholder(&self.root.join(path))
    }

    /// Where `path` is, once its folder is known to be writable and not to lead elsewhere.
    fn reach(&mut self, path: &Path) -> io::Result<PathBuf> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let place = self.root.join(folder);
        if !is_real_folder(&place) {
            return Err(io::Error::other("its folder is gone, or is now a link"));
        }
        let mode = fs::metadata(&place)?.permissions().mode() & 0o7777;
        if mode & OWNERS_RIGHTS != OWNERS_RIGHTS {
            fs::set_permissions(&place, Permissions::from_mode(mode | OWNERS_RIGHTS))?;
            self.modes.entry(folder.to_owned()).or_insert(mode);
        }
        Ok(self.root.join(path))
    }
}

fn is_real_folder(place: &Path) -> bool {
    place.is_dir() && place.canonicalize().is_ok_and(|real| real == place)
}
