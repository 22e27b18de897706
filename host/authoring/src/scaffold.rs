//! `agent plugin new`, and `agent plugin wit`.

use std::path::Path;

use agent_packages::Name;
use anyhow::{Context, Result, ensure};

use crate::{Language, files::Files, wit};

/// Stands for the plugin's name in a template.
const PLACEHOLDER: &str = "{{name}}";

/// A plugin that has just been written.
pub struct Created {
    pub name: String,
    /// Whether that differs from the folder's name, which no plugin could have.
    pub is_renamed: bool,
}

/// Writes a working plugin into `folder`, after which it is named.
pub fn create(folder: &Path, language: &Language) -> Result<Created> {
    let whole = folder
        .canonicalize()
        .or_else(|_| std::path::absolute(folder))?;
    let given = whole.file_name().unwrap_or_default().to_string_lossy();
    let name = name_from(&given).with_context(|| {
        format!("no plugin name can be made of {given:?}. Put a-z or 0-9 in the folder's name")
    })?;
    let mut files = (language.sdk)()?;
    for (path, bytes) in Files::embedded(language.template).iter() {
        // Cargo would take a template for a package, if its manifest had its own name.
        let path = path.strip_suffix(".in").unwrap_or(path);
        files.insert(path, str::from_utf8(bytes)?.replace(PLACEHOLDER, &name));
    }
    write_new(&files, folder)?;
    Ok(Created {
        is_renamed: *name != given,
        name: name.to_string(),
    })
}

/// Writes the WIT files into `folder`, and returns the name of their world.
pub fn export_wit(folder: &Path) -> Result<&'static str> {
    write_new(&wit::files(), folder)?;
    Ok(wit::WORLD)
}

/// Writes nothing if any of the files is there already.
fn write_new(files: &Files, folder: &Path) -> Result<()> {
    let shown = folder.display();
    ensure!(
        folder.is_dir() || !folder.exists(),
        "{shown} is a file. Name a new folder"
    );
    let is_taken = |path: &&str| folder.join(path).symlink_metadata().is_ok();
    let paths = files.iter().map(|(path, _)| path);
    // The shortest path is the one that the user is likeliest to know.
    match paths.filter(is_taken).min_by_key(|path| path.len()) {
        Some(path) => anyhow::bail!(
            "{shown} already has {path}, so nothing was written. Name a new or empty folder"
        ),
        None => files.write_to(folder),
    }
}

fn name_from(folder: &str) -> Option<Name> {
    let lower = folder.to_lowercase();
    Name::try_from(lower.clone()).ok().or_else(|| {
        let words = lower.split(|c: char| !c.is_ascii_alphanumeric());
        let mut name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        name.truncate(64);
        Name::try_from(name).ok()
    })
}
