//! A layout, as arguments for bubblewrap.

use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::ground::Ground;
use crate::sandbox::layout::{Exposure, Layout};

pub(super) const TEMPORARY: &str = "/tmp";

pub(super) fn arrange(bwrap: &mut Command, layout: &Layout, ground: &Ground) {
    bwrap.args(["--unshare-user", "--unshare-ipc", "--unshare-uts"]);
    // Root would otherwise keep the right to undo the mounts.
    bwrap.args(["--cap-drop", "ALL"]);
    if !layout.processes {
        // As the first process, the server can be neither killed nor stopped from inside.
        bwrap.args(["--unshare-pid", "--as-pid-1"]);
    }
    let mut places = with_room_in_temporary(layout).places;
    match places.remove(Path::new("/")) {
        Some(Exposure::Writable) => bwrap.args(["--bind", "/", "/"]),
        Some(Exposure::Hidden) => bwrap,
        _ => bwrap.args(["--ro-bind", "/", "/"]),
    };
    bwrap.args(["--dev", "/dev", "--proc", "/proc"]);
    bwrap.arg("--bind").arg(ground.temporary()).arg(TEMPORARY);
    let mut emptied = Vec::new();
    let mut places = places.iter().peekable();
    while let Some((path, exposure)) = places.next() {
        match exposure {
            Exposure::Writable => bwrap.arg("--bind").arg(path),
            Exposure::ReadOnly => bwrap.arg("--ro-bind").arg(path),
            Exposure::Hidden if path.is_dir() => {
                let is_passage = places.peek().is_some_and(|next| next.0.starts_with(path));
                emptied.push(path);
                bwrap.args(["--perms", if is_passage { "0555" } else { "0" }, "--tmpfs"])
            }
            Exposure::Hidden => bwrap.arg("--ro-bind").arg(ground.mask()),
        };
        bwrap.arg(path);
    }
    // Only now, since the places inside them needed mount points.
    for path in emptied {
        bwrap.arg("--remount-ro").arg(path);
    }
}

/// Shows again what programs need of the machine's `/tmp`. Each way into that starts at a mount,
/// which no command can replace with a link for the next cell to follow.
fn with_room_in_temporary(layout: &Layout) -> Layout {
    let mut shown = layout.clone();
    if shown.places.contains_key(Path::new(TEMPORARY)) {
        return shown;
    }
    for folder in layout.needed.iter().filter(|it| entrance(it).is_some()) {
        if shown.exposure(folder).is_none() {
            shown.places.insert(folder.clone(), Exposure::ReadOnly);
        }
    }
    let entrances = Vec::from_iter(shown.places.keys().filter_map(|place| entrance(place)));
    for entrance in entrances {
        shown.places.entry(entrance).or_insert(Exposure::Hidden);
    }
    shown
}

/// `/tmp/a` for `/tmp/a/b`.
fn entrance(path: &Path) -> Option<PathBuf> {
    let first = path.strip_prefix(TEMPORARY).ok()?.iter().next()?;
    Some(Path::new(TEMPORARY).join(first))
}
