//! Nothing can be mounted on a link, so a protected name that is one is put back instead.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

/// It is put back when this is dropped. What took its place is kept under another name.
pub(super) struct KeptLink {
    pub(super) path: PathBuf,
    pub(super) text: PathBuf,
}

impl Drop for KeptLink {
    fn drop(&mut self) {
        if self.path.read_link().is_ok_and(|text| text == self.text) {
            return;
        }
        let mut aside =
            (1..u32::MAX).map(|n| self.path.with_added_extension(format!("replaced-{n}")));
        if let Some(aside) = aside.find(|path| path.symlink_metadata().is_err()) {
            _ = fs::rename(&self.path, aside);
        }
        _ = symlink(&self.text, &self.path);
    }
}
