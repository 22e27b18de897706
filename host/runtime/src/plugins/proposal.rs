//! A plugin that the model wrote: checked, shown to the user, and then loaded or kept.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agent_core::lock;
use agent_packages::{Configuration, Contributions, Package, Trusted};
use agent_protocol::{Mode, Preview, SourceFile};
use agent_system::{files, folders::Old};

use super::{
    Installed, Located, Origin, Plugins, State, index::Summary, installed::Found, is_bundled,
    placing, review,
};
use crate::{Error, settings::Settings};

/// Of source text in the question. Files past it are named but not shown.
const MAX_SHOWN_BYTES: usize = 500_000;

/// Holds the bytes that were checked, so that a later change to the folder loads nothing.
pub(crate) struct Proposal {
    located: Located,
    summary: Summary,
    configuration: Configuration,
    description: String,
    pub(crate) warnings: Vec<String>,
    /// What the user can choose from.
    pub(crate) stays: Vec<Stay>,
}

/// How long an accepted plugin stays.
#[derive(Clone, Copy)]
pub(crate) enum Stay {
    ForNow,
    Kept(Origin),
}

/// A proposal that was accepted for this run.
#[derive(Clone)]
pub(super) struct Accepted {
    folder: PathBuf,
    trusted: Trusted,
    summary: Summary,
}

impl Stay {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::ForNow => "Load it for now",
            Self::Kept(Origin::Project) => "Keep and trust it, in this project",
            Self::Kept(_) => "Keep and trust it, for all my projects",
        }
    }
}

impl Proposal {
    pub(crate) fn contributions(&self) -> &Contributions {
        &self.summary.contributions
    }

    /// Why `-y` is not enough to load it, as a clause.
    pub(crate) fn needs_a_person(&self, mode: Mode) -> Option<String> {
        let wanted = &self.summary.manifest.capabilities;
        if !wanted.secrets.is_empty() {
            return Some("only a person can grant `secrets`. Take them out of the manifest".into());
        }
        // Even a program that would be sandboxed runs outside where there is no sandbox.
        let can_leave = !wanted.exec.is_empty() || !wanted.http.is_empty();
        if can_leave && mode == Mode::Auto {
            let reason = "in auto mode only a person can grant `exec` or `http`";
            return Some(format!("{reason}. Take them out of the manifest"));
        }
        let rival = self.located.replaces.first()?;
        Some(format!(
            "only a person can let it replace the {rival} plugin of that name. Rename it"
        ))
    }

    pub(crate) fn preview(&self) -> Preview {
        let package = &self.located.package;
        let mut contents = Vec::from_iter(package.files());
        contents.sort_by_key(|(_, bytes)| Some(&bytes[..]) != package.main());
        let mut room = MAX_SHOWN_BYTES;
        let sources = contents.into_iter().map(|(path, bytes)| {
            let text = files::text(bytes).ok().filter(|_| !is_paperwork(path));
            let text = text.filter(|text| text.len() <= room && !text.contains('\0'));
            room -= text.map_or(0, str::len);
            SourceFile::new(path.clone(), text.map(|text| text.replace("\r\n", "\n")))
        });
        Preview::Plugin {
            description: self.description.clone(),
            files: sources.collect(),
        }
    }
}

impl Plugins {
    /// It runs the plugin with no capability. Each error is a clause that says what to mend.
    pub(crate) async fn propose(
        &self,
        folder: &Path,
        package: Package,
    ) -> Result<Proposal, Vec<String>> {
        let package = Arc::new(package);
        let manifest = package.manifest().clone();
        let mut warnings = Vec::new();
        let contributions = self.examine_package(&package, &mut warnings).await?;
        if contributions.names().is_empty() {
            let advice = r#"it adds nothing. Set "main": "plugin.js", and export `tools` there"#;
            return Err(vec![advice.to_owned()]);
        }
        let (effective, installed) = self.survey().await.map_err(|e| vec![e.to_string()])?;
        let settings = &effective.settings;
        let values = settings.plugins.settings.get(&*manifest.name);
        let configuration = Configuration::new(&manifest, values);
        if let Some(problem) = obstacle(&manifest.name, &configuration, settings) {
            return Err(vec![problem]);
        }
        let is_for_now =
            |plugin: &Installed| plugin.origin == Origin::Folder && self.is_for_now(&plugin.name);
        let rivals = installed.iter().filter(|plugin| {
            plugin.name == *manifest.name && plugin.running.is_some() && !is_for_now(plugin)
        });
        let replaces: Vec<_> = rivals.map(|plugin| plugin.origin).collect();
        if replaces.contains(&Origin::Folder) {
            return Err(vec![
                "a plugin of that name was named with --plugin, and is reloaded by itself".into(),
            ]);
        }
        let located = Located {
            origin: Origin::Folder,
            folder: folder.to_owned(),
            package,
            replaces,
        };
        Ok(Proposal {
            description: review::describe(&located, &configuration, &contributions, None, &[]),
            stays: self.stays(&located, &installed),
            summary: Summary {
                manifest,
                contributions,
            },
            located,
            configuration,
            warnings,
        })
    }

    /// Keeping must neither destroy the user's work nor leave the plugin behind another.
    fn stays(&self, located: &Located, installed: &[Installed]) -> Vec<Stay> {
        let name = &*located.package.manifest().name;
        let namesakes = || installed.iter().filter(|plugin| plugin.name == name);
        let can_keep = |origin: &Origin| {
            let Some(home) = self.kept_folder(*origin, located) else {
                return false;
            };
            let is_copy = |plugin: &Installed| {
                plugin.folder.as_ref() == Some(&home)
                    && plugin.state == State::Trusted
                    && placing::is_only_a_copy(&home)
            };
            let is_hidden =
                *origin == Origin::Project && namesakes().any(|other| other.origin == Origin::User);
            let is_free = home.symlink_metadata().is_err() || home == located.folder;
            !is_hidden && (is_free || namesakes().any(is_copy))
        };
        let kept = [Origin::Project, Origin::User].into_iter().filter(can_keep);
        std::iter::once(Stay::ForNow)
            .chain(kept.map(Stay::Kept))
            .collect()
    }

    /// One that is among the plugins already stays where it is.
    fn kept_folder(&self, origin: Origin, located: &Located) -> Option<PathBuf> {
        let shelf = self.writable_shelf(origin)?;
        Some(if located.folder.parent() == Some(&shelf) {
            located.folder.clone()
        } else {
            shelf.join(&*located.package.manifest().name)
        })
    }

    /// It runs from the next reload. Returns a sentence on what was done.
    pub(crate) fn accept(&self, proposal: &Proposal, stay: Stay) -> Result<String, Error> {
        let Located {
            package, folder, ..
        } = &proposal.located;
        let (trust, name) = (self.place.trust(), package.manifest().name.to_string());
        if let Stay::Kept(origin) = stay
            && let Some(home) = self.kept_folder(origin, &proposal.located)
        {
            let scope = self.scope(origin);
            let warning = trust.set_aside_if_damaged(&scope)?;
            trust.approve(&scope, package, &proposal.configuration)?;
            if home != *folder {
                placing::put(package, &home, Old::Deleted)?;
            }
            self.dismiss(&name);
            let home = self.place.workspace.shown(&home);
            let mut outcome = format!("Loaded `{name}`. It is trusted, and kept in {home}.");
            outcome.extend(warning.map(|warning| format!(" Tell the user: {warning}")));
            return Ok(outcome);
        }
        let accepted = Accepted {
            folder: folder.clone(),
            trusted: trust.trust_for_this_run(package, package.manifest())?,
            summary: proposal.summary.clone(),
        };
        lock(&self.for_now).insert(name.clone(), accepted);
        Ok(format!("Loaded `{name}`, for this run only."))
    }

    pub(crate) fn is_for_now(&self, name: &str) -> bool {
        lock(&self.for_now).contains_key(name)
    }

    /// It stops at the next reload.
    pub(crate) fn dismiss(&self, name: &str) {
        lock(&self.for_now).remove(name);
    }

    pub(super) fn found_for_now(&self) -> Vec<Found> {
        let for_now = lock(&self.for_now).clone().into_iter();
        let found = for_now.map(|(name, accepted)| Found {
            name,
            origin: Origin::Folder,
            folder: Some(accepted.folder),
            state: State::Trusted,
            approved: Some((accepted.trusted, accepted.summary)),
        });
        found.collect()
    }
}

/// Files for people and editors. Only their names are shown, so that the code stands out.
fn is_paperwork(path: &str) -> bool {
    let known = [
        "README.md",
        ".gitignore",
        "jsconfig.json",
        "plugin.test.json",
        "agent.d.ts",
    ];
    known.contains(&path)
}

/// What would keep a sound plugin from running, as a clause.
fn obstacle(name: &str, configuration: &Configuration, settings: &Settings) -> Option<String> {
    if is_bundled(name) {
        Some(format!("`{name}` is a bundled plugin's name. Rename it"))
    } else if settings.plugins.disables(name) {
        Some(format!("the user has disabled `{name}`. Ask them"))
    } else {
        let problem = configuration.problems.first()?;
        Some(format!("{problem}. Give it a default in the manifest"))
    }
}
