//! Whole folders, written and replaced in one step.

use std::{
    fs::{self, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::Path,
};

use rustix::fs::{CWD, RenameFlags, renameat_with};

/// Makes `folder` hold what `fill` writes, in place of whatever it held. At every instant it is
/// whole, old or new.
pub fn replace(folder: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let parent = folder.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(parent)?;
    // Its name starts with a dot, so nothing takes it for a finished folder.
    let draft = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o777))
        .tempdir_in(parent)?;
    fill(draft.path())?;
    if folder.symlink_metadata().is_err() {
        return fs::rename(draft.path(), folder);
    }
    // The old content goes with the draft.
    renameat_with(CWD, draft.path(), CWD, folder, RenameFlags::EXCHANGE)?;
    Ok(())
}
