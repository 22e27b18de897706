//! What `agent plugin list` shows.

use std::path::PathBuf;

use agent_packages::{Capabilities, Contributions, Package};
use serde::Serialize;

use super::{Installed, Origin, Plugins, State};
use crate::Error;

/// The manifest's fields and the digest are those of the files on disk.
#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub version: Option<String>,
    pub description: String,
    pub origin: Origin,
    pub folder: Option<PathBuf>,
    #[serde(flatten)]
    pub state: State,
    /// Whether this or an earlier version runs.
    pub running: bool,
    digest: Option<String>,
    capabilities: Capabilities,
    /// The names that the running version adds, by kind.
    adds: serde_json::Map<String, serde_json::Value>,
}

impl Plugins {
    /// It runs no untrusted plugin. The warnings are about the settings and the trust records.
    pub async fn list(&self) -> Result<(Vec<Listed>, Vec<String>), Error> {
        let (effective, installed) = self.survey().await?;
        Ok((
            installed
                .into_iter()
                .map(|plugin| self.listed(plugin))
                .collect(),
            effective.warnings,
        ))
    }

    fn listed(
        &self,
        Installed {
            name,
            origin,
            folder,
            state,
            running,
        }: Installed,
    ) -> Listed {
        let package = match &folder {
            Some(folder) => self.read(origin, folder).ok(),
            None => super::bundled::package(&name),
        };
        let manifest = package.as_ref().map(Package::manifest);
        let adds = running
            .as_ref()
            .map(|(_, contributions)| contributions)
            .map(Contributions::names)
            .unwrap_or_default();
        Listed {
            version: manifest.map(|manifest| manifest.version.to_string()),
            description: manifest
                .map(|manifest| manifest.description.clone())
                .unwrap_or_default(),
            capabilities: manifest
                .map(|manifest| manifest.capabilities.clone())
                .unwrap_or_default(),
            digest: package.as_ref().map(|package| package.digest().to_string()),
            adds: adds
                .into_iter()
                .map(|(kind, names)| (kind.to_string(), names.into()))
                .collect(),
            running: running.is_some(),
            name,
            origin,
            folder,
            state,
        }
    }
}
