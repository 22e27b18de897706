//! Python.

use super::Language;
use crate::files::Files;

pub(super) const PYTHON: Language = Language {
    name: "python",
    template: "sdk/python/template",
    sdk: || Ok(Files::default()),
    recognises: |project| project.has("plugin.py"),
    build: |_| anyhow::bail!("this version cannot build Python"),
};
