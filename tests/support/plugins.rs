//! Puts the repository's built plugins where a scratch user would have them.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::Project;

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .canonicalize()
        .unwrap()
}

fn manifest(folder: &Path, description: &str, main: &str, fields: Value) -> Value {
    let name = folder.file_name().unwrap().to_str().unwrap();
    let mut manifest =
        json!({ "name": name, "version": "1.0.0", "description": description, "main": main });
    for (key, value) in fields.as_object().unwrap() {
        manifest[key] = value.clone();
    }
    manifest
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

    /// Writes the scriptable guest among the user's own plugins, untrusted. `fields` are added to
    /// its manifest, and `script` is its `probe.json`.
    pub(crate) fn probe(&self, name: &str, fields: Value, script: Value) -> PathBuf {
        self.probe_at(self.home.join("plugins").join(name), fields, script)
    }

    /// Like `probe`, in any folder, after which it is named.
    pub(crate) fn probe_at(
        &self,
        folder: impl AsRef<Path>,
        fields: Value,
        script: Value,
    ) -> PathBuf {
        let folder = self.copy_plugin("tests/guests/probe", folder);
        let manifest = manifest(&folder, "A probe.", "plugin.wasm", fields);
        self.write(folder.join("plugin.json"), format!("{manifest:#}"));
        self.write(folder.join("probe.json"), script.to_string());
        folder
    }

    pub(crate) fn trusted_probe(&self, name: &str, fields: Value, script: Value) -> PathBuf {
        let folder = self.probe(name, fields, script);
        self.trust_plugin(name);
        folder
    }

    /// Writes a script plugin, named after its folder. `fields` are added to its manifest.
    pub(crate) fn script_at(
        &self,
        folder: impl AsRef<Path>,
        fields: Value,
        source: &str,
    ) -> PathBuf {
        self.share_compiled_code();
        let folder = self.root.join(folder);
        let manifest = manifest(&folder, "A script.", "plugin.js", fields);
        self.write(folder.join(manifest["main"].as_str().unwrap()), source);
        self.write(folder.join("plugin.json"), manifest.to_string());
        folder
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
