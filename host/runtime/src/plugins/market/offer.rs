//! A plugin that has been fetched, checked and compiled, and waits for one answer.

use std::sync::Arc;

use agent_packages::{
    Configuration, Contributions, Package, effects,
    market::{Fetched, LockFile, Pin, Progress, Receipt, Source},
    native_programs,
};

use super::{Market, Slot, slot::kept_note};
use crate::{
    Error,
    plugins::{
        Configurable, Located, Origin, Review, State,
        review::{describe, paragraph},
        version::{Version, few},
    },
};

const NOT_RUN: &str = "This version of agent installs skills, Markdown commands, agents and native \
    programs, but does not use them.";

pub enum Plan {
    Offer(Box<Offer>),
    /// There is nothing to ask. It holds a sentence that says why.
    Settled(String),
}

/// Holds the bytes that it describes, so that accepting it can install no others.
pub struct Offer {
    /// As in "Update `lint` to 1.2.0?".
    pub question: String,
    /// What it may do that `-y` alone must not accept, as clauses.
    pub wider: Vec<String>,
    /// The settings that need a value before it can run.
    pub unset: Vec<String>,
    /// Whether it would take the place of another version.
    pub replaces: bool,
    review: Review,
    located: Located,
    slot: Slot,
    receipt: Receipt,
}

impl Offer {
    /// With no control character but line breaks.
    pub fn text(&self) -> &str {
        &self.review.text
    }

    pub fn name(&self) -> &str {
        &self.slot.name
    }

    pub fn version(&self) -> String {
        self.located.package.manifest().version.to_string()
    }

    /// The separate question, for after it is accepted.
    pub fn programs(&self) -> Option<Review> {
        self.review.of_programs()
    }
}

/// Why a plugin is on offer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// The user named it.
    Asked,
    /// A project's lock did.
    Locked,
}

impl Market<'_> {
    pub(super) async fn plan(
        &self,
        slot: Slot,
        fetched: Fetched,
        occasion: Occasion,
        mut remarks: Vec<String>,
    ) -> Result<Plan, Error> {
        let plugins = self.plugins;
        let (pin, package) = (fetched.pin, Arc::new(fetched.package));
        let (manifest, origin, name) = (package.manifest(), slot.origin, &slot.name);
        let (effective, installed) = plugins.survey().await?;
        let values = effective.settings.plugins.settings.get(&**name);
        let configuration = Configuration::new(manifest, values);
        let receipt = Receipt {
            lineage: plugins.lineage(&slot, &pin.source),
            pin,
        };
        let is_there = slot.digest() == Some(package.digest());
        let is_approved = self.approved_copy(&slot, &receipt.pin).is_some();
        if is_approved && occasion == Occasion::Locked && !is_there {
            plugins
                .place
                .trust()
                .approve_again(&plugins.scope(origin), name, package.digest())?;
            let kept = kept_note(plugins.fill(&slot, &package, receipt)?);
            let sentence = format!(
                "Put `{name}` {} back, as you approved it.",
                manifest.version
            );
            return Ok(Plan::Settled(sentence + &kept));
        }
        if is_approved && is_there && self.is_recorded(&slot, &receipt.pin) {
            remarks.push(format!("`{name}` {} is up to date.", manifest.version));
            return Ok(Plan::Settled(remarks.join(" ")));
        }

        if manifest.main.is_some() {
            self.git.report(Progress::Compiling(name));
        }
        let snapshot = plugins.place.trust().temporary_snapshot(&package)?;
        let summary = plugins.summarize(&package, &snapshot).await;
        let added = summary.map_err(|it| refusal(name, &it))?.contributions;
        let then = plugins.last_approved(origin, name).await;
        let wider = match occasion {
            Occasion::Locked => effects(manifest, &configuration, &Contributions::default()),
            Occasion::Asked if !slot.is_filled() => Vec::new(),
            Occasion::Asked => {
                Version::new(package.clone(), &configuration, &added).beyond(then.as_ref())
            }
        };
        let others = installed.iter().filter(|it| it.name == **name);
        let others = Vec::from_iter(others.filter(|it| it.origin != origin).map(|it| it.origin));
        let located = Located {
            origin,
            folder: slot.folder.clone(),
            package: package.clone(),
            replaces: if origin == Origin::User {
                others.clone()
            } else {
                Vec::new()
            },
        };
        remarks.extend(self.remarks(&slot, &receipt.pin, &others));
        if installed
            .iter()
            .any(|it| it.name == **name && it.state == State::Disabled)
        {
            remarks.push("It stays off while it is in the setting `plugins.disabled`.".into());
        }
        if !fetched.unsupported.is_empty() {
            remarks.push(format!("Not supported: {}.", few(&fetched.unsupported)));
        }
        if !added.documents.is_empty() || !native_programs(&package).is_empty() {
            remarks.push(NOT_RUN.to_owned());
        }
        let identity = identity(&receipt.pin, origin);
        let mut text = describe(&located, &configuration, &added, then.as_ref(), &identity);
        if !remarks.is_empty() {
            text = format!("{text}\n\n{}", paragraph(&remarks));
        }
        let replaces = slot.is_filled() && !is_there;
        let unset = configuration.values.iter().filter(|(_, it)| it.is_null());
        Ok(Plan::Offer(Box::new(Offer {
            question: match replaces {
                true => format!("Update `{name}` to {}?", manifest.version),
                false => format!("Install and trust `{name}` {}?", manifest.version),
            },
            unset: unset.map(|(key, _)| key.clone()).collect(),
            review: plugins.plugin_review(&located, configuration, text),
            wider,
            replaces,
            located,
            slot,
            receipt,
        })))
    }

    pub(super) fn approved_copy(&self, slot: &Slot, pin: &Pin) -> Option<Package> {
        let trust = self.plugins.place.trust();
        let grants = trust.grants(&self.plugins.scope(slot.origin)).ok()?;
        let trusted = trust.trusted(&grants, &slot.name, Some(pin.digest))?;
        trusted.snapshot().package().ok()
    }

    /// Whether its receipt has this source, and any lock these bytes.
    fn is_recorded(&self, slot: &Slot, pin: &Pin) -> bool {
        let is_locked = self.plugins.lock_file(slot.origin).is_none_or(|lock| {
            let lock = lock.read().ok().flatten().unwrap_or_default();
            lock.plugins.get(&slot.name).map(|it| it.digest) == Some(pin.digest)
        });
        let source = self.plugins.receipt(slot).map(|it| it.pin.source.public());
        is_locked && source == Some(pin.source.public())
    }

    /// `others` are the origins of the plugins that have its name.
    fn remarks(&self, slot: &Slot, pin: &Pin, others: &[Origin]) -> Vec<String> {
        let mut remarks = Vec::new();
        match self.plugins.receipt(slot) {
            Some(old) if old.pin.source.place() == pin.source.place() => {}
            Some(Receipt { pin, .. }) => remarks.push(format!(
                "It replaces the one from {}, and gets none of its data or secrets.",
                pin.source
            )),
            None if slot.is_filled() => {
                remarks.push(format!("It replaces {}.", slot.folder.display()));
            }
            None => {}
        }
        if slot.origin != Origin::Project {
            return remarks;
        }
        if let Some(other) = others.first() {
            remarks.push(format!(
                "It will not run while the {other} one of its name does."
            ));
        }
        let root = self.plugins.place.root();
        let is_shared = matches!(&pin.source, Source::Folder(it) if it.starts_with(root));
        if pin.source.is_local() && !is_shared {
            remarks.push("Its source is on this machine, so others may be unable to sync.".into());
        }
        remarks
    }

    /// For giving it settings before it is accepted, or secrets after.
    pub fn configurable(&self, offer: &Offer) -> Result<Configurable<'_>, Error> {
        let (Slot { origin, name, .. }, package) = (&offer.slot, &offer.located.package);
        let identity = self
            .plugins
            .identity(*origin, None, name, Some(package.digest()));
        Configurable::new(self.plugins, package.manifest().clone(), identity)
    }

    /// Takes in the settings that the user has just given, so that their hosts are approved too.
    pub fn reconsider(&self, offer: &mut Offer, configured: &Configurable<'_>) {
        let (configuration, text) = (configured.configuration(), offer.review.text.clone());
        offer
            .unset
            .retain(|key| configuration.values[key].is_null());
        offer.review = self
            .plugins
            .plugin_review(&offer.located, configuration, text);
    }

    /// Trusts it and puts it in place. Returns sentences on what was done.
    pub async fn accept(&self, offer: &Offer) -> Result<String, Error> {
        let (Offer { slot, receipt, .. }, plugins) = (offer, self.plugins);
        let (name, package) = (&slot.name, &offer.located.package);
        offer.review.approve()?;
        let kept = plugins.fill(slot, package, receipt.clone())?;
        // This notes what it adds, so that the next start need not run it.
        plugins.survey().await?;
        let version = &package.manifest().version;
        let mut outcome = match offer.replaces {
            true => format!("Updated `{name}` to {version}."),
            false => format!("Installed `{name}` {version}."),
        };
        outcome += &kept_note(kept);
        if !offer.unset.is_empty() {
            outcome += &format!(" It needs settings: run `agent plugin configure {name}`.");
        }
        Ok(outcome)
    }
}

fn identity(pin: &Pin, origin: Origin) -> Vec<(&'static str, String)> {
    let commits = [("commit", &pin.commit), ("its own", &pin.plugin_commit)];
    let commits = commits.into_iter();
    let mut rows = vec![("source", pin.source.to_string())];
    rows.extend(commits.filter_map(|(name, commit)| Some((name, commit.as_ref()?.to_string()))));
    rows.push(("digest", pin.digest.to_string()));
    rows.push(match origin {
        Origin::Project => ("for", format!("this project, in {}", LockFile::NAME)),
        _ => ("for", "all your projects".to_owned()),
    });
    rows
}

pub(super) fn refusal(name: &str, cause: &str) -> Error {
    Error::Failed(format!("cannot install `{name}`: {cause}"))
}
