//! The agent's own slash commands.

use std::sync::Arc;

use agent_core::{Command, Session, Source};
use agent_protocol::{Answer, CommandSpec, Expected, Inquiry, Level, Question};
use async_trait::async_trait;

use crate::{
    Error,
    extensions::{DEFAULT_THEME, themes},
    plugins::{Origin, Review},
    reload::Loader,
    settings::{SettingsFile, SettingsScope},
};

/// No plugin can have these: ours, and the terminal interface's.
pub(crate) const RESERVED: [&str; 5] = ["compact", "reload", "theme", "trust", "exit"];

#[derive(Clone, Copy)]
enum Action {
    Compact,
    Reload,
    Theme,
    Trust,
}

struct BuiltIn {
    spec: CommandSpec,
    action: Action,
    loader: Arc<Loader>,
}

pub(crate) fn built_in(loader: &Arc<Loader>) -> Vec<Arc<dyn Command>> {
    let commands = [
        (
            Action::Compact,
            "compact",
            "Shorten the conversation, with an optional focus",
        ),
        (
            Action::Reload,
            "reload",
            "Read the settings and the plugins again",
        ),
        (Action::Theme, "theme", "Choose the colours"),
        (
            Action::Trust,
            "trust",
            "Review and approve plugins and the project's settings",
        ),
    ];
    let commands = commands.into_iter().map(|(action, name, description)| {
        let spec = CommandSpec {
            name: name.to_owned(),
            description: description.to_owned(),
            key: None,
        };
        Arc::new(BuiltIn {
            spec,
            action,
            loader: loader.clone(),
        }) as _
    });
    commands.collect()
}

#[async_trait]
impl Command for BuiltIn {
    fn spec(&self) -> &CommandSpec {
        &self.spec
    }

    async fn run(&self, arguments: &str, session: &Arc<Session>) -> Result<String, String> {
        let result = match self.action {
            Action::Compact => {
                return session
                    .compact(arguments.to_owned())
                    .map(|()| String::new());
            }
            Action::Reload => self.reload(session).await,
            Action::Theme => self.theme(arguments, session).await,
            Action::Trust => self.trust(arguments, session).await,
        };
        result.map_err(|error| error.to_string())
    }

    async fn complete(&self, typed: &str, _: &Arc<Session>) -> Vec<String> {
        let mut options = match self.action {
            Action::Theme => self.theme_names().await,
            Action::Trust => self.waiting().await.unwrap_or_default(),
            Action::Compact | Action::Reload => Vec::new(),
        };
        options.retain(|option| option.starts_with(typed));
        options
    }
}

impl BuiltIn {
    async fn reload(&self, session: &Session) -> Result<String, Error> {
        self.loader.reload_now(session).await?;
        let names: Vec<_> = self
            .loader
            .running()
            .await
            .iter()
            .map(|plugin| plugin.name().to_owned())
            .collect();
        Ok(format!(
            "Reloaded. Plugins: {}.",
            if names.is_empty() {
                "none".to_owned()
            } else {
                names.join(", ")
            }
        ))
    }

    async fn theme_names(&self) -> Vec<String> {
        let mut names = vec![DEFAULT_THEME.to_owned()];
        for theme in themes(&self.loader.running().await) {
            if !names.contains(&theme.name) {
                names.push(theme.name.clone());
            }
        }
        names
    }

    async fn theme(&self, wanted: &str, session: &Session) -> Result<String, Error> {
        let names = self.theme_names().await;
        let index = if wanted.is_empty() {
            match ask(
                session,
                "Choose a theme".to_owned(),
                Expected::Choice(names.clone()),
            )
            .await
            {
                Some(Answer::Choice { index }) => Some(index),
                Some(_) => return Ok(String::new()),
                None => return Ok(format!("Themes: {}.", names.join(", "))),
            }
        } else {
            names
                .iter()
                .position(|name| name.eq_ignore_ascii_case(wanted))
        };
        let unknown = || {
            Error::Usage(format!(
                "There is no theme `{wanted}`. Choose from {}.",
                names.join(", ")
            ))
        };
        let name = index
            .and_then(|index| names.get(index))
            .ok_or_else(unknown)?;
        SettingsFile::set(
            &self.loader.plugins.place,
            SettingsScope::User,
            "theme",
            name.as_str().into(),
        )?;
        self.loader.clone().refresh(session).await;
        let shown = session
            .setup()
            .theme
            .as_ref()
            .map_or(DEFAULT_THEME.to_owned(), |theme| theme.name.clone());
        if shown == *name || !session.attended() {
            return Ok(format!("The theme is now {name}."));
        }
        Ok(format!(
            "Saved {name} as your theme, but this project or a flag sets {shown}."
        ))
    }

    async fn waiting(&self) -> Result<Vec<String>, Error> {
        self.loader
            .plugins
            .awaiting_approval(&[Origin::User, Origin::Project])
            .await
    }

    /// With no name, all that waits: the settings first, since they may name a plugin's host.
    async fn trust(&self, name: &str, session: &Session) -> Result<String, Error> {
        let plugins = &self.loader.plugins;
        if !session.attended() {
            return Err(Error::usage(
                "Trust needs a person. Run `agent trust` or `agent plugin trust NAME`.",
            ));
        }
        if !name.is_empty() {
            return self.decide(plugins.review(name).await?, session).await;
        }
        let mut outcomes = Vec::new();
        for review in plugins.review_settings()? {
            outcomes.push(self.decide(review, session).await?);
        }
        for name in self.waiting().await? {
            match plugins.review(&name).await {
                Ok(review) => outcomes.push(self.decide(review, session).await?),
                Err(error) => session.notify(Level::Error, error.to_string()),
            }
        }
        Ok(if outcomes.is_empty() {
            "Nothing else is waiting for trust.".to_owned()
        } else {
            outcomes.join("\n")
        })
    }

    async fn decide(&self, review: Review, session: &Session) -> Result<String, Error> {
        let subject = &review.subject;
        if ask(
            session,
            format!("Trust {subject}?\n\n{}", review.text),
            Expected::Yes,
        )
        .await
            != Some(Answer::Yes)
        {
            return Ok(format!("Did not trust {subject}."));
        }
        review.approve()?;
        self.loader.clone().refresh(session).await;
        Ok(format!("Trusted {subject}."))
    }
}

async fn ask(session: &Session, text: String, expected: Expected) -> Option<Answer> {
    session
        .ask(Question::Inquiry(Inquiry {
            plugin: None,
            text,
            expected,
        }))
        .await
}
