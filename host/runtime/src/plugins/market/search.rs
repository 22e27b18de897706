//! Searches every marketplace, as of its last fetch.

use std::collections::HashSet;

use agent_packages::market::{Listing, Marketplace, Source};
use agent_protocol::text::shortened;
use serde::Serialize;

use super::Market;
use crate::{
    Error,
    plugins::{Origin, is_bundled, shelf::folder_names},
};

/// Its text comes from strangers.
#[derive(Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub listing: Listing,
    pub marketplace: String,
    pub installed: bool,
}

impl Hit {
    /// What installs it.
    pub fn target(&self) -> String {
        format!("{}@{}", self.listing.name, self.marketplace)
    }

    /// The target, the version, the kinds, the capabilities, the state and the description.
    pub fn row(&self) -> [String; 6] {
        let listing = &self.listing;
        let cell = |text: String| if text.is_empty() { "-".into() } else { text };
        let (state, about) = match &listing.problem {
            _ if self.installed => ("installed", shortened(&listing.description, 100)),
            Some(problem) => ("unavailable", problem.clone()),
            None => ("-", shortened(&listing.description, 100)),
        };
        [
            self.target(),
            cell(listing.version.clone()),
            cell(listing.kinds.join(",")),
            cell(listing.capabilities.join(",")),
            state.to_owned(),
            about,
        ]
    }
}

impl Market<'_> {
    /// The entries that have every word of `query`, with those that have it in their name first.
    /// The warnings name the marketplaces that could not be read.
    pub async fn search(&self, query: &str) -> Result<(Vec<Hit>, Vec<String>), Error> {
        let query = query.trim().to_lowercase();
        let words = Vec::from_iter(query.split_whitespace());
        let mut marketplaces = match words.iter().find_map(|word| word.strip_prefix('@')) {
            Some(name) => vec![self.named(name)?],
            None => self.added()?,
        };
        if marketplaces.is_empty() {
            marketplaces.push(Marketplace::built_in());
        }
        let present = self.present();
        let (mut hits, mut warnings) = (Vec::new(), Vec::new());
        for marketplace in marketplaces {
            let (name, source) = (&marketplace.name, &marketplace.source);
            let (_, listings) = self.last_known(&marketplace).await.unwrap_or_else(|cause| {
                warnings.push(format!("Skipped `{name}`: {cause}."));
                Default::default()
            });
            let place = source.place();
            let matching = listings.into_iter().filter(|it| has_all(it, name, &words));
            hits.extend(matching.map(|listing| Hit {
                installed: present.contains(&(listing.name.clone(), place.clone()))
                    || (*source == Source::BuiltIn && is_bundled(&listing.name)),
                marketplace: name.clone(),
                listing,
            }));
        }
        hits.sort_by_cached_key(|Hit { listing, .. }| {
            let name = &listing.name;
            (*name != query, !name.contains(&query), name.clone())
        });
        Ok((hits, warnings))
    }

    /// The name and the source of each plugin that was installed, without reading any.
    fn present(&self) -> HashSet<(String, String)> {
        let mut present = HashSet::new();
        for origin in [Origin::User, Origin::Project] {
            let shelf = self.plugins.writable_shelf(origin);
            for name in shelf.iter().flat_map(|it| folder_names(it)).flatten() {
                let receipts = self.plugins.receipts(origin, &name);
                present.extend(
                    receipts
                        .current(None)
                        .map(|it| (name, it.pin.source.place())),
                );
            }
        }
        present
    }
}

/// A word such as `@tools` or `lint@tools` also names a marketplace.
fn has_all(listing: &Listing, marketplace: &str, words: &[&str]) -> bool {
    words.iter().all(|word| {
        let word = match word.rsplit_once('@') {
            Some((word, named)) if named == marketplace => word,
            _ => word,
        };
        listing.name.contains(word)
            || listing.kinds.iter().any(|kind| kind.starts_with(word))
            || listing.description.to_lowercase().contains(word)
    })
}
