//! Works out what an install, an update or a restore is to put in place.

use std::{path::Path, sync::Arc};

use agent_packages::market::{Catalogue, Marketplace, Source};

use super::{
    Market, Plan, Slot,
    offer::{Occasion, refusal},
    slot::kept_note,
};
use crate::{
    Error,
    plugins::{Origin, is_bundled, version::few},
};

impl Market<'_> {
    /// `target` is `NAME`, `NAME@MARKETPLACE`, a git URL, `owner/repo` or a folder.
    pub async fn install(&self, target: &str, origin: Origin) -> Result<Plan, Error> {
        let target = target.trim();
        let is_folder = self.plugins.resolve(Path::new(target)).is_dir();
        let could_be_a_name = !target.contains(['/', ':', '#']) && !target.starts_with(['.', '-']);
        if could_be_a_name && !(is_folder && self.offering(target).await?.is_empty()) {
            return self.install_named(target, origin).await;
        }
        let source = Source::parse_as_it_is(target, |path| self.plugins.resolve(path));
        let source = source.map_err(Error::Failed)?;
        let catalogue = self.catalogue(&source, None).await.map_err(Error::Failed)?;
        let names = Vec::from_iter(catalogue.listings().map(|it| it.name.clone()));
        match &names[..] {
            [name] => {
                self.install_from(&catalogue, name, origin, Vec::new())
                    .await
            }
            [] => Err(Error::Failed(format!(
                "{source} has no plugin.json in its first three levels. Name a plugin's source"
            ))),
            _ => Err(Error::Failed(format!(
                "{source} has several plugins: {}. Add it with `agent marketplace add`, and \
                 install one by name",
                few(&names)
            ))),
        }
    }

    /// It reaches only the marketplaces that the user has added.
    pub async fn install_named(&self, target: &str, origin: Origin) -> Result<Plan, Error> {
        let target = target.trim().to_lowercase();
        let (name, marketplace) = match target.split_once('@') {
            Some((name, marketplace)) => (name, self.named(marketplace)?),
            None => (&*target, self.only_one_offering(&target).await?),
        };
        if marketplace.source == Source::BuiltIn && is_bundled(name) {
            let sentence = format!("`{name}` is bundled with agent, so it is installed already.");
            return Ok(Plan::Settled(sentence));
        }
        let mut remarks = Vec::new();
        let catalogue = match self.catalogue(&marketplace.source, None).await {
            Ok(catalogue) => catalogue,
            Err(cause) => {
                remarks.push(format!("This is as of the last fetch: {cause}."));
                let last = self.git.last_catalogue(&marketplace.source).await;
                Arc::new(last.ok_or(Error::Failed(cause))?)
            }
        };
        self.install_from(&catalogue, name, origin, remarks).await
    }

    async fn install_from(
        &self,
        catalogue: &Catalogue,
        name: &str,
        origin: Origin,
        remarks: Vec<String>,
    ) -> Result<Plan, Error> {
        let fetched = catalogue.fetch(&self.git, name, None).await;
        let fetched = fetched.map_err(|cause| refusal(name, &cause))?;
        let name = fetched.package.manifest().name.clone();
        let slot = self.plugins.slot(origin, &name).await?;
        self.plan(slot, fetched, Occasion::Install, remarks).await
    }

    /// As of their last fetch.
    async fn offering(&self, name: &str) -> Result<Vec<Marketplace>, Error> {
        let mut offering = Vec::new();
        for marketplace in self.added()? {
            if self.offers(&marketplace, name).await {
                offering.push(marketplace);
            }
        }
        Ok(offering)
    }

    async fn offers(&self, marketplace: &Marketplace, name: &str) -> bool {
        let (_, listings) = self.last_known(marketplace).await.unwrap_or_default();
        listings.iter().any(|listing| listing.name == name)
    }

    async fn only_one_offering(&self, name: &str) -> Result<Marketplace, Error> {
        let mut offering = self.offering(name).await?;
        if offering.is_empty() && self.offers(&Marketplace::built_in(), name).await {
            return Ok(Marketplace::built_in());
        }
        let mut unreachable = Vec::new();
        if offering.is_empty() {
            for marketplace in self.added()? {
                unreachable.extend(self.refresh(&marketplace.name).await.err());
            }
            offering = self.offering(name).await?;
        }
        if offering.len() == 1 {
            return Ok(offering.remove(0));
        }
        let targets = Vec::from_iter(offering.iter().map(|it| format!("{name}@{}", it.name)));
        let aside = String::from_iter(unreachable.iter().map(|error| format!(". Also, {error}")));
        Err(Error::Failed(match targets[..] {
            [] => format!("no marketplace offers `{name}`. See `agent plugin search`{aside}"),
            _ => format!(
                "several marketplaces offer `{name}`. Name one: {}",
                targets.join(", ")
            ),
        }))
    }

    /// Whether it came from a source that updates can follow.
    pub fn has_source(&self, slot: &Slot) -> bool {
        self.plugins.pin(slot).is_some()
    }

    /// It fetches first, and compares digests.
    pub async fn update(&self, slot: &Slot) -> Result<Plan, Error> {
        let name = &slot.name;
        let failed = |cause: String| Error::Failed(format!("`{name}` stays as it is: {cause}"));
        self.plugins.read_lock(slot.origin).map_err(failed)?;
        let installed = self.plugins.pin(slot);
        let installed = installed.ok_or_else(|| {
            failed("it was placed by hand, so it has no source. Install it from one".to_owned())
        })?;
        let catalogue = self.catalogue(&installed.source, None).await;
        let fetched = catalogue
            .map_err(failed)?
            .fetch(&self.git, name, None)
            .await;
        let fetched = fetched.map_err(failed)?;
        if fetched.pin.digest == installed.digest && slot.digest() != Some(installed.digest) {
            return Ok(Plan::Settled(format!(
                "`{name}` has nothing new at its source, so the changes in its folder stay."
            )));
        }
        let remarks = Vec::from_iter(self.other_ref(name, &installed.source)?);
        let plan = self.plan(slot.clone(), fetched, Occasion::Update, remarks);
        plan.await.map_err(|error| failed(error.to_string()))
    }

    /// A sentence for a plugin that follows another branch, tag or commit than its marketplace.
    fn other_ref(&self, name: &str, source: &Source) -> Result<Option<String>, Error> {
        let mut added = self.added()?;
        added.retain(|it| it.source.place() == source.place());
        let is_followed = added.iter().any(|it| it.source.public() == source.public());
        Ok(added.first().filter(|_| !is_followed).map(|marketplace| {
            format!(
                "To have `{name}` follow {} instead, run `agent plugin install {name}@{}`.",
                marketplace.source, marketplace.name
            )
        }))
    }

    /// Goes back to the version that the last change replaced, from its approved copy.
    pub async fn restore(&self, slot: &Slot) -> Result<String, Error> {
        let (plugins, name) = (self.plugins, &slot.name);
        let (trust, scope) = (plugins.place.trust(), plugins.scope(slot.origin));
        let failed = |cause: &str| Error::Failed(format!("cannot restore `{name}`: {cause}"));
        let receipts = plugins.receipts(slot.origin, name);
        let previous = receipts.previous(slot.digest());
        let previous = previous.ok_or_else(|| failed("it has no previous version"))?;
        let package = trust.approve_again(&scope, name, previous.pin.digest)?;
        let package = package.ok_or_else(|| {
            failed("its previous version is no longer approved. Install that from its commit")
        })?;
        let kept = plugins.fill(slot, &package, previous.clone())?;
        plugins.survey().await?;
        let (version, digest) = (&package.manifest().version, package.digest());
        Ok(format!(
            "Restored `{name}` {version} ({digest:.12}).{}",
            kept_note(kept)
        ))
    }
}
