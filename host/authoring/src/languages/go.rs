//! Go.

use super::Language;
use crate::files::Files;

pub(super) const GO: Language = Language {
    name: "go",
    template: "sdk/go/template",
    sdk: || Ok(Files::default()),
    recognises: |project| project.has("go.mod"),
    build: |_| anyhow::bail!("this version cannot build Go"),
};
