//! Where an installed plugin came from, and so whose stored data it gets.

use std::path::PathBuf;

use agent_packages::market::{Lock, LockFile, Pin, Receipts, Source};
use agent_system::digest::Digest;

use super::Slot;
use crate::plugins::{Origin, Plugins};

impl Plugins {
    pub(crate) fn receipts(&self, origin: Origin, name: &str) -> Receipts {
        Receipts::read(&self.receipts_folder(origin), name)
    }

    pub(super) fn receipts_folder(&self, origin: Origin) -> PathBuf {
        Receipts::folder(&self.place.home, &self.scope(origin))
    }

    pub(super) fn lock_file(&self, origin: Origin) -> Option<LockFile> {
        self.project_shelf().filter(|_| origin == Origin::Project)?;
        let lock = LockFile::new(self.place.root(), &self.receipts_folder(origin));
        let is_inside = self.resolve(&lock.path).starts_with(self.place.root());
        is_inside.then_some(lock)
    }

    /// `None` where there is no lock.
    pub(super) fn read_lock(&self, origin: Origin) -> Result<Option<Lock>, String> {
        self.lock_file(origin).map_or(Ok(None), |file| file.read())
    }

    pub(super) fn locked(&self, origin: Origin, name: &str) -> Option<Pin> {
        let lock = self.read_lock(origin).ok()??;
        let mut entries = lock.plugins.into_iter();
        entries.find_map(|(other, pin)| (*other == *name).then_some(pin))
    }

    /// What this machine installed into the slot.
    pub(super) fn installed_pin(&self, slot: &Slot) -> Option<Pin> {
        let receipts = self.receipts(slot.origin, &slot.name);
        Some(receipts.current(slot.digest())?.pin.clone())
    }

    /// What updates follow. In a project the team decides that, through the lock.
    pub(super) fn pin(&self, slot: &Slot) -> Option<Pin> {
        match (
            self.installed_pin(slot),
            self.locked(slot.origin, &slot.name),
        ) {
            // Only the receipt has the password.
            (Some(own), Some(locked)) if own.source.public() == locked.source => Some(Pin {
                source: own.source,
                ..locked
            }),
            (own, locked) => locked.or(own),
        }
    }

    /// For a version that is about to come from `source`.
    pub(super) fn next_lineage(&self, slot: &Slot, source: &Source) -> String {
        let receipts = self.receipts(slot.origin, &slot.name);
        let is_same = |pin: &Pin| pin.source.place() == source.place();
        match (receipts.current(slot.digest()), self.pin(slot)) {
            (Some(old), _) if is_same(&old.pin) => old.lineage.clone(),
            // The project committed it, and it has run as a folder that was placed by hand.
            (None, Some(locked)) if slot.is_filled() && is_same(&locked) => String::new(),
            _ => lineage_of(source),
        }
    }

    /// Empty for a plugin that was placed by hand.
    pub(crate) fn lineage(&self, origin: Origin, name: &str, digest: Option<Digest>) -> String {
        let receipts = self.receipts(origin, name);
        let Some(receipt) = receipts.current(digest) else {
            return String::new();
        };
        // A pull can bring other files, and with them a lock that names another source.
        let pulled = (Some(receipt.pin.digest) != digest).then(|| self.locked(origin, name));
        match pulled.flatten().filter(|it| Some(it.digest) == digest) {
            Some(it) if it.source.place() != receipt.pin.source.place() => lineage_of(&it.source),
            _ => receipt.lineage.clone(),
        }
    }
}

fn lineage_of(source: &Source) -> String {
    format!("-{:.16}", Digest::of(source.place()))
}
