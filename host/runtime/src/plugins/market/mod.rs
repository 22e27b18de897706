//! Finding, installing, updating and publishing plugins.
//!
//! Whatever needs an answer comes in two steps: one prepares and describes it, and the other acts
//! on exactly what was described. Front ends ask in between.

mod install;
mod marketplaces;
mod offer;
mod provenance;
mod publish;
mod remarks;
mod search;
mod slot;
mod sync;

use std::{collections::HashMap, sync::Arc};

pub use agent_packages::market::Progress;
use agent_packages::market::{Catalogue, Commit, Git, Marketplaces, Source};
use tokio::sync::Mutex;

pub use self::{
    marketplaces::Overview,
    offer::{Offer, Plan},
    publish::Publication,
    search::Hit,
    slot::Slot,
    sync::Drift,
};
use super::Plugins;

type Outcome = Result<Arc<Catalogue>, String>;

/// Serves one command, and fetches each source at most once.
pub struct Market<'a> {
    plugins: &'a Plugins,
    git: Git,
    marketplaces: Marketplaces,
    fetched: Mutex<HashMap<(Source, Option<String>), Outcome>>,
}

impl Plugins {
    /// `has_terminal` lets git ask for a password there.
    pub fn market(
        &self,
        has_terminal: bool,
        progress: impl Fn(Progress<'_>) + Send + Sync + 'static,
    ) -> Market<'_> {
        Market {
            plugins: self,
            git: Git::new(&self.place.home, has_terminal, progress),
            marketplaces: Marketplaces::new(&self.place.home),
            fetched: Mutex::default(),
        }
    }
}

impl Market<'_> {
    /// As it is now, or at `commit`.
    async fn catalogue(&self, source: &Source, commit: Option<&Commit>) -> Outcome {
        let key = (source.clone(), commit.map(Commit::to_string));
        let mut fetched = self.fetched.lock().await;
        if let Some(outcome) = fetched.get(&key) {
            return outcome.clone();
        }
        let outcome = self.git.catalogue(source, commit).await;
        if let (Ok(catalogue), None) = (&outcome, commit) {
            self.marketplaces.remember(source, catalogue);
        }
        fetched.entry(key).or_insert(outcome.map(Arc::new)).clone()
    }
}
