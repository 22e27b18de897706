//! The one screen that a user reads before approving a plugin or a project's settings.

use std::sync::Arc;

use agent_packages::{Configuration, Contributions, Package, Scope, TrustStore, native_programs};
use agent_protocol::text::{shortened, spelled_out};
use agent_system::digest::Digest;

use super::{
    Located, Origin, Plugins, broken,
    version::{Version, bulleted, few},
};
use crate::{
    Error,
    settings::{Effective, SettingsFile},
    wiring::{
        command_hooks::{ClaudeFile, digest_of},
        language_servers,
    },
};

const NATIVE_HOOKS: &str = "Hooks are native commands, not plugins. No sandbox holds them: they \
    run unasked, and they and the scripts that they name can do all that you can.";

const ONLY_HOOKS: &str = "Nothing else in that file applies here, so its `permissions` do not.";
const EVERYWHERE: &str = "These run in every project, until you set `claudeHooks` to false.";

/// The settings that start programs, and what a user must know of them.
const NATIVE: [(&str, &str); 3] = [
    (
        "mcpServers.",
        "MCP servers are native programs or remote services, not plugins. No sandbox holds them: \
         a command starts with every session and can do all that you can, and a server gets each \
         ${VARIABLE} that is named above.",
    ),
    ("hooks.", NATIVE_HOOKS),
    (
        "languageServers.",
        "Language servers are native programs, not plugins. No sandbox holds them: they run the \
         project's code, and can do all that you can.",
    ),
];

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
    Programs(Arc<Package>),
}

impl Review {
    /// Returns a warning that the user must be given, if there is one.
    pub fn approve(&self) -> Result<Option<String>, Error> {
        let Self { trust, scope, .. } = self;
        let warning = trust.set_aside_if_damaged(scope)?;
        match &self.pending {
            Pending::Settings { file_name, digest } => {
                trust.update(scope, |grants| grants.approve_settings(file_name, *digest))
            }
            Pending::Plugin {
                package,
                configuration,
            } => trust.approve(scope, package, configuration),
            Pending::Programs(it) => trust.update(scope, |grants| grants.approve_programs(it)),
        }?;
        Ok(warning)
    }

    /// Whether a change to what it describes takes the approval away.
    pub fn is_exact(&self) -> bool {
        let (lasting, _) = language_servers::grant();
        !matches!(self.pending, Pending::Settings { file_name, .. } if file_name == lasting)
    }

    /// The separate question about a plugin's native programs. Only a person may answer it.
    pub fn of_programs(&self) -> Option<Self> {
        let Pending::Plugin { package, .. } = &self.pending else {
            return None;
        };
        let grants = self.trust.grants(&self.scope).ok()?;
        let programs = native_programs(package);
        let warning = "No sandbox holds these. Those that run here can do all that you can:";
        (!programs.is_empty() && !grants.trusts_programs(package)).then(|| Self {
            subject: format!("the native programs of `{}`", package.manifest().name),
            text: paragraph(&bulleted(warning, &programs)[1..]),
            trust: self.trust.clone(),
            scope: self.scope.clone(),
            pending: Pending::Programs(package.clone()),
        })
    }
}

impl Plugins {
    /// The project's settings files that are not trusted as they are, then its language servers.
    /// With `looks_ahead`, that includes the servers of languages that it has no file in yet.
    pub fn review_settings(&self, looks_ahead: bool) -> Result<Vec<Review>, Error> {
        let mut files = SettingsFile::of_project(&self.place)?;
        files.retain(|file| !file.is_trusted().unwrap_or(false));
        files.extend(SettingsFile::of_untrusted_servers(&self.place));
        let reviews = files.iter().map(|file| {
            let mut lines = vec![format!("{} sets:", file.path().display())];
            let values = file.values()?;
            lines.extend(values.iter().map(|(key, it)| format!("  {key} = {it}")));
            for (section, warning) in NATIVE {
                let is_set = values.iter().any(|(key, _)| key.starts_with(section));
                lines.extend(is_set.then(|| warning.to_owned()));
            }
            let (file_name, digest) = file.grant();
            Ok(self.new_review(
                file.scope.in_project().display().to_string(),
                paragraph(&lines),
                Origin::Project,
                Pending::Settings { file_name, digest },
            ))
        });
        let language_servers = self.describe_language_servers(looks_ahead).map(|lines| {
            let (file_name, digest) = language_servers::grant();
            Ok(self.new_review(
                "language servers in this project".to_owned(),
                paragraph(&lines),
                Origin::Project,
                Pending::Settings { file_name, digest },
            ))
        });
        let hooks = self.review_claudes_hooks().into_iter().map(Ok);
        reviews.chain(hooks).chain(language_servers).collect()
    }

    /// A file that cannot be read has nothing to approve, and each session warns of it.
    fn review_claudes_hooks(&self) -> Vec<Review> {
        let effective = Effective::load(&self.place, &self.options);
        let files = effective.map(|it| ClaudeFile::all(self, &it.settings));
        let reviews = files.into_iter().flatten().filter_map(|file| {
            let hooks = file.hooks(&self.place).ok()??;
            let (file_name, digest) = (file.name, digest_of(&hooks));
            if file.is_trusted(&self.place, digest) {
                return None;
            }
            let mut lines = bulleted(&format!("{file_name} has these hooks:"), &hooks.describe());
            lines.extend([NATIVE_HOOKS, ONLY_HOOKS].map(str::to_owned));
            lines.extend((!file.is_the_projects()).then(|| EVERYWHERE.to_owned()));
            Some(Review {
                subject: format!("the hooks in {file_name}"),
                text: paragraph(&lines[1..]),
                trust: self.place.trust(),
                scope: file.scope,
                pending: Pending::Settings { file_name, digest },
            })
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
        let (effective, located) = self.locate(target).await?;
        let (origin, package) = (located.origin, &located.package);
        let manifest = package.manifest();
        let snapshot = self.place.trust().temporary_snapshot(package)?;
        let added = self
            .summarize(package, &snapshot)
            .await
            .map_err(|problem| broken(&manifest.name, &problem))?
            .contributions;
        let configuration = Configuration::new(
            manifest,
            effective.settings.plugins.settings.get(&*manifest.name),
        );
        let then = self.last_approved(origin, &manifest.name).await;
        let identity = [
            ("folder", format!("{} ({origin})", located.folder.display())),
            ("digest", package.digest().to_string()),
        ];
        let mut text = describe(&located, &configuration, &added, then.as_ref(), &identity);
        if origin == Origin::Folder {
            let shelf = one_line(&self.place.home.plugins().to_string_lossy());
            text += &format!("\nIt runs once it is copied into {shelf}.");
        }
        Ok(self.plugin_review(&located, configuration, text))
    }

    pub(super) fn plugin_review(
        &self,
        located: &Located,
        configuration: Configuration,
        text: String,
    ) -> Review {
        let package = located.package.clone();
        let subject = format!("the plugin `{}`", package.manifest().name);
        let pending = Pending::Plugin {
            package,
            configuration,
        };
        self.new_review(subject, text, located.origin, pending)
    }

    pub(super) async fn last_approved(&self, origin: Origin, name: &str) -> Option<Version> {
        let trust = self.place.trust();
        let grants = trust.grants(&self.scope(origin)).ok()?;
        let (snapshot, hosts) = trust.last_approved(&grants, name)?;
        let package = Arc::new(snapshot.package().ok()?);
        let summary = self.summarize(&package, &snapshot).await.ok()?;
        let configuration = Configuration::new(package.manifest(), Some(&hosts));
        Some(Version::new(
            package,
            &configuration,
            &summary.contributions,
        ))
    }

    fn new_review(
        &self,
        subject: String,
        text: String,
        origin: Origin,
        pending: Pending,
    ) -> Review {
        Review {
            subject,
            text,
            trust: self.place.trust(),
            scope: self.scope(origin),
            pending,
        }
    }
}

/// What a plugin is, and what it may do. `then` is the version that was approved last. The rows of
/// `identity` tell which plugin it is to a user who is not shown its source.
pub(super) fn describe(
    located: &Located,
    configuration: &Configuration,
    added: &Contributions,
    then: Option<&Version>,
    identity: &[(&str, String)],
) -> String {
    let Located {
        package, replaces, ..
    } = located;
    let manifest = package.manifest();
    let now = Version::new(package.clone(), configuration, added);
    let mut lines = vec![format!(
        "{} {}: {}",
        manifest.name,
        manifest.version,
        shortened(&manifest.description, 200)
    )];
    lines.extend(
        identity
            .iter()
            .map(|(name, value)| format!("  {name:10} {value}")),
    );
    for (kind, names) in added.names() {
        lines.push(format!("  {:10} {}", kind.to_string(), few(&names)));
    }
    lines.extend(then.iter().flat_map(|then| now.changes_since(then)));
    let programs = native_programs(package);
    // That it can do nothing would not be the whole truth.
    if programs.is_empty() || !now.beyond(None).is_empty() {
        lines.extend(now.describe_effects(then));
    }
    if !programs.is_empty() {
        let heading = "It brings native programs, which run outside the sandbox. They stay off \
            unless you approve them separately:";
        lines.extend(bulleted(heading, &programs));
    }
    for rival in replaces {
        lines.push(format!(
            "It takes the place of the {rival} plugin `{}`, whose hooks and tools then stop.",
            manifest.name
        ));
    }
    paragraph(&lines)
}

pub(super) fn paragraph(lines: &[String]) -> String {
    Vec::from_iter(lines.iter().map(|line| one_line(line))).join("\n")
}

/// The plugin's own text must not be able to add a line that looks like ours.
fn one_line(text: &str) -> String {
    spelled_out(text).replace('\n', "\\n")
}
