//! Reads a folder of plugins.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_packages::{Grants, Package, Scope, Stamp, Trusted};
use agent_system::{digest::Digest, files};

use super::{
    Plugins,
    index::{Entries, Entry, Index, Summary},
};
use crate::Error;

/// A plugin's folder, and the version of it that may run.
pub struct Installed {
    pub name: String,
    pub folder: PathBuf,
    pub state: State,
    pub(crate) running: Option<(Trusted, Summary)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Trusted,
    Untrusted,
    /// The last approved version runs.
    Changed,
    /// Why it cannot be read or loaded. Any approved version still runs.
    Broken(String),
}

impl Installed {
    /// What the user should know, unless all is well.
    pub fn warning(&self) -> Option<String> {
        let name = &self.name;
        let still = if self.running.is_some() {
            " Its last approved version is running."
        } else {
            ""
        };
        match &self.state {
            State::Trusted => None,
            State::Untrusted => Some(format!(
                "Skipped the untrusted plugin `{name}`. Review it with `agent plugin trust {name}`."
            )),
            State::Changed => Some(format!(
                "The plugin `{name}` has changed.{still} Review it with `agent plugin trust {name}`."
            )),
            State::Broken(problem) => {
                Some(format!("The plugin `{name}` is broken: {problem}.{still}"))
            }
        }
    }
}

impl Plugins {
    /// In the order of their folders' names.
    pub async fn installed(&self) -> Result<Vec<Installed>, Error> {
        let shelf = self.place.home.plugins();
        let folders = folder_names(&shelf)?;
        if folders.is_empty() {
            return Ok(Vec::new());
        }
        let grants = self.place.trust().grants(&Scope::User)?;
        let index = Index::of(&self.place.home, &shelf);
        let known = index.read();
        let (mut found, mut entries) = (Vec::new(), Entries::new());
        for folder in folders {
            let unknown = || Entry {
                name: folder.clone(),
                seen: None,
                summary: None,
            };
            let mut entry = known.get(&folder).cloned().unwrap_or_else(unknown);
            found.push(self.examine(shelf.join(&folder), &mut entry, &grants).await);
            entries.insert(folder, entry);
        }
        if entries != known {
            index.write(&entries);
        }
        Ok(found)
    }

    async fn examine(&self, folder: PathBuf, entry: &mut Entry, grants: &Grants) -> Installed {
        let on_disk = digest_on_disk(&folder, entry);
        let trusted =
            self.place
                .trust()
                .trusted(grants, &entry.name, on_disk.as_ref().ok().copied());
        let running = match trusted {
            Some(trusted) => self
                .summary(&trusted, entry)
                .await
                .map(|summary| Some((trusted, summary))),
            None => Ok(None),
        };
        let state = match (&on_disk, &running) {
            (Err(problem), _) | (_, Err(problem)) => State::Broken(problem.clone()),
            (Ok(_), Ok(None)) => State::Untrusted,
            (Ok(digest), Ok(Some((_, summary)))) if *digest == summary.digest => State::Trusted,
            (Ok(_), Ok(Some(_))) => State::Changed,
        };
        Installed {
            name: entry.name.clone(),
            folder,
            state,
            running: running.unwrap_or_default(),
        }
    }

    async fn summary(&self, trusted: &Trusted, entry: &mut Entry) -> Result<Summary, String> {
        let snapshot = trusted.snapshot();
        if let Some(summary) = entry
            .summary
            .as_ref()
            .filter(|summary| summary.digest == snapshot.digest())
        {
            return Ok(summary.clone());
        }
        let package = Arc::new(snapshot.package().map_err(|error| error.to_string())?);
        let contributions = self
            .sandbox
            .inspect(package.clone(), snapshot)
            .await
            .map_err(|fault| fault.to_string())?;
        let summary = Summary {
            digest: package.digest(),
            manifest: package.manifest().clone(),
            contributions,
        };
        Ok(entry.summary.insert(summary).clone())
    }
}

/// Also brings the entry's name up to date.
fn digest_on_disk(folder: &Path, entry: &mut Entry) -> Result<Digest, String> {
    // Taken before reading, so that a change in between makes the stamp stale, not the digest.
    let stamp = Stamp::of(folder);
    if let Some((_, digest)) = entry.seen.filter(|(seen, _)| Some(*seen) == stamp) {
        return Ok(digest);
    }
    let package = Package::read(folder).map_err(|error| error.to_string())?;
    entry.name = package.manifest().name.to_string();
    entry.seen = stamp.map(|stamp| (stamp, package.digest()));
    Ok(package.digest())
}

fn folder_names(shelf: &Path) -> Result<Vec<String>, Error> {
    let entries = files::optional(fs::read_dir(shelf)).map_err(Error::io("list", shelf))?;
    let folders = entries.into_iter().flatten().flatten().filter(|entry| {
        entry
            .file_type()
            .is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()))
    });
    let mut names: Vec<_> = folders
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}
