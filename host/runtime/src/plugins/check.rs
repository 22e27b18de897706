//! `agent plugin check`: all that can be known of a plugin without granting it anything.

use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_packages::{
    Contributions, HostGrant, MANIFEST, Manifest, Package, market::MAX_DEPTH, native_programs,
};
use agent_system::{Home, jsonc};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Plugins, bundled, secrets::require_rightful_host, shelf::folder_names};
use crate::{commands, settings::Settings, wiring::built_in_tools};

const TAKEN: &str = "has a built-in's name, so it is skipped unless the user's \
    `plugins.overrides` says otherwise. Rename it";
const BUNDLED: &str = "it has a bundled plugin's name, so it replaces that one, or in a project \
    is skipped. Rename it";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Grade {
    #[serde(rename = "ok")]
    Ok,
    #[serde(rename = "WARN")]
    Warn,
    #[serde(rename = "FAIL")]
    Fail,
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Serialize)]
pub struct Report {
    pub status: Grade,
    pub name: String,
    pub path: PathBuf,
    pub failures: Vec<String>,
    pub warnings: Vec<String>,
    digest: Option<String>,
    manifest: Option<Manifest>,
    contributions: Option<Contributions>,
}

impl Plugins {
    /// The plugin at `path`, or those in its first three levels. With none, `path` itself.
    pub fn folders_to_check(&self, path: &Path) -> Vec<PathBuf> {
        let path = if path.ends_with(MANIFEST) {
            path.with_file_name(".")
        } else {
            path.to_owned()
        };
        let found = self.plugins_below(&path, MAX_DEPTH);
        if found.is_empty() { vec![path] } else { found }
    }

    fn plugins_below(&self, path: &Path, depth: usize) -> Vec<PathBuf> {
        let folder = self.resolve(path);
        if folder.join(MANIFEST).exists() {
            return vec![path.to_owned()];
        }
        let names = if depth == 0 {
            Vec::new()
        } else {
            folder_names(&folder).unwrap_or_default()
        };
        let inner = names
            .into_iter()
            .filter(|name| !Package::leaves_out(name.as_ref()) && !folder.join(name).is_symlink());
        inner
            .flat_map(|name| self.plugins_below(&path.join(name), depth - 1))
            .collect()
    }

    pub async fn check(&self, path: &Path) -> Report {
        let folder = self.resolve(path);
        let mut report = Report {
            status: Grade::Ok,
            name: folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            path: path.to_owned(),
            failures: Vec::new(),
            warnings: Vec::new(),
            digest: None,
            manifest: None,
            contributions: None,
        };
        if let Err(failures) = self.examine_fully(&folder, &mut report).await {
            report.failures.extend(failures);
        }
        report.status = match (&report.failures[..], &report.warnings[..]) {
            ([], []) => Grade::Ok,
            ([], _) => Grade::Warn,
            _ => Grade::Fail,
        };
        report
    }

    async fn examine_fully(&self, folder: &Path, report: &mut Report) -> Result<(), Vec<String>> {
        let package = Arc::new(Package::read(folder).map_err(|error| vec![error.to_string()])?);
        let manifest = package.manifest();
        report.name = manifest.name.to_string();
        report.digest = Some(package.digest().to_string());
        report.manifest = Some(manifest.clone());
        if bundled::package(&manifest.name).is_some_and(|bundled| bundled.main() != package.main())
        {
            report.warnings.push(BUNDLED.to_owned());
        }
        let added = self.examine_package(&package, &mut report.warnings).await?;
        report.contributions = Some(added);
        Ok(())
    }

    /// Each error, and each of the warnings that it adds, is a clause that says what to mend.
    pub(super) async fn examine_package(
        &self,
        package: &Arc<Package>,
        warnings: &mut Vec<String>,
    ) -> Result<Contributions, Vec<String>> {
        let manifest = package.manifest();
        warnings.extend(manifest_warnings(package, &self.place.home));
        let snapshot = self
            .place
            .trust()
            .temporary_snapshot(package)
            .map_err(|error| vec![error.to_string()])?;
        let added = self.sandbox.inspect(package, &snapshot).await?;
        warnings.extend(contribution_warnings(package, &added));
        let kinds: BTreeSet<_> = added.names().into_iter().map(|(kind, _)| kind).collect();
        match &manifest.kinds {
            Some(declared) if BTreeSet::from_iter(declared.iter().copied()) != kinds => {
                Err(vec![format!(
                    "`kinds` is {}, but the plugin adds {}. Write that instead",
                    json!(declared),
                    json!(kinds)
                )])
            }
            _ => Ok(added),
        }
    }
}

fn manifest_warnings(package: &Package, home: &Home) -> Vec<String> {
    let manifest = package.manifest();
    let written = package
        .files()
        .get(MANIFEST)
        .and_then(|bytes| jsonc::parse::<Map<String, Value>>(Path::new(MANIFEST), bytes).ok());
    let unknown = written
        .iter()
        .flat_map(Map::keys)
        .filter(|key| !Manifest::KEYS.contains(&key.as_str()) && *key != "$schema");
    let mut warnings = Vec::from_iter(unknown.map(|key| {
        let start = agent_protocol::text::headline(key).to_lowercase();
        let nearest = Manifest::KEYS
            .iter()
            .min_by_key(|known| strsim::damerau_levenshtein(&start, known));
        format!(
            "the manifest's key {key:?} is ignored. Remove it, or did you mean `{}`?",
            nearest.unwrap_or(&"")
        )
    }));
    if manifest.description.trim().is_empty() {
        warnings.push(
            "it has no `description`. Add a sentence, for users to read before they trust it"
                .to_owned(),
        );
    }
    for (name, secret) in &manifest.capabilities.secrets {
        let mut hosts = manifest.capabilities.http.iter();
        let is_reachable = hosts.any(|grant| match (grant, &secret.host) {
            (HostGrant::Fixed(allowed), HostGrant::Fixed(host)) => allowed.covers(host),
            (allowed, host) => allowed == host,
        });
        if !is_reachable {
            warnings.push(format!(
                "the secret {name} is never sent. Add its host to `http`"
            ));
        }
        if let HostGrant::Fixed(host) = &secret.host
            && let Err(why) = require_rightful_host(name, host, &Settings::default(), home)
        {
            warnings.push(why + ". Use another name");
        }
    }
    warnings
}

fn contribution_warnings(package: &Package, added: &Contributions) -> Vec<String> {
    let mut warnings = Vec::new();
    let is_among =
        |name: &str, names: &[&str]| names.iter().any(|other| other.eq_ignore_ascii_case(name));
    let mut warn = |applies: bool, about: String, advice: &str| {
        warnings.extend(applies.then(|| format!("{about} {advice}")))
    };
    for tool in &added.tools {
        let about = || format!("the tool `{}`", tool.name);
        let has_union = ["anyOf", "oneOf", "allOf"]
            .iter()
            .any(|key| tool.parameters.get(key).is_some());
        warn(is_among(&tool.name, &built_in_tools()), about(), TAKEN);
        warn(
            tool.description.trim().is_empty(),
            about(),
            "has no description. Tell the model what it is for",
        );
        warn(
            has_union || tool.parameters.to_string().contains("\"$ref\""),
            about(),
            "has a `$ref`, or a union at its schema's root, which some providers reject. \
             Write it out as one object",
        );
    }
    for command in &added.commands {
        let about = || format!("the command /{}", command.name);
        warn(
            commands::is_reserved(&command.name),
            about(),
            "has a built-in's name, so it is skipped. Rename it",
        );
        warn(
            command.key.is_some_and(|key| key.is_reserved()),
            about(),
            "has a key that the interface needs. Choose another",
        );
    }
    for grant in &package.manifest().capabilities.hooks {
        let is_used = added.hooks.iter().any(|hook| hook.event == grant.event());
        warn(
            !is_used,
            format!("the hook `{}`", grant.event()),
            "is asked for but not listed. Take it out of the manifest",
        );
    }
    warn(
        added.names().is_empty() && native_programs(package).is_empty(),
        "the plugin".to_owned(),
        "adds nothing. Give it a `main` that lists something, or a themes/NAME.json",
    );
    warnings
}
