//! The one screen that a user reads before approving a plugin or a project's settings.

use std::{collections::BTreeSet, sync::Arc};

use agent_packages::{Configuration, Contributions, Kind, Package, Scope, TrustStore, effects};
use agent_protocol::text::spelled_out;
use agent_system::digest::Digest;

use super::{Located, Origin, Plugins, broken};
use crate::{Error, settings::SettingsFile};

/// Holds what it describes, so that approving it cannot approve anything else.
pub struct Review {
    /// What is to be trusted, such as "the plugin `todo`".
    pub subject: String,
    /// With no control character but line breaks.
    pub text: String,
    trust: TrustStore,
    scope: Scope,
    pending: Pending,
}

enum Pending {
    Settings {
        file_name: &'static str,
        digest: Digest,
    },
    Plugin {
        package: Arc<Package>,
        configuration: Configuration,
    },
}

impl Review {
    pub fn approve(&self) -> Result<(), Error> {
        let Self { trust, scope, .. } = self;
        Ok(match &self.pending {
            Pending::Settings { file_name, digest } => {
                trust.update(scope, |grants| grants.approve_settings(file_name, *digest))
            }
            Pending::Plugin {
                package,
                configuration,
            } => trust.approve(scope, package, configuration),
        }?)
    }
}

impl Plugins {
    /// The project's settings files that are not trusted as they are.
    pub fn review_settings(&self) -> Result<Vec<Review>, Error> {
        let mut files = SettingsFile::of_project(&self.place)?;
        files.retain(|file| !file.is_trusted().unwrap_or(false));
        let reviews = files.iter().map(|file| {
            let mut lines = vec![format!("{} sets:", file.path().display())];
            lines.extend(
                file.values()?
                    .into_iter()
                    .map(|(key, value)| format!("  {key} = {value}")),
            );
            let (file_name, digest) = file.grant();
            Ok(self.new_review(
                format!(".agent/{file_name}"),
                &lines,
                Origin::Project,
                Pending::Settings { file_name, digest },
            ))
        });
        reviews.collect()
    }

    /// The names of the plugins that wait for approval.
    pub async fn awaiting_approval(&self, origins: &[Origin]) -> Result<Vec<String>, Error> {
        let installed = self.survey().await?.1.into_iter();
        let waiting =
            installed.filter(|plugin| plugin.awaits_approval() && origins.contains(&plugin.origin));
        Ok(waiting.map(|plugin| plugin.name).collect())
    }

    /// Compiles the plugin and runs its `list` functions, with no capability. `target` is its name
    /// or its folder.
    pub async fn review(&self, target: &str) -> Result<Review, Error> {
        let (
            effective,
            Located {
                origin,
                folder,
                package,
            },
        ) = self.locate(target).await?;
        let manifest = package.manifest();
        let snapshot = self.place.trust().temporary_snapshot(&package)?;
        let added = self
            .summarize(&package, &snapshot)
            .await
            .map_err(|problem| broken(&manifest.name, &problem))?
            .contributions;
        let configuration = Configuration::new(
            manifest,
            effective.settings.plugins.settings.get(&*manifest.name),
        );
        let now = Version::new(&package, &configuration, &added);

        let mut lines = vec![format!(
            "{} {}: {:.200}",
            manifest.name, manifest.version, manifest.description
        )];
        lines.push(format!("  {:10} {} ({origin})", "folder", folder.display()));
        lines.push(format!("  {:10} {}", "digest", package.digest()));
        lines.extend(
            added
                .names()
                .iter()
                .map(|(kind, names)| format!("  {:10} {}", kind.to_string(), few(names))),
        );
        lines.extend(self.changes(origin, &now).await.unwrap_or_default());
        lines.push(String::new());
        if now.effects.is_empty() {
            lines.push(
                "It can show you things and keep data of its own, and nothing else.".to_owned(),
            );
        } else {
            lines.push("Besides showing you things and keeping data of its own, it:".to_owned());
            lines.extend(now.effects.iter().map(|effect| format!("  - {effect}")));
        }
        if origin == Origin::Folder {
            lines.push(format!(
                "It runs once it is copied into {}.",
                self.place.home.plugins().display()
            ));
        }
        let subject = format!("the plugin `{}`", manifest.name);
        Ok(self.new_review(
            subject,
            &lines,
            origin,
            Pending::Plugin {
                package: package.clone(),
                configuration,
            },
        ))
    }

    /// How this version differs from the last that was approved, if one was.
    async fn changes(&self, origin: Origin, now: &Version<'_>) -> Option<Vec<String>> {
        let trust = self.place.trust();
        let grants = trust.grants(&self.scope(origin)).ok()?;
        let (snapshot, hosts) = trust.last_approved(&grants, &now.package.manifest().name)?;
        let package = Arc::new(snapshot.package().ok()?);
        let added = self
            .summarize(&package, &snapshot)
            .await
            .ok()?
            .contributions;
        let then = Version::new(
            &package,
            &Configuration::new(package.manifest(), Some(&hosts)),
            &added,
        );
        let heading = format!(
            "Since you approved {} ({:.12}):",
            package.manifest().version,
            package.digest()
        );
        Some([vec![String::new(), heading], now.since(&then)].concat())
    }

    fn new_review(
        &self,
        subject: String,
        lines: &[String],
        origin: Origin,
        pending: Pending,
    ) -> Review {
        let text = lines
            .iter()
            .map(|line| one_line(line))
            .collect::<Vec<_>>()
            .join("\n");
        Review {
            subject,
            text,
            trust: self.place.trust(),
            scope: self.scope(origin),
            pending,
        }
    }
}

struct Version<'a> {
    package: &'a Package,
    effects: Vec<String>,
    added: BTreeSet<(Kind, String)>,
}

impl<'a> Version<'a> {
    fn new(
        package: &'a Package,
        configuration: &Configuration,
        contributions: &Contributions,
    ) -> Self {
        let added = contributions
            .names()
            .into_iter()
            .flat_map(|(kind, names)| names.into_iter().map(move |name| (kind, name)));
        Self {
            package,
            effects: effects(package.manifest(), configuration, contributions),
            added: added.collect(),
        }
    }

    fn since(&self, then: &Self) -> Vec<String> {
        let only_in = |a: &Self, b: &Self| {
            Vec::from_iter(
                a.effects
                    .iter()
                    .filter(|effect| !b.effects.contains(effect))
                    .cloned(),
            )
        };
        let mut lines: Vec<_> = only_in(self, then)
            .iter()
            .map(|effect| format!("  + NEW: {effect}"))
            .collect();
        if lines.is_empty() {
            lines.push("  It asks for nothing new.".to_owned());
        }
        lines.extend(
            only_in(then, self)
                .iter()
                .map(|effect| format!("  - no longer: {effect}")),
        );
        let (files, old_files) = (self.package.files(), then.package.files());
        let paths: BTreeSet<_> = files.keys().chain(old_files.keys()).collect();
        let named = |(kind, name): &(Kind, String)| format!("{name} ({kind})");
        for (label, items) in [
            (
                "adds",
                self.added
                    .difference(&then.added)
                    .map(named)
                    .collect::<Vec<_>>(),
            ),
            (
                "drops",
                then.added.difference(&self.added).map(named).collect(),
            ),
            (
                "files that differ",
                paths
                    .into_iter()
                    .filter(|&path| files.get(path) != old_files.get(path))
                    .cloned()
                    .collect(),
            ),
        ] {
            lines.extend((!items.is_empty()).then(|| format!("  {label}: {}", few(&items))));
        }
        lines
    }
}

/// Short enough that no list can push the rest off the screen.
fn few(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = names
        .iter()
        .take(SHOWN)
        .map(|name| format!("{name:.70}"))
        .collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{}, and {more} more", shown.join(", ")),
    }
}

/// The plugin's own text must not be able to add a line that looks like ours.
fn one_line(text: &str) -> String {
    spelled_out(text).replace('\n', "\\n")
}
