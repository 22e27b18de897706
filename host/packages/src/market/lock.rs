//! `.agent/plugins.lock`, with which a team gets the same bytes on every machine.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use agent_system::{digest::Digest, files};
use serde::{Deserialize, Serialize};

use super::{Commit, Source, stored};
use crate::{Name, Package};

/// Where exactly one version of a plugin came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pin {
    /// Updates follow it.
    pub source: Source,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
    /// Of the other repository that the source's entry points to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin_commit: Option<Commit>,
    pub digest: Digest,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Lock {
    pub plugins: BTreeMap<Name, Pin>,
}

/// The lock of one work tree.
///
/// It and a plugin's folder cannot change in one step. So the intent is recorded first, and whoever
/// comes next writes the lock if the folder turns out to have changed.
pub struct LockFile {
    pub path: PathBuf,
    root: PathBuf,
    intent: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Intent {
    name: Name,
    folder: PathBuf,
    /// `None` takes the plugin out.
    pin: Option<Pin>,
}

impl LockFile {
    pub const NAME: &str = ".agent/plugins.lock";

    /// `receipts` is the project's folder of them.
    pub fn new(root: &Path, receipts: &Path) -> Self {
        let work_tree = Digest::of(root.as_os_str().as_encoded_bytes());
        Self {
            path: root.join(Self::NAME),
            root: root.to_owned(),
            intent: receipts.join(format!("{work_tree:.32}.intent")),
        }
    }

    pub fn read(&self) -> Result<Option<Lock>, String> {
        let mut lock: Option<Lock> = stored::read(&self.path)?;
        for pin in lock.iter_mut().flat_map(|lock| lock.plugins.values_mut()) {
            if let Source::Folder(folder) = &mut pin.source {
                *folder = self.root.join(&folder);
            }
        }
        Ok(lock)
    }

    /// For just before `folder` is changed to match `pin`.
    pub fn intend(&self, name: &Name, folder: &Path, pin: Option<&Pin>) -> Result<(), String> {
        self.read()?;
        let pin = pin.map(|pin| Pin {
            source: match &pin.source {
                Source::Folder(it) => {
                    Source::Folder(it.strip_prefix(&self.root).unwrap_or(it).into())
                }
                source => source.public(),
            },
            ..pin.clone()
        });
        let (name, folder) = (name.clone(), folder.to_owned());
        stored::write(
            &self.intent,
            &Intent { name, folder, pin },
            files::write_private,
        )
    }

    pub fn is_unsettled(&self) -> bool {
        self.intent.exists()
    }

    pub fn settle(&self) -> Result<(), String> {
        if let Ok(Some(Intent { name, folder, pin })) = stored::read(&self.intent) {
            let has_happened = match &pin {
                Some(pin) => Package::read(&folder).is_ok_and(|it| it.digest() == pin.digest),
                None => !folder.exists(),
            };
            let mut lock: Lock = stored::read(&self.path)?.unwrap_or_default();
            if has_happened && lock.plugins.remove(&name) != pin {
                lock.plugins.extend(pin.map(|pin| (name, pin)));
                stored::write(&self.path, &lock, files::write_path)?;
            }
        }
        _ = fs::remove_file(&self.intent);
        Ok(())
    }
}
