//! Brings a project's plugins into line with its lock.

use agent_packages::{
    Name, Package,
    market::{Fetched, LockFile, Pin},
};

use super::{
    Market, Plan, Slot,
    offer::{Occasion, refusal},
};
use crate::{
    Error,
    plugins::{Installed, Origin, Plugins, State},
    reload::Inputs,
};

/// One way in which the project differs from its lock.
pub enum Drift {
    /// Its folder is missing, has other bytes, or is not trusted here.
    Locked(Name, Box<Pin>),
    /// It was installed, and the lock no longer has it.
    Dropped(Slot),
}

/// How one plugin stands to the lock.
struct Difference {
    drift: Drift,
    /// `None` where only trust is lacking, which has a warning of its own.
    words: Option<&'static str>,
}

impl Plugins {
    /// `None` for a project with no lock.
    pub async fn drift(&self) -> Result<Option<Vec<Drift>>, Error> {
        let differences = self.differences(&self.survey().await?.1)?;
        Ok(differences.map(|all| all.into_iter().map(|it| it.drift).collect()))
    }

    /// An error says why the lock cannot be read.
    pub(crate) fn lock_warning(
        &self,
        installed: &[Installed],
        inputs: &mut Inputs,
    ) -> Option<Result<String, Error>> {
        inputs.add_file(&self.lock_file(Origin::Project)?.path);
        let differences = match self.differences(installed) {
            Ok(differences) => differences?,
            Err(error) => return Some(Err(error)),
        };
        let clauses = differences
            .iter()
            .filter_map(|Difference { drift, words }| {
                let (Drift::Locked(name, _) | Drift::Dropped(Slot { name, .. })) = drift;
                Some(format!("`{name}` {}", (*words)?))
            });
        let clauses = Vec::from_iter(clauses);
        let command = if self.options.attended {
            "/sync"
        } else {
            "agent plugin sync"
        };
        (!clauses.is_empty()).then(|| {
            Ok(format!(
                "The plugins differ from {}: {}. Run `{command}` to review and match it.",
                LockFile::NAME,
                clauses.join("; ")
            ))
        })
    }

    fn differences(&self, installed: &[Installed]) -> Result<Option<Vec<Difference>>, Error> {
        let Some(mut lock) = self.read_lock(Origin::Project).map_err(Error::Failed)? else {
            return Ok(None);
        };
        let mut differences = Vec::new();
        for plugin in installed.iter().filter(|it| it.origin == Origin::Project) {
            let Some(slot) = Slot::of(plugin) else {
                continue;
            };
            let Some(pin) = lock.plugins.remove(&slot.name) else {
                let receipts = self.receipts(Origin::Project, &slot.name);
                differences.extend(receipts.current(None).map(|_| Difference {
                    drift: Drift::Dropped(slot),
                    words: Some("is no longer in it"),
                }));
                continue;
            };
            // Start-up hashes nothing that it knows already.
            let running = plugin
                .running
                .as_ref()
                .filter(|_| plugin.state == State::Trusted);
            let known = running.and_then(|(granted, _)| granted.snapshot().digest());
            let differs = known.or_else(|| slot.digest()) != Some(pin.digest);
            if differs || plugin.awaits_approval() {
                differences.push(Difference {
                    drift: Drift::Locked(slot.name, Box::new(pin)),
                    words: differs.then_some("has other files"),
                });
            }
        }
        differences.extend(lock.plugins.into_iter().map(|(name, pin)| Difference {
            drift: Drift::Locked(name, Box::new(pin)),
            words: Some("is not installed"),
        }));
        Ok(Some(differences))
    }
}

impl Market<'_> {
    /// It refuses any bytes but those that the lock names.
    pub async fn sync(&self, name: &Name, pin: &Pin) -> Result<Plan, Error> {
        let slot = self.plugins.slot(Origin::Project, name).await?;
        let mut remarks = Vec::new();
        let as_locked = |package| Fetched {
            package,
            pin: pin.clone(),
            unsupported: Vec::new(),
        };
        let fetched = match self.approved_copy(&slot, pin) {
            Some(package) => as_locked(package),
            None => match self.catalogue(&pin.source, pin.commit.as_ref()).await {
                Ok(catalogue) => {
                    let fetched = catalogue.fetch(&self.git, name, pin.plugin_commit.as_ref());
                    let checked = fetched.await.and_then(|it| require_match(it, pin));
                    checked.map_err(|cause| refusal(name, &cause))?
                }
                Err(cause) => {
                    let committed = Package::read(&slot.folder).ok();
                    let is_it =
                        |it: &Package| it.digest() == pin.digest && it.manifest().name == *name;
                    remarks.push(format!(
                        "These files came with the project, and only its lock says that they are \
                         from that source: {cause}."
                    ));
                    as_locked(committed.filter(is_it).ok_or(refusal(name, &cause))?)
                }
            },
        };
        self.plan(slot, fetched, Occasion::Sync, remarks).await
    }
}

fn require_match(fetched: Fetched, pin: &Pin) -> Result<Fetched, String> {
    if fetched.pin.digest == pin.digest {
        return Ok(fetched);
    }
    Err(format!(
        "the digest does not match: {} has {}, and {} gives {}. Ask whoever wrote the lock",
        LockFile::NAME,
        pin.digest,
        pin.source,
        fetched.pin.digest
    ))
}
