//! What differs from one language to the next.

mod c;
mod go;
mod js;
mod python;
mod rust;

use anyhow::{Context, Result};

use crate::{files::Files, project::Project};

pub struct Language {
    /// As `--lang` takes it.
    pub name: &'static str,
    /// The folder of this repository that `new` copies, with the plugin's name for `{{name}}`.
    pub(crate) template: &'static str,
    /// What `new` writes besides, by path from the plugin's folder.
    pub(crate) sdk: fn() -> Result<Files>,
    pub(crate) recognises: fn(&Project) -> bool,
    pub(crate) build: fn(&Project) -> Result<Output>,
}

/// What a language's build leaves.
pub(crate) enum Output {
    /// To be written to `main`.
    Component(Vec<u8>),
    /// The toolchain has written `main` itself.
    InPlace,
    /// The plugin runs as it is.
    Nothing,
}

impl Language {
    /// A plugin is in the first that recognises it. Stray Python and C files are common in other
    /// languages' folders, so those two come last.
    pub const ALL: [&Self; 5] = [&js::JS, &rust::RUST, &go::GO, &python::PYTHON, &c::C];

    /// Whether a new plugin runs with no build.
    pub fn is_script(&self) -> bool {
        self.name == js::JS.name
    }

    pub(crate) fn of(project: &Project) -> Result<&'static Self> {
        let mut all = Self::ALL.into_iter();
        all.find(|it| (it.recognises)(project)).with_context(|| {
            format!(
                "cannot tell the language of {}: it has no Cargo.toml, go.mod, plugin.py or \
                 plugin.c. Start from `agent plugin new`, or make {} with your own toolchain",
                project.folder.display(),
                project.main
            )
        })
    }
}
