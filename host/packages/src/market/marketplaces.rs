//! The marketplaces that the user has added, and what each offered at its last fetch.

use std::{collections::BTreeMap, fs, path::PathBuf};

use agent_system::{Home, digest::Digest, files, sealed};
use serde::{Deserialize, Serialize};

use super::{Catalogue, Commit, Git, Listing, Source, stored};
use crate::Name;

/// What a host can install depends on its version, so each keeps listings of its own.
const HOST_VERSION: &str = env!("CARGO_PKG_VERSION");
const MAX_INDEX_BYTES: u64 = 64_000_000;

pub struct Marketplaces {
    home: Home,
}

#[derive(Clone, Debug)]
pub struct Marketplace {
    pub name: String,
    pub source: Source,
}

impl Marketplace {
    /// The one inside the binary, which needs no network.
    pub fn built_in() -> Self {
        let source = Source::BuiltIn;
        let name = source.to_string();
        Self { name, source }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Added {
    marketplaces: BTreeMap<Name, Source>,
}

impl Marketplaces {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone() }
    }

    pub fn all(&self) -> Result<Vec<Marketplace>, String> {
        let added: Added = stored::read(&self.home.marketplaces())?.unwrap_or_default();
        let all = added.marketplaces.into_iter().map(|(name, source)| {
            let name = name.to_string();
            Marketplace { name, source }
        });
        Ok(all.collect())
    }

    pub fn add(&self, name: Name, source: Source) -> Result<(), String> {
        self.change(|added| _ = added.insert(name, source))
    }

    /// What was fetched goes too, unless another marketplace shares it.
    pub fn remove(
        &self,
        git: &Git,
        Marketplace { name, source }: &Marketplace,
    ) -> Result<(), String> {
        self.change(|added| added.retain(|other, _| **other != **name))?;
        let is_shared = |other: &Marketplace| other.source.place() == source.place();
        if let Source::Git(remote) = source
            && !self.all()?.iter().any(is_shared)
        {
            _ = fs::remove_file(self.index(source));
            git.forget(remote);
        }
        Ok(())
    }

    /// Keeps a repository's listings, so that a search need not run git. Losing them costs time,
    /// but damage could change which marketplace a name means, so they have a checksum.
    pub fn remember(&self, source: &Source, catalogue: &Catalogue) {
        let index = (catalogue.commit(), Vec::from_iter(catalogue.listings()));
        if let (Source::Git(_), Ok(bytes)) = (source, serde_json::to_vec(&index)) {
            _ = sealed::write(&self.index(source), &bytes);
        }
    }

    pub fn remembered(&self, source: &Source) -> Option<(Option<Commit>, Vec<Listing>)> {
        serde_json::from_slice(&sealed::read(&self.index(source), MAX_INDEX_BYTES)?).ok()
    }

    fn index(&self, source: &Source) -> PathBuf {
        let name = format!("{HOST_VERSION}-{:.32}", Digest::of(source.to_string()));
        self.home.cache().join("marketplaces").join(name)
    }

    fn change(&self, change: impl FnOnce(&mut BTreeMap<Name, Source>)) -> Result<(), String> {
        let (root, path) = (self.home.root(), self.home.marketplaces());
        let lock = files::lock_folder(root);
        let _lock = lock.map_err(|error| format!("cannot use {}: {error}", root.display()))?;
        let mut added: Added = stored::read(&path)?.unwrap_or_default();
        change(&mut added.marketplaces);
        stored::write(&path, &added, files::write_private)
    }
}
