//! Reaches the workspaces' snapshots without holding up the engine.

use std::{io, path::PathBuf};

use agent_core::{Session, Snapshot, Snapshots};
use agent_system::{
    Home,
    checkpoints::{Checkpoints, Comparison},
};
use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use crate::{Place, settings::Settings};

#[derive(Clone)]
pub(crate) struct Vault {
    home: Home,
    root: PathBuf,
    budget_megabytes: u64,
}

/// How the files differ from a snapshot. No other agent can take or prune one while it lives.
pub(super) struct Compared {
    pub(super) checkpoints: Checkpoints,
    pub(super) comparison: Comparison,
}

impl Vault {
    pub(crate) fn new(place: &Place, settings: &Settings) -> Self {
        Self {
            home: place.home.clone(),
            root: place.root().to_owned(),
            budget_megabytes: settings.rewind.max_megabytes.get(),
        }
    }

    /// Whether it was taken in this workspace. A session can be opened from any.
    pub(super) fn is_local(&self, snapshot: &Snapshot) -> bool {
        self.root.to_string_lossy() == snapshot.workspace
    }

    pub(super) async fn compare(&self, snapshot: &Snapshot) -> io::Result<Compared> {
        let root = match self.is_local(snapshot) {
            true => self.root.clone(),
            false => PathBuf::from(&snapshot.workspace),
        };
        let id = snapshot.id.clone();
        let compared = self.open(root, move |checkpoints| {
            Ok(Compared {
                comparison: checkpoints.compare(&id)?,
                checkpoints,
            })
        });
        compared.await
    }

    async fn open<T: Send + 'static>(
        &self,
        root: PathBuf,
        work: impl FnOnce(Checkpoints) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let (home, budget) = (self.home.clone(), self.budget_megabytes);
        let cancel = CancellationToken::new();
        let _cancel_on_drop = cancel.clone().drop_guard();
        blocking(move || work(Checkpoints::open(&root, &home, budget, cancel)?)).await
    }
}

#[async_trait]
impl Snapshots for Vault {
    async fn take(&self, session: &Session) -> Option<Snapshot> {
        let taken = self.open(self.root.clone(), |checkpoints| {
            Ok((checkpoints.take()?, checkpoints.prune()))
        });
        let (id, pruned) = match taken.await {
            Ok(taken) => taken,
            Err(error) => {
                session.warn(format!(
                    "No snapshot was taken, so a rewind cannot restore the files: {error}. To go \
                     without snapshots, set `rewind.snapshots` to false."
                ));
                return None;
            }
        };
        if let Err(error) = pruned {
            session.warn(format!("Old snapshots could not be pruned: {error}."));
        }
        let workspace = self.root.to_string_lossy().into_owned();
        Some(Snapshot { workspace, id })
    }
}

pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
