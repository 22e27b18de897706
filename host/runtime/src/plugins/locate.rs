//! Finds the plugin that the user means by a name or a folder.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_packages::{MANIFEST, Package};

use super::{Installed, Origin, Plugins, State, broken};
use crate::{Error, settings::Effective};

/// A plugin's folder as the user named it, read once.
pub(super) struct Located {
    pub(super) origin: Origin,
    pub(super) folder: PathBuf,
    pub(super) package: Arc<Package>,
    /// Where the plugins are from that have its name, and whose place it would take.
    pub(super) replaces: Vec<Origin>,
}

impl Plugins {
    /// `target` is a plugin's name, or its folder.
    pub(super) async fn locate(&self, target: &str) -> Result<(Effective, Located), Error> {
        let (effective, installed) = self.survey().await?;
        let (origin, folder) = self.folder_of(target, &installed)?;
        let package = self.read(origin, &folder);
        let package = Arc::new(package.map_err(|problem| broken(target, &problem))?);
        let gives_way = |rival: &Origin| {
            origin != Origin::Project && matches!(rival, Origin::Bundled | Origin::Project)
        };
        let name = &*package.manifest().name;
        let rivals = installed.iter().filter(|plugin| plugin.name == name);
        let located = Located {
            replaces: rivals.map(|it| it.origin).filter(gives_way).collect(),
            origin,
            folder,
            package,
        };
        Ok((effective, located))
    }

    fn folder_of(&self, target: &str, installed: &[Installed]) -> Result<(Origin, PathBuf), Error> {
        let folder = self.resolve(Path::new(target));
        let named = installed.iter().filter(|plugin| plugin.name == target);
        let named = named.min_by_key(|it| (it.folder.is_none(), it.state == State::Shadowed));
        let is_there = |it: &&Installed| it.folder.iter().any(|own| self.resolve(own) == folder);
        let is_renamed = |it: &&Installed| {
            let mut on_disk = it.folder.iter().flat_map(|own| self.read(it.origin, own));
            it.awaits_approval() && on_disk.any(|package| *package.manifest().name == *target)
        };
        let found = named.or_else(|| installed.iter().find(is_there));
        match found.or_else(|| installed.iter().find(is_renamed)) {
            Some(plugin) => match &plugin.folder {
                Some(folder) => Ok((plugin.origin, folder.clone())),
                None => Err(Error::Failed(format!(
                    "`{target}` is bundled, so it is trusted already. Change it with `agent \
                     config set plugins.settings.{target}.KEY VALUE`"
                ))),
            },
            None if folder.join(MANIFEST).exists() || target.contains('/') => {
                Ok((Origin::Folder, folder))
            }
            None => Err(self.no_such(target)),
        }
    }
}
