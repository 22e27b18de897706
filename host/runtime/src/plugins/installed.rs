//! A plugin that was found, and whether it runs.

use std::{fmt, path::PathBuf};

use agent_packages::{Contributions, Granted, NotReady, Trusted};
use serde::Serialize;

use super::index::Summary;
use crate::settings::PluginSettings;

/// In the order that hooks run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Bundled,
    User,
    Project,
    /// Named for this run.
    Folder,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "state", content = "detail")]
pub enum State {
    Trusted,
    Untrusted,
    /// What has changed since it was approved. Any approved version still runs.
    Changed(String),
    /// It is trusted for this run, with other capabilities than its manifest has now.
    Outgrown,
    /// Which of its settings needs a value.
    Unconfigured(String),
    Disabled,
    /// Another plugin has its name.
    Shadowed,
    /// Why it cannot be read or loaded. Any approved version still runs.
    Broken(String),
}

impl State {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Trusted => "trusted",
            Self::Untrusted => "untrusted",
            Self::Changed(_) => "changed",
            Self::Outgrown => "outgrown",
            Self::Unconfigured(_) => "unconfigured",
            Self::Disabled => "disabled",
            Self::Shadowed => "shadowed",
            Self::Broken(_) => "broken",
        }
    }
}

/// A plugin as the disk and the trust records have it, before the settings have their say.
pub(super) struct Found {
    pub(super) name: String,
    pub(super) origin: Origin,
    pub(super) folder: Option<PathBuf>,
    pub(super) state: State,
    pub(super) approved: Option<(Trusted, Summary)>,
}

pub(crate) struct Installed {
    pub(crate) name: String,
    pub(crate) origin: Origin,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) state: State,
    pub(crate) running: Option<(Granted, Contributions)>,
}

impl Found {
    pub(super) fn settle(self, settings: &PluginSettings) -> Installed {
        let Self {
            name,
            origin,
            folder,
            state,
            approved,
        } = self;
        let granted = approved.map(|(trusted, summary)| {
            let granted = trusted.grant(summary.manifest, settings.settings.get(&name));
            granted.map(|granted| (granted, summary.contributions))
        });
        let (state, running) = match granted.transpose() {
            _ if settings.disables(&name) => (State::Disabled, None),
            Ok(running) => (state, running),
            Err(NotReady::Unconfigured(problem)) => (State::Unconfigured(problem), None),
            Err(NotReady::HostsChanged) => (
                State::Changed("its settings name a host that you have not approved".to_owned()),
                None,
            ),
        };
        Installed {
            name,
            origin,
            folder,
            state,
            running,
        }
    }
}

impl Installed {
    pub(crate) fn awaits_approval(&self) -> bool {
        matches!(self.state, State::Untrusted | State::Changed(_))
    }

    /// What is wrong and how to mend it, as a clause. `trust` is the command that approves plugins.
    pub(crate) fn problem(&self, trust: &str) -> Option<String> {
        let name = &self.name;
        let effect = if self.running.is_some() {
            "The last version that was accepted is running"
        } else {
            "It was skipped"
        };
        Some(match &self.state {
            State::Trusted => return None,
            State::Untrusted => {
                format!("is untrusted, so it was skipped. Review it with `{trust} {name}`")
            }
            State::Changed(what) => {
                format!("has changed: {what}. {effect}. Review it with `{trust} {name}`")
            }
            State::Outgrown => {
                "keeps the capabilities that it had at the start. Restart agent to grant others"
                    .to_owned()
            }
            State::Unconfigured(what) => {
                format!("was skipped: {what}. Run `agent plugin configure {name}`")
            }
            State::Disabled => {
                "is disabled. Take it out of the setting `plugins.disabled`".to_owned()
            }
            State::Shadowed => format!(
                "({}) was skipped, since another has its name. Rename or remove one",
                self.origin
            ),
            State::Broken(why) => format!("is broken: {why}. {effect}"),
        })
    }
}

/// Leaves one plugin of each name. A project's never replaces another. Of the rest, one that can
/// run replaces those of an earlier origin.
pub(super) fn shadow_duplicates(plugins: &mut [Installed]) {
    for later in 0..plugins.len() {
        let is_rival =
            |other: &Installed| other.name == plugins[later].name && other.state != State::Shadowed;
        for earlier in Vec::from_iter((0..later).filter(|&earlier| is_rival(&plugins[earlier]))) {
            let (old, new) = (&plugins[earlier], &plugins[later]);
            let loser = match new.origin {
                _ if new.state == State::Disabled => continue,
                // It stays in view as untrusted, so that the user can approve it.
                Origin::User | Origin::Folder
                    if old.origin != new.origin && new.running.is_none() =>
                {
                    continue;
                }
                Origin::User | Origin::Folder if old.origin != new.origin => earlier,
                _ => later,
            };
            (plugins[loser].state, plugins[loser].running) = (State::Shadowed, None);
        }
    }
}
