//! One session's MCP servers, and what they add to its setup.

use std::sync::{Arc, Mutex};

use agent_bridges::mcp::{Catalogue, Server, ServerSettings, Status, family};
use agent_core::{Session, Setup, Tool, lock};
use futures::future::{join_all, pending, select_all};
use tokio::sync::watch;

use super::{Configured, briefing::Briefing};
use crate::plugins::Plugins;

#[derive(Default)]
pub(crate) struct Servers(Mutex<Vec<Entry>>);

#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) settings: ServerSettings,
    pub(crate) standing: Standing,
}

#[derive(Clone)]
pub(crate) enum Standing {
    Off,
    /// Why, as a clause.
    Unusable(String),
    Started(Started),
}

#[derive(Clone)]
pub(crate) struct Started {
    pub(crate) server: Arc<Server>,
    /// As the current setup has it.
    catalogue: Arc<Catalogue>,
    news: watch::Receiver<Status>,
}

impl Servers {
    /// Starts what is new in the background. Returns whether the setup must be made again.
    pub(crate) fn update(
        &self,
        plugins: &Plugins,
        configured: Vec<Configured>,
        warnings: &mut Vec<String>,
    ) -> bool {
        let Some(pool) = &plugins.mcp else {
            return false;
        };
        let wanted = configured.iter().filter(|it| !it.settings.is_disabled());
        let wanted = wanted.filter_map(|it| it.definition.clone().ok());
        let servers = pool.servers(wanted.collect(), &plugins.sign_ins);
        let entries = configured.into_iter().map(|it| {
            let server = servers.iter().find(|server| server.name() == it.name);
            let standing = match (server, it.definition) {
                (Some(server), _) => Standing::Started(Started::of(server, warnings)),
                (None, Err(problem)) if !it.settings.is_disabled() => {
                    warnings.push(format!("Skipped the MCP server `{}`: {problem}.", it.name));
                    Standing::Unusable(problem)
                }
                (None, _) => Standing::Off,
            };
            Entry {
                name: it.name,
                settings: it.settings,
                standing,
            }
        });
        let before = self.started();
        *lock(&self.0) = entries.collect();
        let after = self.started();
        let is_same = |(a, b): (&Started, &Started)| Arc::ptr_eq(&a.catalogue, &b.catalogue);
        before.len() != after.len() || !before.iter().zip(&after).all(is_same)
    }

    pub(crate) fn entries(&self) -> Vec<Entry> {
        lock(&self.0).clone()
    }

    fn started(&self) -> Vec<Started> {
        let entries = lock(&self.0);
        Vec::from_iter(entries.iter().filter_map(|entry| match &entry.standing {
            Standing::Started(started) => Some(started.clone()),
            Standing::Off | Standing::Unusable(_) => None,
        }))
    }

    pub(crate) fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let started = self.started().into_iter();
        Vec::from_iter(started.flat_map(|it| it.catalogue.tools_of(&it.server)))
    }

    /// Adds their prompts as commands, and their instructions to the system prompt.
    pub(crate) fn add_prompts(&self, setup: &mut Setup) {
        let mut notes = Vec::new();
        for Started {
            server, catalogue, ..
        } in self.started()
        {
            setup.commands.extend(catalogue.commands_of(&server));
            let prefix = format!("{}__", family(server.name()));
            notes.extend(catalogue.instructions.clone().map(|note| (prefix, note)));
        }
        if !notes.is_empty() {
            let usual = setup.instructions.clone();
            setup.instructions = Arc::new(Briefing { usual, notes });
        }
    }

    /// Whether a server's state or lists have changed since the last update.
    pub(crate) fn have_news(&self) -> bool {
        let mut started = self.started().into_iter();
        started.any(|it| it.news.has_changed().unwrap_or_default())
    }

    /// Ends when there is news.
    pub(crate) async fn news(&self) {
        let mut all = Vec::from_iter(self.started().into_iter().map(|it| it.news));
        let changes = all.iter_mut().map(|news| {
            Box::pin(async {
                if news.changed().await.is_err() {
                    pending().await
                }
            })
        });
        match Vec::from_iter(changes) {
            changes if changes.is_empty() => pending().await,
            changes => _ = select_all(changes).await,
        }
    }

    /// Gives those that are starting their short time. Returns the names of those that need more.
    pub(crate) async fn wait(&self) -> Vec<String> {
        let waits = self.started().into_iter().map(|it| async move {
            let is_late = !it.server.wait_briefly().await;
            is_late.then(|| it.server.name().to_owned())
        });
        join_all(waits).await.into_iter().flatten().collect()
    }

    pub(crate) async fn wait_for_request(&self, session: &Session) {
        for name in self.wait().await {
            session.warn(format!(
                "The MCP server `{name}` is still starting, so its tools come later. To wait \
                 longer, set `mcpServers.{name}.startupWait`, in milliseconds."
            ));
        }
    }

    /// Whether `name` could be among the tools of a server, once that has started.
    pub(crate) fn may_offer(&self, name: &str) -> bool {
        let mut families = self
            .started()
            .into_iter()
            .map(|it| family(it.server.name()));
        families.any(|family| name == family || name.starts_with(&format!("{family}__")))
    }
}

impl Started {
    fn of(server: &Arc<Server>, warnings: &mut Vec<String>) -> Self {
        let (name, mut news) = (server.name(), server.watch());
        let status = news.borrow_and_update().clone();
        let problem = status.state.problem(name);
        warnings.extend(problem.map(|it| format!("The MCP server `{name}` failed: {it}.")));
        let skipped = status.catalogue.skipped.iter();
        warnings.extend(skipped.map(|it| format!("Of the MCP server `{name}`, skipped {it}.")));
        Self {
            server: server.clone(),
            catalogue: status.catalogue,
            news,
        }
    }
}
