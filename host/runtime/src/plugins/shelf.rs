//! Reads a folder of plugins against the trust records.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_packages::{Grants, Package, Snapshot, Stamp, Trusted};
use agent_system::{digest::Digest, files};

use super::{
    Origin, Plugins, State,
    index::{Entries, Entry, Index, Summary},
    installed::Found,
};
use crate::{ProjectFiles, reload::Inputs};

impl Plugins {
    pub(super) async fn read_shelf(
        &self,
        origin: Origin,
        shelf: &Path,
        inputs: &mut Inputs,
        warnings: &mut Vec<String>,
    ) -> Vec<Found> {
        inputs.add_shelf(shelf);
        let mut folders = folder_names(shelf).unwrap_or_else(|error| {
            warnings.push(format!(
                "Skipped the plugins in {}: {error}.",
                shelf.display()
            ));
            Vec::new()
        });
        let mut found = Vec::new();
        if origin == Origin::Project && self.options.project_files == ProjectFiles::All {
            // The flag trusts what was there at the start, not whatever turns up later.
            let at_start = self.project_at_start.get_or_init(|| folders.clone());
            for folder in Vec::from_iter(folders.extract_if(.., |folder| at_start.contains(folder)))
            {
                found.push(self.load_for_run(origin, shelf.join(folder), inputs).await);
            }
        }
        if folders.is_empty() {
            return found;
        }
        let grants = self
            .place
            .trust()
            .grants(&self.scope(origin))
            .unwrap_or_else(|error| {
                warnings.push(error.to_string());
                Grants::default()
            });
        let index = Index::of(&self.place.home, shelf);
        let (mut known, mut entries, mut changed) = (index.read(), Entries::new(), false);
        for name in folders {
            let mut entry = known.remove(&name).unwrap_or_else(|| Entry {
                name: name.clone(),
                seen: None,
                summary: None,
            });
            let before = entry.fingerprint();
            found.push(
                self.examine(origin, shelf.join(&name), &mut entry, &grants, inputs)
                    .await,
            );
            changed |= entry.fingerprint() != before;
            entries.insert(name, entry);
        }
        if changed || !known.is_empty() {
            index.write(&entries);
        }
        found
    }

    async fn examine(
        &self,
        origin: Origin,
        folder: PathBuf,
        entry: &mut Entry,
        grants: &Grants,
        inputs: &mut Inputs,
    ) -> Found {
        // Taken before reading, so that a change in between makes the stamp stale, not the digest.
        let stamp = inputs.add_plugin(&folder);
        let on_disk = self.digest_on_disk(origin, &folder, stamp, entry);
        let trusted = self.version_to_run(&folder, on_disk.as_ref().ok().copied(), entry, grants);
        let approved = match trusted {
            Some(trusted) => self
                .cached_summary(trusted.snapshot(), entry)
                .await
                .map(|summary| Some((trusted, summary))),
            None => Ok(None),
        };
        let state = match (&on_disk, &approved) {
            (Err(problem), _) | (_, Err(problem)) => State::Broken(problem.clone()),
            (Ok(_), Ok(None)) => State::Untrusted,
            (Ok(digest), Ok(Some((trusted, _))))
                if Some(*digest) == trusted.snapshot().digest() =>
            {
                State::Trusted
            }
            (Ok(digest), Ok(Some(_))) => {
                State::Changed(format!("its files now have the digest {digest:.12}"))
            }
        };
        let approved = approved.unwrap_or_default();
        let name = approved
            .as_ref()
            .map_or(&*entry.name, |(_, summary)| &summary.manifest.name)
            .to_owned();
        Found {
            name,
            origin,
            folder: Some(folder),
            state,
            approved,
        }
    }

    /// The one on disk if that is approved, or else the one that last ran from this folder. No
    /// change to the files, not even of the plugin's name, unloads a guard or puts a weaker one in
    /// its place.
    fn version_to_run(
        &self,
        folder: &Path,
        on_disk: Option<Digest>,
        entry: &Entry,
        grants: &Grants,
    ) -> Option<Trusted> {
        let trust = self.place.trust();
        let last_run = entry
            .summary
            .as_ref()
            .map(|(digest, summary)| (&*summary.manifest.name, *digest));
        let mut known = on_disk
            .map(|digest| (&*entry.name, digest))
            .into_iter()
            .chain(last_run);
        let mut names = [&*entry.name]
            .into_iter()
            .chain(folder.file_name().and_then(|name| name.to_str()));
        known
            .find_map(|(name, digest)| trust.trusted(grants, name, Some(digest)))
            .or_else(|| names.find_map(|name| trust.trusted(grants, name, None)))
    }

    /// Also brings the entry's name up to date.
    fn digest_on_disk(
        &self,
        origin: Origin,
        folder: &Path,
        stamp: Option<Stamp>,
        entry: &mut Entry,
    ) -> Result<Digest, String> {
        if let Some((_, digest)) = entry.seen.filter(|(seen, _)| Some(*seen) == stamp) {
            return Ok(digest);
        }
        let package = self.read(origin, folder)?;
        entry.name = package.manifest().name.to_string();
        entry.seen = stamp.map(|stamp| (stamp, package.digest()));
        Ok(package.digest())
    }

    async fn cached_summary(
        &self,
        snapshot: &Snapshot,
        entry: &mut Entry,
    ) -> Result<Summary, String> {
        if let Some((_, summary)) = entry
            .summary
            .as_ref()
            .filter(|(digest, _)| Some(*digest) == snapshot.digest())
        {
            return Ok(summary.clone());
        }
        let package = Arc::new(snapshot.package().map_err(|error| error.to_string())?);
        let summary = self.summarize(&package, snapshot).await?;
        entry.summary = Some((package.digest(), summary.clone()));
        Ok(summary)
    }

    pub(super) async fn summarize(
        &self,
        package: &Arc<Package>,
        snapshot: &Snapshot,
    ) -> Result<Summary, String> {
        let contributions = self
            .sandbox
            .inspect(package, snapshot)
            .await
            .map_err(|problems| problems.join("; "))?;
        Ok(Summary {
            manifest: package.manifest().clone(),
            contributions,
        })
    }
}

/// In order, less the hidden ones.
pub(super) fn folder_names(shelf: &Path) -> io::Result<Vec<String>> {
    let entries = files::optional(fs::read_dir(shelf))?
        .into_iter()
        .flatten()
        .flatten();
    let folders = entries.filter(|entry| {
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
