//! What the engine asks of the runtime during a session.

use std::{path::Path, sync::Arc};

use agent_core::{Mention, Provider, Session, Source, permissions::Access};
use agent_protocol::{Level, Part, image};
use agent_providers::Script;
use agent_system::files;
use async_trait::async_trait;

use super::Loader;
use crate::{
    Error, Options, ProjectFiles,
    settings::{Effective, SettingsFile, SettingsScope},
};

#[async_trait]
impl Source for Loader {
    async fn refresh(self: Arc<Self>, session: &Session) {
        let mut state = self.state.lock().await;
        let is_current = std::mem::take(&mut state.is_fresh) || state.inputs.are_unchanged();
        if is_current && !self.wiring.mcp.have_news() {
            return;
        }
        if let Err(error) = self.reload(&mut state, session).await {
            session.warn(format!("Nothing was reloaded: {error}."));
        }
    }

    async fn prepare(self: Arc<Self>, session: &Session) {
        self.clone().refresh(session).await;
        self.wiring.mcp.wait_for_request(session).await;
        if self.wiring.mcp.have_news() {
            self.refresh(session).await;
        }
    }

    async fn rest(&self) {
        self.wiring.surroundings.fence.rest().await;
    }

    fn provider(&self, model: &str) -> Result<Arc<dyn Provider>, String> {
        // A plugin could otherwise put calls in the model's mouth, and have any file quoted.
        if Script::file_of(model).is_some() {
            return Err("only the user can choose a script".to_owned());
        }
        let roles = self.settings().subagents.models.by_role();
        let is_chosen = roles.values().any(|chosen| chosen == model);
        if !is_chosen && self.wiring.plugged.find(model, &self.settings()).is_some() {
            return Err("only the user can choose a plugin's provider".to_owned());
        }
        self.wiring.provider(&self.settings(), Some(model))
    }

    async fn allow(self: Arc<Self>, rules: &[String], session: &Session) {
        let (place, options) = (&self.plugins.place, &self.plugins.options);
        let scope = SettingsScope::personal(place, options);
        let mut lower = Options::default();
        if scope == SettingsScope::User {
            lower.project_files = ProjectFiles::None;
        } else if options.project_files == ProjectFiles::None {
            session.warn("The rule is for this project's settings, which this run does not read.");
        }
        // The list takes the place of those in lower layers, so it must carry their rules on.
        let lasting = Effective::load(place, &lower);
        let saved = lasting.and_then(|lasting| {
            let rules = [&lasting.settings.permissions.allow, rules].concat();
            SettingsFile::edit_list(place, scope, "permissions.allow", &rules, &[])
        });
        match saved {
            Ok(warnings) => warnings.into_iter().for_each(|text| session.warn(text)),
            Err(error) => {
                session.notify(Level::Error, format!("The rule was not saved: {error}."));
            }
        }
        self.refresh(session).await;
    }

    fn mention(&self, path: &str, session: &Session) -> Result<Mention, String> {
        let target = self.wiring.workspace().target(path);
        Ok(match target.and_then(|target| target.path.metadata()) {
            Err(_) => Mention::Nothing,
            Ok(found) if found.is_dir() => Mention::Folder,
            Ok(_) if !image::is_named_as_one(path) => Mention::File,
            Ok(_) => {
                let image = self.image(path.as_ref(), session);
                Mention::Image(image.map_err(|error| format!("Sent without it: {error}."))?)
            }
        })
    }

    async fn find_files(&self, query: String, session: Arc<Session>) -> Vec<String> {
        self.wiring.finder.clone().find(query, session).await
    }
}

impl Loader {
    /// The user chose it, so nothing is asked, but deny rules hold.
    pub(crate) fn image(&self, path: &Path, session: &Session) -> Result<Part, Error> {
        let load = || -> Result<Part, Box<dyn std::error::Error>> {
            let target = self.wiring.workspace().target(path)?;
            match session.refusal("read", &Access::Read(target.clone())) {
                Some(refusal) => Err(refusal.into()),
                None => Ok(image::part(&files::read(&target, image::MAX_BYTES)?)?),
            }
        };
        load().map_err(|problem| {
            let path = path.display();
            Error::Usage(format!(
                "cannot attach {path}: {problem}. Choose another image"
            ))
        })
    }
}
