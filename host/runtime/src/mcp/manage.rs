//! The configured servers as `agent mcp` sees them, with no session.

use std::path::PathBuf;

use agent_bridges::mcp::Definition;
use agent_core::Redact;
use futures::future::join_all;
use serde_json::{Value, json};

use super::{
    Configured, Entry, Servers, SigningIn, Standing, configured,
    report::{details, state},
    sign_in,
};
use crate::{
    Error, Options, Place,
    plugins::Plugins,
    settings::{Effective, SettingsFile, SettingsScope, masked},
    wiring::redaction::redactor,
};

pub struct Roster {
    plugins: Plugins,
    effective: Effective,
    configured: Vec<Configured>,
}

impl Roster {
    /// Starts none of them.
    pub async fn load(place: Place, options: Options) -> Result<Self, Error> {
        let plugins = Plugins::new(place, options);
        let (mut effective, installed) = plugins.survey().await?;
        let (settings, warnings) = (&effective.settings, &mut effective.warnings);
        Ok(Self {
            configured: configured(&plugins, settings, &installed, warnings),
            plugins,
            effective,
        })
    }

    pub fn warnings(&self) -> &[String] {
        &self.effective.warnings
    }

    /// Starts all. Returns each one's name, where it is set, its state, and more on that.
    pub async fn list(&self) -> Vec<[String; 4]> {
        let entries = self.start(self.configured.clone()).await;
        let rows = entries.iter().map(|entry| {
            let (name, (state, detail)) = (&entry.name, state(entry));
            let detail = detail.replace("/mcp login", "agent mcp login");
            let (origin, detail) = (self.origin(name).to_owned(), self.redact(&detail));
            [name.clone(), origin, state.to_owned(), detail]
        });
        rows.collect()
    }

    /// Starts all that are on. Returns each one's name, and what is wrong with it as a clause.
    pub(crate) async fn try_all(&self) -> Vec<(String, Option<String>)> {
        let entries = self.start(self.configured.clone()).await;
        let outcomes = entries.into_iter().filter_map(|entry| {
            let problem = match entry.standing {
                Standing::Off => return None,
                Standing::Unusable(problem) => Some(problem),
                Standing::Started(started) => started.server.state().problem(&entry.name),
            };
            Some((entry.name, problem))
        });
        outcomes.collect()
    }

    /// Starts one, and tells all about it.
    pub async fn describe(&self, name: &str) -> Result<String, Error> {
        let server = self.named(name)?;
        let mut lines = vec![format!("Its settings ({}):", self.origin(&server.name))];
        let settings = masked("", &json!(server.settings));
        let fields = settings.as_object().into_iter().flatten();
        let set = fields.filter(|(_, value)| ![Value::Null, json!({})].contains(value));
        lines.extend(set.map(|(key, value)| format!("  {key} = {value}")));
        let entries = self.start(vec![server.clone()]).await;
        let details = String::from_iter(entries.iter().map(details));
        Ok(self.redact(&format!("{details}\n\n{}", lines.join("\n"))))
    }

    pub async fn log_in(&self, name: &str) -> Result<SigningIn, Error> {
        let (name, definition) = self.definition(name)?;
        SigningIn::begin(&self.plugins, name, definition).await
    }

    pub fn log_out(&self, name: &str) -> Result<String, Error> {
        let (name, definition) = self.definition(name)?;
        sign_in::log_out(&self.plugins, name, definition)
    }

    async fn start(&self, wanted: Vec<Configured>) -> Vec<Entry> {
        let servers = Servers::default();
        // Each entry tells of its own problem.
        servers.update(&self.plugins, wanted, &mut Vec::new());
        let entries = servers.entries();
        let starts = entries.iter().filter_map(|entry| match &entry.standing {
            Standing::Started(started) => Some(started.server.settled()),
            Standing::Off | Standing::Unusable(_) => None,
        });
        join_all(starts).await;
        entries
    }

    fn named(&self, typed: &str) -> Result<&Configured, Error> {
        let all = self.configured.iter();
        let alike = all.filter(|it| it.name.eq_ignore_ascii_case(typed));
        alike.max_by_key(|it| it.name == typed).ok_or_else(|| {
            let problem = format!("there is no MCP server `{typed}`. See `agent mcp list`");
            Error::Usage(problem)
        })
    }

    fn definition(&self, typed: &str) -> Result<(&str, &Definition), Error> {
        let Configured {
            name, definition, ..
        } = self.named(typed)?;
        match definition {
            Ok(definition) => Ok((name, definition)),
            Err(problem) => Err(Error::Usage(format!("`{name}` cannot start: {problem}"))),
        }
    }

    fn origin(&self, name: &str) -> &'static str {
        self.effective.layer_of_server(name).unwrap_or("plugin")
    }

    fn redact(&self, text: &str) -> String {
        let redactor = redactor(&self.effective.settings, &[], &self.plugins);
        redactor.redact(text).into_owned()
    }
}

/// Removes a server from the one file that names it, and returns that file. `Servers` as the scope
/// stands for both of the files that a project shares.
pub fn remove(place: &Place, scope: Option<SettingsScope>, typed: &str) -> Result<PathBuf, Error> {
    use SettingsScope::{Local, Project, Servers, User};
    let scopes = match scope {
        None => vec![User, Servers, Project, Local],
        Some(Servers) => vec![Servers, Project],
        Some(scope) => vec![scope],
    };
    let look_in = |scope| -> Result<_, Error> {
        let file = SettingsFile::read(place, scope)?;
        Ok(file.server_named(typed)?.map(|name| (file, name)))
    };
    let (mut found, mut unreadable) = (Vec::new(), None);
    for scope in scopes {
        if matches!(scope, User | Servers) || place.project_folder().is_some() {
            match look_in(scope) {
                Ok(server) => found.extend(server),
                Err(error) => unreadable = Some(error),
            }
        }
    }
    match &found[..] {
        [] => Err(unreadable.unwrap_or_else(|| {
            Error::Usage(format!(
                "no settings file in that scope has an MCP server `{typed}`. See `agent mcp list`"
            ))
        })),
        [_, _, ..] if scope.is_none() => {
            let paths = found.iter().map(|(it, _)| it.path().display().to_string());
            Err(Error::Usage(format!(
                "`{typed}` is in {}. Choose one with --scope",
                Vec::from_iter(paths).join(" and ")
            )))
        }
        [.., (file, name)] => {
            SettingsFile::set_server(place, file.scope, name, None)?;
            Ok(file.path().to_owned())
        }
    }
}
