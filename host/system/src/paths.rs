//! Turns a path as someone wrote it into the place that it leads to.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

/// Linux's own limits.
const MAX_LINKS: usize = 40;
const MAX_BYTES: usize = 4096;

/// Follows every link in an absolute path, also one whose target does not exist yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    if path.as_os_str().len() > MAX_BYTES {
        return Err(rustix::io::Errno::NAMETOOLONG.into());
    }
    let mut resolved = PathBuf::new();
    walk(&mut resolved, path, &mut 0)?;
    Ok(resolved)
}

fn walk(resolved: &mut PathBuf, path: &Path, links: &mut usize) -> io::Result<()> {
    for component in path.components() {
        step(resolved, component);
        if let Component::Normal(_) = component
            && let Ok(target) = fs::read_link(&resolved)
        {
            *links += 1;
            if *links > MAX_LINKS {
                return Err(rustix::io::Errno::LOOP.into());
            }
            resolved.pop();
            walk(resolved, &target, links)?;
        }
    }
    Ok(())
}

/// Removes `.` and `..` without looking at the disk.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        step(&mut normal, component);
    }
    normal
}

fn step(path: &mut PathBuf, component: Component<'_>) {
    match component {
        Component::CurDir => {}
        Component::ParentDir => _ = path.pop(),
        other => path.push(other),
    }
}

/// Compares in any letter case, as the usual file systems of macOS do.
pub fn is_under(path: &Path, folder: &Path) -> bool {
    let mut parts = path.iter();
    folder.iter().all(|wanted| {
        parts
            .next()
            .is_some_and(|part| part.eq_ignore_ascii_case(wanted))
    })
}

/// Makes `path` absolute, from the user's home folder if it starts with `~` and else from `base`.
pub(crate) fn absolute(path: &Path, base: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.join(path),
    }
}
