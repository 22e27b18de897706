//! Puts the repository's built plugins where a scratch user would have them.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use super::Project;

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .canonicalize()
        .unwrap()
}

impl Project {
    /// Copies the plugin in `source`, from the repository's root, to `folder`.
    pub(crate) fn copy_plugin(&self, source: &str, folder: impl AsRef<Path>) -> PathBuf {
        self.share_compiled_code();
        let folder = self.root.join(folder);
        for name in ["plugin.json", "plugin.wasm"] {
            self.write(
                folder.join(name),
                fs::read(repository().join(source).join(name)).unwrap(),
            );
        }
        folder
    }

    /// Copies a plugin among the user's own, untrusted.
    pub(crate) fn add_plugin(&self, source: &str) -> PathBuf {
        self.copy_plugin(
            source,
            self.home
                .join("plugins")
                .join(Path::new(source).file_name().unwrap()),
        )
    }

    pub(crate) fn trust_plugin(&self, name: &str) -> String {
        self.run(&["plugin", "trust", name, "-y"]).success().stdout
    }

    /// Compiling is by far the slowest thing that a test does, so all tests use one cache.
    pub(crate) fn share_compiled_code(&self) {
        let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled");
        let link = self.home.join("cache/compiled");
        if !link.exists() {
            fs::create_dir_all(&shared).unwrap();
            fs::create_dir_all(self.home.join("cache")).unwrap();
            symlink(shared, link).unwrap();
        }
    }
}
