//! A plugin's folder as source code, and `agent plugin build`.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use agent_packages::{MANIFEST, PackageError};
use agent_system::jsonc;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{Language, files, languages::Output};

/// Where a plugin's folder keeps its copy of the SDK. Each build brings that up to date.
pub(crate) const SDK_FOLDER: &str = ".agent-sdk";

pub(crate) struct Project {
    /// Absolute.
    pub(crate) folder: PathBuf,
    /// The manifest's `main`, which need not exist yet.
    pub(crate) main: String,
}

impl Project {
    pub(crate) fn has(&self, path: &str) -> bool {
        self.folder.join(path).exists()
    }

    /// A folder for intermediate files, which are no part of the plugin. It lasts between builds.
    pub(crate) fn scratch(&self) -> Result<PathBuf> {
        let folder = self.folder.join("target");
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(folder)
    }
}

/// What came of a build.
pub enum Built {
    /// The manifest's `main`, and its size in bytes.
    Main(String, u64),
    /// The plugin runs as it is.
    Nothing,
}

/// Runs the toolchain of the plugin in `folder`, whose messages go to standard error. A build that
/// fails leaves the last component in place.
pub fn build(folder: &Path) -> Result<Built> {
    let Some(main) = main_of(folder)? else {
        return Ok(Built::Nothing);
    };
    let folder = folder.canonicalize()?;
    let project = Project { folder, main };
    let path = project.folder.join(&project.main);
    match (Language::of(&project)?.build)(&project)? {
        Output::Component(bytes) => files::update(&path, &bytes)?,
        Output::InPlace => {}
        Output::Nothing => return Ok(Built::Nothing),
    }
    let built = fs::metadata(&path).with_context(|| {
        let main = &project.main;
        format!("the build did not make {main}. Have it write that file, or correct `main`")
    })?;
    Ok(Built::Main(project.main, built.len()))
}

/// The rest of the manifest is left to `check`, so that a plugin can be built before it is whole.
fn main_of(folder: &Path) -> Result<Option<String>> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with `name`, `version` and `main`")]
    struct Manifest {
        main: Option<String>,
    }
    let path = folder.join(MANIFEST);
    ensure!(path.is_file(), PackageError::NoManifest(folder.to_owned()));
    let manifest: Manifest =
        jsonc::parse(&path, &files::read(&path)?).map_err(PackageError::Manifest)?;
    if let Some(main) = &manifest.main {
        let is_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        ensure!(
            Path::new(main).components().all(is_inside),
            "`main` in {} leads outside the plugin's folder. Name a file such as plugin.wasm",
            path.display()
        );
    }
    Ok(manifest.main)
}
