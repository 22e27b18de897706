//! Plugins that a flag trusts for one run, as they change.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_core::lock;
use agent_packages::{Manifest, Trusted};

use super::{Origin, Plugins, State, index::Summary, installed::Found};
use crate::reload::Inputs;

#[derive(Clone)]
pub(super) struct Pinned {
    /// Its capabilities hold for the whole run.
    first: Manifest,
    /// The last version that loaded.
    trusted: Trusted,
    summary: Summary,
}

impl Plugins {
    pub(super) async fn load_for_run(
        &self,
        origin: Origin,
        folder: PathBuf,
        inputs: &mut Inputs,
    ) -> Found {
        inputs.add_plugin(&folder);
        let loaded = self.update_pinned(origin, &folder).await;
        let pinned = lock(&self.for_run).get(&folder).cloned();
        let is_wider = |Pinned { first, summary, .. }: &Pinned| {
            (&first.capabilities, first.limits)
                != (&summary.manifest.capabilities, summary.manifest.limits)
        };
        let state = match loaded {
            Err(problem) => State::Broken(problem),
            Ok(()) if pinned.as_ref().is_some_and(is_wider) => State::Outgrown,
            Ok(()) => State::Trusted,
        };
        let name = match &pinned {
            Some(pinned) => pinned.summary.manifest.name.to_string(),
            None => folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        };
        Found {
            name,
            origin,
            folder: Some(folder),
            state,
            approved: pinned.map(|pinned| (pinned.trusted, pinned.summary)),
        }
    }

    async fn update_pinned(&self, origin: Origin, folder: &Path) -> Result<(), String> {
        let package = Arc::new(self.read(origin, folder)?);
        let last = lock(&self.for_run).get(folder).cloned();
        if last
            .as_ref()
            .is_some_and(|last| last.trusted.snapshot().digest() == Some(package.digest()))
        {
            return Ok(());
        }
        let first = last.map_or_else(|| package.manifest().clone(), |last| last.first);
        let trusted = self
            .place
            .trust()
            .trust_for_this_run(&package, &first)
            .map_err(|error| error.to_string())?;
        let summary = self.summarize(&package, trusted.snapshot()).await?;
        lock(&self.for_run).insert(
            folder.to_owned(),
            Pinned {
                first,
                trusted,
                summary,
            },
        );
        Ok(())
    }
}
