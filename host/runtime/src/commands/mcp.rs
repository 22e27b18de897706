//! `/mcp`.

use agent_bridges::mcp::Server;
use agent_core::Source;
use agent_protocol::text::printable;

use super::{Run, table};
use crate::{
    Error, ProjectFiles,
    mcp::{
        ClaudeServer, Entry, Standing,
        report::{details, offers, state},
        sign_in,
    },
    settings::{SettingsFile, SettingsScope},
};

const VERBS: [&str; 6] = ["log", "restart", "disable", "enable", "login", "logout"];

impl Run<'_> {
    pub(super) async fn mcp(&self, arguments: &str) -> Result<String, Error> {
        self.loader.clone().refresh(self.session).await;
        let (verb, name) = arguments.split_once(' ').unwrap_or(("", arguments));
        let entry = || self.mcp_entry(name.trim());
        let text = match &*verb.to_lowercase() {
            "" if name.is_empty() => self.mcp_overview(),
            "log" => log(&entry()?),
            "restart" => self.restart_server(&entry()?).await?,
            "login" => self.log_in_to(&entry()?).await?,
            "logout" => self.log_out_of(&entry()?)?,
            "disable" => self.switch_server(&entry()?.name, true).await?,
            "enable" => self.switch_server(&entry()?.name, false).await?,
            _ => details(&self.mcp_entry(arguments)?),
        };
        let setup = self.session.setup();
        Ok(printable(&setup.redactor.redact(&text)))
    }

    pub(super) fn mcp_orders(&self) -> Vec<String> {
        let entries = self.loader.wiring.mcp.entries();
        let names = || entries.iter().map(|entry| entry.name.clone());
        let orders = VERBS.map(|verb| names().map(move |name| format!("{verb} {name}")));
        names().chain(orders.into_iter().flatten()).collect()
    }

    fn mcp_overview(&self) -> String {
        let (plugins, entries) = (&self.loader.plugins, self.loader.wiring.mcp.entries());
        let awaits_trust = plugins.options.project_files == ProjectFiles::Trusted
            && SettingsFile::of_untrusted_servers(&plugins.place).is_some();
        let import = entries
            .is_empty()
            .then(|| ClaudeServer::advice(&plugins.place));
        let import = import.flatten().unwrap_or_default();
        let advice = match (awaits_trust, entries.is_empty()) {
            (true, _) => "The servers in .mcp.json start once you have reviewed it with `/trust`.",
            (false, true) => "No MCP servers. Add one with `agent mcp add`.",
            (false, false) => "`/mcp NAME` shows a server's tools and log.",
        };
        let rows = table(entries.iter().map(|entry| {
            let (state, detail) = state(entry);
            [entry.name.clone(), state.to_owned(), detail]
        }));
        format!("{rows}\n\n{advice}\n{import}").trim().to_owned()
    }

    fn mcp_entry(&self, name: &str) -> Result<Entry, Error> {
        let mut entries = self.loader.wiring.mcp.entries().into_iter();
        let entry = entries.find(|entry| entry.name.eq_ignore_ascii_case(name));
        entry.ok_or_else(|| {
            Error::Usage(format!(
                "there is no MCP server `{name}`. Write `/mcp`, `/mcp NAME` or `/mcp {} NAME`",
                VERBS.join("|")
            ))
        })
    }

    async fn restart_server(&self, entry: &Entry) -> Result<String, Error> {
        let (name, server) = (&entry.name, started(entry)?);
        server.restart();
        match server.settled().await.problem(name) {
            Some(problem) => Err(Error::Failed(format!("`{name}` failed: {problem}"))),
            None => {
                self.loader.clone().refresh(self.session).await;
                Ok(format!("Restarted `{name}`: {}.", offers(server)))
            }
        }
    }

    async fn log_in_to(&self, entry: &Entry) -> Result<String, Error> {
        let (name, definition) = (&entry.name, started(entry)?.definition());
        if !sign_in::log_in(&self.loader.plugins, name, definition, self.session).await? {
            return Ok(format!("Did not sign in to `{name}`."));
        }
        let restarted = self.restart_server(entry).await?;
        Ok(format!("Signed in to `{name}`. {restarted}"))
    }

    fn log_out_of(&self, entry: &Entry) -> Result<String, Error> {
        let server = started(entry)?;
        let outcome = sign_in::log_out(&self.loader.plugins, &entry.name, server.definition())?;
        server.restart();
        Ok(outcome)
    }

    async fn switch_server(&self, name: &str, disabled: bool) -> Result<String, Error> {
        if name.contains('.') {
            return Err(Error::Usage(format!(
                "`{name}` has a dot in its name, so set its `disabled` in the settings file"
            )));
        }
        let place = &self.loader.plugins.place;
        let scope = SettingsScope::personal(place, &self.loader.plugins.options);
        let key = format!("mcpServers.{name}.disabled");
        for warning in SettingsFile::set(place, scope, &key, disabled.into())? {
            self.session.warn(warning);
        }
        self.loader.clone().refresh(self.session).await;
        let now = self.mcp_entry(name)?.settings.is_disabled();
        Ok(format!(
            "`{name}` is {} in this project.",
            if now { "off" } else { "on" }
        ))
    }
}

fn started(entry: &Entry) -> Result<&Server, Error> {
    let name = &entry.name;
    match &entry.standing {
        Standing::Started(started) => Ok(&*started.server),
        Standing::Off => Err(format!("`{name}` is off. Run `/mcp enable {name}`")),
        Standing::Unusable(problem) => Err(format!("`{name}` cannot start: {problem}")),
    }
    .map_err(Error::Failed)
}

fn log(entry: &Entry) -> String {
    let lines = started(entry).map(Server::log).unwrap_or_default();
    match lines.is_empty() {
        true => format!("`{}` has logged nothing.", entry.name),
        false => lines.join("\n"),
    }
}
