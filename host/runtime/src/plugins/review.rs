//! The one screen that a user reads before approving a plugin.

use std::{fmt, path::PathBuf, sync::Arc};

use agent_packages::{Contributions, Package, Scope, TrustStore, effects};

use super::Plugins;
use crate::Error;

/// Holds the bytes that it describes, so that approving it cannot approve others.
pub struct Review {
    trust: TrustStore,
    folder: PathBuf,
    package: Arc<Package>,
    contributions: Contributions,
}

impl Plugins {
    /// Compiles the plugin and runs its `list` functions, with no capability.
    pub async fn review(&self, name: &str) -> Result<Review, Error> {
        let found = self
            .installed()
            .await?
            .into_iter()
            .find(|plugin| plugin.name == name);
        let folder = found.map(|plugin| plugin.folder).ok_or_else(|| {
            Error::Failed(format!(
                "there is no plugin `{name}`. Put its folder in {}",
                self.place.home.plugins().display()
            ))
        })?;
        let broken = |problem: &dyn fmt::Display| {
            Error::Failed(format!("the plugin `{name}` is broken: {problem}"))
        };
        let package = Arc::new(Package::read(&folder).map_err(|error| broken(&error))?);
        let trust = self.place.trust();
        let snapshot = trust.temporary_snapshot(&package)?;
        let contributions = self
            .sandbox
            .inspect(package.clone(), &snapshot)
            .await
            .map_err(|fault| broken(&fault))?;
        Ok(Review {
            trust,
            folder,
            package,
            contributions,
        })
    }
}

impl Review {
    pub fn approve(&self) -> Result<(), Error> {
        Ok(self.trust.approve(&Scope::User, &self.package)?)
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let manifest = self.package.manifest();
        writeln!(
            f,
            "{} {}: {}",
            manifest.name,
            manifest.version,
            manifest.description.escape_debug()
        )?;
        writeln!(f, "  folder  {}", self.folder.display())?;
        writeln!(f, "  digest  {}", self.package.digest())?;
        for tool in &self.contributions.tools {
            writeln!(f, "  tool    {}", tool.name)?;
        }
        writeln!(f, "This plugin:")?;
        for effect in effects(manifest, &self.contributions) {
            writeln!(f, "  - {effect}")?;
        }
        write!(f, "It can do nothing else.")
    }
}
