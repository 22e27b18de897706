//! What one server has told about its models, kept between runs.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use agent_system::{Home, digest::Digest, files};
use serde::{Deserialize, Serialize};

use super::Listed;
use crate::config::{Endpoint, Facts};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 8 << 20;
const HOSTED_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// People restart their own servers with other models and windows.
const OWN_LIFETIME: Duration = Duration::from_secs(5 * 60);

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// In the server's order.
    listing: Vec<(String, Facts)>,
    /// The models that it was asked about, and when.
    described: BTreeMap<String, (Facts, SystemTime)>,
}

/// A file that cannot be read or written only means that the server is asked again.
pub(super) struct Cache {
    path: PathBuf,
    lifetime: Duration,
}

impl Cache {
    pub(super) fn of(home: &Home, endpoint: &Endpoint) -> Self {
        let name = format!("{}.json", Digest::of(endpoint.base.as_str()));
        Self {
            path: home.cache().join("models").join(name),
            lifetime: match endpoint.model.vendor {
                Some(_) => HOSTED_LIFETIME,
                None => OWN_LIFETIME,
            },
        }
    }

    /// What is known of a model, and whether that is recent enough to ask no more.
    pub(super) fn facts(&self, id: &str) -> (Facts, bool) {
        let stored = self.read();
        if let Some((facts, asked)) = stored.described.get(id) {
            return (*facts, asked.elapsed().is_ok_and(|age| age < self.lifetime));
        }
        let listed = stored.listing.into_iter().find(|(other, _)| other == id);
        (listed.map(|(_, facts)| facts).unwrap_or_default(), false)
    }

    pub(super) fn listing(&self) -> Vec<Listed> {
        let listing = self.read().listing.into_iter();
        listing.map(|(id, facts)| Listed { id, facts }).collect()
    }

    pub(super) fn keep_facts(&self, id: &str, facts: Facts) {
        let described = (facts, SystemTime::now());
        self.change(|stored| _ = stored.described.insert(id.to_owned(), described));
    }

    pub(super) fn keep_listing(&self, listed: &[Listed]) {
        self.change(|stored| {
            stored.listing = listed.iter().map(|it| (it.id.clone(), it.facts)).collect();
            for model in listed {
                if let Some((facts, _)) = stored.described.get_mut(&model.id) {
                    *facts = model.facts.or(*facts);
                }
            }
        });
    }

    fn change(&self, change: impl FnOnce(&mut Stored)) {
        let mut stored = Stored {
            version: VERSION,
            ..self.read()
        };
        change(&mut stored);
        if let Ok(json) = serde_json::to_vec(&stored) {
            _ = files::write_private(&self.path, &json);
        }
    }

    fn read(&self) -> Stored {
        let bytes = files::read_path(&self.path, MAX_BYTES).unwrap_or_default();
        let stored = serde_json::from_slice::<Stored>(&bytes).ok();
        let stored = stored.filter(|stored| stored.version == VERSION);
        stored.unwrap_or_default()
    }
}
