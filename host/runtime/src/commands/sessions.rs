//! `/new`, `/resume`, `/fork`, `/rename` and `/export`.

use std::time::SystemTime;

use agent_core::{Destination, permissions::Zone};
use agent_protocol::{Answer, Choice, Choices, Expected, text::headline};
use agent_system::files;

use super::{Pick, Run};
use crate::{
    Error,
    sessions::{Export, Sessions, Summary},
};

impl Run<'_> {
    pub(super) fn sessions(&self) -> Sessions<'_> {
        Sessions(&self.loader.plugins.place)
    }

    pub(super) fn leave_for(&self, destination: Destination) -> Result<String, Error> {
        let is_stored = self.sessions().exists(self.session.id());
        let is_empty = self.session.history().transcript().is_empty();
        if destination == Destination::Fork && (is_empty || !is_stored) {
            return Err(Error::usage("There is no stored conversation to fork yet."));
        }
        self.queued(self.session.leave_for(destination))
    }

    /// This workspace's, the latest first.
    fn earlier_sessions(&self) -> Result<Vec<Summary>, Error> {
        let workspace = self.loader.plugins.place.root().to_string_lossy();
        let mut sessions = self.sessions().list()?;
        sessions.retain(|other| other.workspace == workspace && other.id != self.session.id());
        Ok(sessions)
    }

    pub(super) fn session_ids(&self) -> Vec<String> {
        let sessions = self.earlier_sessions().unwrap_or_default();
        sessions.into_iter().map(|session| session.id).collect()
    }

    pub(super) async fn resume(&self, id: &str) -> Result<String, Error> {
        match id {
            "" => {}
            id if id == self.session.id() => return Ok("That session is open.".to_owned()),
            id => {
                self.sessions().require(id)?;
                return self.leave_for(Destination::Stored(id.to_owned()));
            }
        }
        let sessions = self.earlier_sessions()?;
        if sessions.is_empty() {
            return Ok("This workspace has no other session.".to_owned());
        }
        let options = sessions.iter().map(|session| {
            Choice::new(
                session.title.clone(),
                format!("{} · {}", age(session.updated), session.id),
            )
        });
        match self
            .pick("Open a session", Choices::from_iter(options))
            .await
        {
            Pick::Chosen(index, _) => {
                self.leave_for(Destination::Stored(sessions[index].id.clone()))
            }
            Pick::Typed(_) => Ok(String::new()),
            Pick::Instead(text) => Ok(text),
        }
    }

    pub(super) async fn rename(&self, typed: &str) -> Result<String, Error> {
        let title = match typed {
            "" => match self.ask("A title for this session", Expected::Text).await {
                Some(Answer::Text { text }) => headline(&text),
                Some(_) => return Ok(String::new()),
                None => String::new(),
            },
            typed => headline(typed),
        };
        if title.is_empty() {
            return Err(Error::usage("The title is empty. Write /rename TITLE."));
        }
        self.session.history().set_title(title.clone());
        Ok(format!("The session is now called \"{title}\"."))
    }

    pub(super) fn export(&self, typed: &str) -> Result<String, Error> {
        let workspace = self.loader.wiring.workspace();
        let id = self.session.id();
        let name = match typed {
            "" => format!("session-{id}.md"),
            typed => typed.to_owned(),
        };
        let target = workspace.target(&name);
        let target = target.map_err(Error::io("write", name.as_ref()))?;
        if target.zone == Zone::Private || target.path.symlink_metadata().is_ok() {
            return Err(Error::Usage(format!(
                "{name} exists or is the agent's own. Name another file: /export FILE."
            )));
        }
        let folder = target.path.parent().filter(|folder| !folder.is_dir());
        if let Some(folder) = folder.filter(|_| target.zone != Zone::Workspace) {
            return Err(Error::Usage(format!(
                "There is no folder {}. Make it first.",
                folder.display()
            )));
        }
        let messages = self.session.history().transcript().to_vec();
        let count = messages.len();
        let export = Export::new(id, &workspace.root().to_string_lossy(), messages);
        let text = match name.to_lowercase().ends_with(".json") {
            true => serde_json::to_string_pretty(&export).map_err(Error::failed)?,
            false => export.markdown(),
        };
        let written = files::write(&target, (text + "\n").as_bytes());
        written.map_err(Error::io("write", &target.path))?;
        Ok(format!("Wrote {count} messages to {name}."))
    }
}

fn age(then: SystemTime) -> String {
    match then.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
