//! What `agent plugin list` shows.

use std::path::PathBuf;

use agent_packages::{
    Capabilities, Configuration, Contributions, Package, effects, native_programs,
};
use serde::{Deserialize, Serialize};

use super::{
    Installed, Origin, Plugins, State,
    review::paragraph,
    version::{few, list_effects},
};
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
    /// Where it was installed from.
    source: Option<String>,
    /// Whether its native programs are approved, if it has any.
    programs_approved: Option<bool>,
    capabilities: Capabilities,
    /// The names that the running version adds, by kind.
    adds: serde_json::Map<String, serde_json::Value>,
    /// What it may do, in words.
    #[serde(skip)]
    pub effects: Vec<String>,
    #[serde(skip)]
    problem: Option<String>,
}

impl Listed {
    /// With no control character but line breaks.
    pub(crate) fn describe(&self) -> String {
        let version = self.version.as_deref().unwrap_or_default();
        let mut lines = vec![format!(
            "{} {version}: {:.200}",
            self.name, self.description
        )];
        let mut row = |name: &str, value: String| lines.push(format!("  {name:10} {value}"));
        row("state", format!("{} ({})", self.state.name(), self.origin));
        if let Some(folder) = &self.folder {
            row("folder", folder.display().to_string());
        }
        if let Some(source) = &self.source {
            row("source", source.clone());
        }
        match self.programs_approved {
            Some(true) => row("programs", "approved to run outside the sandbox".to_owned()),
            Some(false) => row("programs", format!("off; see /trust {}", self.name)),
            None => {}
        }
        for (kind, names) in &self.adds {
            let names = Vec::<String>::deserialize(names).unwrap_or_default();
            row(kind, few(&names));
        }
        lines.extend(self.problem.iter().map(|problem| format!("It {problem}.")));
        lines.extend(list_effects(&self.effects, None));
        paragraph(&lines)
    }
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

    fn listed(&self, plugin: Installed) -> Listed {
        let problem = plugin.problem("/trust");
        let Installed {
            name,
            origin,
            folder,
            state,
            running,
        } = plugin;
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
        let effects = match (&running, manifest) {
            (Some((granted, added)), _) => {
                effects(granted.manifest(), granted.configuration(), added)
            }
            (None, Some(manifest)) => {
                let configuration = Configuration::new(manifest, None);
                effects(manifest, &configuration, &Contributions::default())
            }
            (None, None) => Vec::new(),
        };
        let is_placed = matches!(origin, Origin::User | Origin::Project);
        let receipts = is_placed.then(|| self.receipts(origin, &name));
        let digest = package.as_ref().map(Package::digest);
        let receipt = receipts.as_ref().and_then(|it| it.current(digest));
        let native = package
            .as_ref()
            .filter(|it| !native_programs(it).is_empty());
        let grants = || self.place.trust().grants(&self.scope(origin));
        Listed {
            source: receipt.map(|receipt| receipt.pin.source.to_string()),
            programs_approved: native.map(|it| grants().is_ok_and(|all| all.trusts_programs(it))),
            effects,
            problem,
            version: manifest.map(|manifest| manifest.version.to_string()),
            description: manifest
                .map(|manifest| manifest.description.clone())
                .unwrap_or_default(),
            capabilities: manifest
                .map(|manifest| manifest.capabilities.clone())
                .unwrap_or_default(),
            digest: digest.map(String::from),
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
