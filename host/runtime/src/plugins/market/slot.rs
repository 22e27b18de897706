//! The folder that an installed plugin has, and the changes to it that cannot stop half way.

use std::{fs::File, io::Write, path::PathBuf};

use agent_packages::{
    Name, Package, SecretStore, TrustError,
    market::{LockFile, Pin, Receipt, Receipts, Source},
};
use agent_system::{
    digest::Digest,
    files,
    folders::{self, Old},
};

use crate::{
    Error,
    plugins::{Installed, Origin, Plugins, is_bundled, placing},
};

/// Where a plugin of one name is, or would be, for the user or the project.
#[derive(Clone)]
pub struct Slot {
    pub name: Name,
    pub origin: Origin,
    pub(super) folder: PathBuf,
}

impl Slot {
    pub(super) fn of(plugin: &Installed) -> Option<Self> {
        let is_placed = matches!(plugin.origin, Origin::User | Origin::Project);
        Some(Self {
            name: Name::try_from(plugin.name.clone()).ok()?,
            origin: plugin.origin,
            folder: plugin.folder.clone().filter(|_| is_placed)?,
        })
    }

    pub(super) fn is_filled(&self) -> bool {
        self.folder.symlink_metadata().is_ok()
    }

    pub(super) fn digest(&self) -> Option<Digest> {
        Package::read(&self.folder).ok().map(|it| it.digest())
    }
}

impl Plugins {
    pub(super) async fn slot(&self, origin: Origin, name: &Name) -> Result<Slot, Error> {
        let shelf = self.writable_shelf(origin).ok_or_else(|| {
            Error::usage("there is no project here with a .agent/plugins of its own")
        })?;
        let own = shelf.join(&**name);
        let mut slots = self.slots().await?.into_iter();
        let found = slots.find(|it| it.origin == origin && it.name == *name);
        Ok(found.unwrap_or(Slot {
            name: name.clone(),
            origin,
            folder: own,
        }))
    }

    /// Those that are filled, the user's first.
    pub async fn slots(&self) -> Result<Vec<Slot>, Error> {
        let installed = self.survey().await?.1;
        let slots = installed.iter().filter_map(Slot::of);
        Ok(slots
            .filter(|it| self.writable_shelf(it.origin).is_some())
            .collect())
    }

    /// The filled slots of that name. It is an error that there is none.
    pub async fn slots_named(&self, name: &str, project: bool) -> Result<Vec<Slot>, Error> {
        let mut slots = self.slots().await?;
        slots.retain(|it| it.name.eq_ignore_ascii_case(name));
        slots.retain(|it| !project || it.origin == Origin::Project);
        match slots[..] {
            [] if is_bundled(name) => Err(Error::Failed(format!(
                "`{name}` is bundled, and changes only with agent. Turn it off with the setting \
                 `plugins.disabled`"
            ))),
            [] => Err(Error::Failed(format!(
                "no plugin `{name}` is installed. See `agent plugin list`"
            ))),
            _ => Ok(slots),
        }
    }

    /// Finishes the work of an agent that was killed between a folder and the lock.
    pub(crate) fn settle_lock(&self) -> Result<(), Error> {
        match self.lock_file(Origin::Project) {
            Some(lock) if lock.is_unsettled() => {
                let _turn = self.take_turn(Origin::Project)?;
                lock.settle().map_err(Error::Failed)
            }
            _ => Ok(()),
        }
    }

    /// Other agents wait to change this scope's plugins until the file is dropped.
    fn take_turn(&self, origin: Origin) -> Result<File, Error> {
        let folder = self.receipts_folder(origin);
        let lock = files::lock_folder(&folder);
        lock.map_err(Error::io("use", &folder))
    }

    /// The package must be approved already. Returns where any files of the user's were kept.
    pub(super) fn fill(
        &self,
        slot: &Slot,
        package: &Package,
        receipt: Receipt,
    ) -> Result<Option<PathBuf>, Error> {
        let pin = receipt.pin.clone();
        self.change(slot, Some(&pin), |receipts, on_disk, old| {
            receipts.add(receipt, on_disk).map_err(Error::Failed)?;
            match on_disk == Some(package.digest()) {
                true => Ok(None),
                false => placing::put(package, &slot.folder, old),
            }
        })
    }

    /// It also takes one out of the lock that was never installed here.
    pub async fn remove_named(&self, name: &str, project: bool) -> Result<String, Error> {
        let unknown = match self.slots_named(name, project).await {
            Ok(slots) => return self.remove(&slots[0]),
            Err(error) => error,
        };
        let lock = self.read_lock(Origin::Project).ok().flatten();
        let mut locked = lock.into_iter().flat_map(|lock| lock.plugins.into_keys());
        let name = locked.find(|it| it.eq_ignore_ascii_case(name));
        self.remove(&self.slot(Origin::Project, &name.ok_or(unknown)?).await?)
    }

    /// Takes a plugin away, with its approvals and its secrets. Its stored data stays.
    pub fn remove(&self, slot: &Slot) -> Result<String, Error> {
        let Slot { name, origin, .. } = slot;
        let identity = self.identity(*origin, None, name, slot.digest());
        let mut outcome = self.empty(slot)?;
        let work_trees = self.place.workspace.repository().join("worktrees");
        if *origin == Origin::Project && work_trees.exists() {
            return Ok(outcome + " Its approvals and secrets stay, for the other work trees.");
        }
        self.receipts(*origin, name).discard();
        match self.place.trust().revoke(&self.scope(*origin), name) {
            Err(damage @ TrustError::Damaged { .. }) => outcome += &format!(" {damage}."),
            revoked => _ = revoked?,
        }
        let had_secrets = SecretStore::new(&self.place.home).forget(&identity);
        Ok(match had_secrets.map_err(Error::Failed)? {
            true => outcome + " Its saved secrets are deleted.",
            false => outcome,
        })
    }

    /// Takes only its folder away, since another branch may want it back.
    pub fn empty(&self, slot: &Slot) -> Result<String, Error> {
        let kept = self.change(slot, None, |_, _, old| {
            let kept = files::optional(folders::remove(&slot.folder, old));
            Ok(kept.map_err(Error::io("remove", &slot.folder))?.flatten())
        })?;
        let Slot { name, origin, .. } = slot;
        Ok(format!("Removed `{name}` ({origin}).{}", kept_note(kept)))
    }

    /// Runs `act` in its turn, with the digest of what is there, and has the lock follow.
    fn change(
        &self,
        slot: &Slot,
        pin: Option<&Pin>,
        act: impl FnOnce(&mut Receipts, Option<Digest>, Old) -> Result<Option<PathBuf>, Error>,
    ) -> Result<Option<PathBuf>, Error> {
        let _turn = self.take_turn(slot.origin)?;
        let mut receipts = self.receipts(slot.origin, &slot.name);
        let digest = slot.digest();
        let is_copy = receipts.current(digest).is_some_and(|Receipt { pin, .. }| {
            let is_original =
                matches!(&pin.source, Source::Folder(it) if slot.folder.starts_with(it));
            Some(pin.digest) == digest && !is_original && placing::is_only_a_copy(&slot.folder)
        });
        let old = match is_copy || !slot.is_filled() {
            true => Old::Deleted,
            false => Old::Kept,
        };
        let lock = self.lock_file(slot.origin);
        if let Some(lock) = &lock {
            let intended = lock.intend(&slot.name, &slot.folder, pin);
            intended.map_err(Error::Failed)?;
        }
        let outcome = act(&mut receipts, digest, old);
        if let Ok(Some(kept)) = &outcome {
            // So that no `git add` takes it along. One of the user's own stays as it is.
            _ = File::create_new(kept.join(".gitignore")).and_then(|mut it| it.write_all(b"*\n"));
        }
        let settled = lock.iter().try_for_each(LockFile::settle);
        settled.map_err(Error::Failed).and(outcome)
    }
}

/// A sentence with a space before it, or nothing.
pub(super) fn kept_note(kept: Option<PathBuf>) -> String {
    let note = kept.map(|folder| {
        format!(
            " Its folder may hold work of yours, so it is kept as {}.",
            folder.display()
        )
    });
    note.unwrap_or_default()
}
