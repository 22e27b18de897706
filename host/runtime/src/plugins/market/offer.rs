//! A plugin that has been fetched, checked and compiled, and waits for one answer.

use std::sync::Arc;

use agent_packages::{
    Configuration, Contributions, Package, effects,
    market::{Fetched, Pin, Progress, Receipt},
};

use super::{Market, Slot, remarks::identity, slot::kept_note};
use crate::{
    Error,
    plugins::{
        Configurable, Located, Origin, Review,
        review::{describe, paragraph},
        version::{Version, few},
    },
};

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
    replaces: bool,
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

    /// A version that cannot run must not take the place of one that can.
    pub(crate) fn require_settings(&self) -> Result<(), Error> {
        let name = self.name();
        match self.unset.first().filter(|_| self.replaces) {
            Some(key) => Err(Error::Failed(format!(
                "`{name}` stays as it is: the new version needs the setting `{key}`. Run `agent \
                 config set plugins.settings.{name}.{key} VALUE` first"
            ))),
            None => Ok(()),
        }
    }

    /// The separate question, for after it is accepted.
    pub fn programs(&self) -> Option<Review> {
        self.review.of_programs()
    }
}

/// Why a plugin is on offer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// The user named it, and its source.
    Install,
    Update,
    /// A project's lock names it.
    Sync,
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
        // A lock that cannot be written to is named before any question.
        plugins.read_lock(slot.origin).map_err(Error::Failed)?;
        let receipt = Receipt {
            lineage: plugins.next_lineage(&slot, &fetched.pin.source),
            pin: fetched.pin,
        };
        let package = Arc::new(fetched.package);
        if let Some(sentence) = self.settle(&slot, &receipt, occasion)? {
            remarks.push(sentence);
            return Ok(Plan::Settled(remarks.join(" ")));
        }

        let (manifest, origin, name) = (package.manifest(), slot.origin, &slot.name);
        let added = self.compile(&package).await?;
        let (effective, installed) = plugins.survey().await?;
        let values = effective.settings.plugins.settings.get(&**name);
        let configuration = Configuration::new(manifest, values);
        let then = plugins.last_approved(origin, name).await;
        let mut wider = match occasion {
            Occasion::Sync => effects(manifest, &configuration, &Contributions::default()),
            _ if then.is_none() && !slot.is_filled() => Vec::new(),
            _ => Version::new(package.clone(), &configuration, &added).beyond(then.as_ref()),
        };
        let source = &receipt.pin.source;
        let has_moved = |old: Pin| old.source.place() != source.place();
        if occasion == Occasion::Update && plugins.installed_pin(&slot).is_some_and(has_moved) {
            wider.push(format!("now comes from {source}, as the lock says"));
        }

        let namesakes = Vec::from_iter(installed.iter().filter(|it| it.name == **name));
        let rivals = namesakes.iter().map(|it| it.origin);
        let located = Located {
            origin,
            folder: slot.folder.clone(),
            package: package.clone(),
            replaces: rivals
                .filter(|&it| origin == Origin::User && it != origin)
                .collect(),
        };
        let unset = configuration.values.iter().filter(|(_, it)| it.is_null());
        let unset = Vec::from_iter(unset.map(|(key, _)| key.clone()));
        remarks.extend(plugins.remarks(&slot, &package, &receipt.pin, &namesakes));
        for (opening, items) in [
            ("It needs settings", &unset),
            ("Not supported", &fetched.unsupported),
        ] {
            remarks.extend((!items.is_empty()).then(|| format!("{opening}: {}.", few(items))));
        }
        let identity = identity(&receipt.pin, origin);
        let mut text = describe(&located, &configuration, &added, then.as_ref(), &identity);
        if !remarks.is_empty() {
            text = format!("{text}\n\n{}", paragraph(&remarks));
        }
        let replaces = slot.is_filled() && slot.digest() != Some(package.digest());
        Ok(Plan::Offer(Box::new(Offer {
            question: match replaces {
                true => format!("Update `{name}` to {}?", manifest.version),
                false => format!("Install and trust `{name}` {}?", manifest.version),
            },
            review: plugins.plugin_review(&located, configuration, text),
            unset,
            wider,
            replaces,
            located,
            slot,
            receipt,
        })))
    }

    /// Deals with bytes that the user has approved already, where that takes no question.
    fn settle(
        &self,
        slot: &Slot,
        receipt: &Receipt,
        occasion: Occasion,
    ) -> Result<Option<String>, Error> {
        let Some(package) = self.approved_copy(slot, &receipt.pin) else {
            return Ok(None);
        };
        let (plugins, name, version) = (self.plugins, &slot.name, &package.manifest().version);
        let is_there = slot.digest() == Some(package.digest());
        if occasion == Occasion::Sync && !is_there {
            let trust = plugins.place.trust();
            trust.approve_again(&plugins.scope(slot.origin), name, package.digest())?;
            let kept = kept_note(plugins.fill(slot, &package, receipt.clone())?);
            return Ok(Some(format!(
                "Put `{name}` {version} back, as you approved it.{kept}"
            )));
        }
        let source = &receipt.pin.source;
        let is_settled = is_there && self.is_recorded(slot, &receipt.pin);
        Ok(is_settled.then(|| format!("`{name}` {version} is up to date with {source}.")))
    }

    async fn compile(&self, package: &Arc<Package>) -> Result<Contributions, Error> {
        let name = &package.manifest().name;
        if package.main().is_some() {
            self.git.report(Progress::Compiling(name));
        }
        let snapshot = self.plugins.place.trust().temporary_snapshot(package)?;
        let summary = self.plugins.summarize(package, &snapshot).await;
        Ok(summary.map_err(|it| refusal(name, &it))?.contributions)
    }

    pub(super) fn approved_copy(&self, slot: &Slot, pin: &Pin) -> Option<Package> {
        let trust = self.plugins.place.trust();
        let grants = trust.grants(&self.plugins.scope(slot.origin)).ok()?;
        let trusted = trust.trusted(&grants, &slot.name, Some(pin.digest))?;
        trusted.snapshot().package().ok()
    }

    /// Whether updates follow this source, and any lock has these bytes.
    fn is_recorded(&self, slot: &Slot, pin: &Pin) -> bool {
        let locked = self.plugins.locked(slot.origin, &slot.name);
        let is_locked =
            slot.origin == Origin::User || locked.is_some_and(|it| it.digest == pin.digest);
        let source = self.plugins.pin(slot).map(|it| it.source.public());
        is_locked && source == Some(pin.source.public())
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
        offer.require_settings()?;
        let warning = offer.review.approve()?;
        let kept = plugins.fill(slot, package, receipt.clone())?;
        // This notes what it adds, so that the next start need not run it.
        plugins.survey().await?;
        let version = &package.manifest().version;
        let mut outcome = match offer.replaces {
            true => format!("Updated `{name}` to {version}."),
            false => format!("Installed `{name}` {version}."),
        };
        outcome += &kept_note(kept);
        outcome.extend(warning.map(|warning| format!(" {warning}")));
        Ok(outcome)
    }

    /// A sentence on the settings and secrets that an accepted plugin still lacks.
    pub fn what_it_lacks(&self, offer: &Offer) -> Option<String> {
        let secrets = self.configurable(offer).and_then(|it| it.secrets());
        let secrets = secrets.into_iter().flatten().filter(|(.., is_set)| !is_set);
        let mut lacking = offer.unset.clone();
        lacking.extend(secrets.map(|(name, ..)| name));
        let (lacking, name) = (lacking.join(", "), offer.name());
        (!lacking.is_empty())
            .then(|| format!("It needs {lacking}: run `agent plugin configure {name}`."))
    }
}

pub(super) fn refusal(name: &str, cause: &str) -> Error {
    Error::Failed(format!("cannot install `{name}`: {cause}"))
}
