//! A server's state and what it offers, in words, for `agent mcp` and `/mcp`.

use agent_bridges::mcp::{Server, ServerSettings, State};
use agent_protocol::text::{headline, table};
use serde_json::json;

use super::{Entry, Standing};
use crate::settings::masked;

/// Of the log, among a server's details.
const LAST_LINES: usize = 10;

pub(crate) fn state(entry: &Entry) -> (&'static str, String) {
    let server = match &entry.standing {
        Standing::Off => return ("off", String::new()),
        Standing::Unusable(problem) => return ("failed", problem.clone()),
        Standing::Started(started) => &started.server,
    };
    match server.state() {
        State::Starting => ("starting", String::new()),
        State::Ready => ("ready", offers(server)),
        State::NeedsSignIn => ("signed out", format!("/mcp login {}", entry.name)),
        State::Failed(problem) => ("failed", problem),
    }
}

pub(crate) fn offers(server: &Server) -> String {
    let catalogue = server.catalogue();
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let mut parts = vec![counted(catalogue.tools.len(), "tool")];
    let prompts = catalogue.prompts.len();
    parts.extend((prompts > 0).then(|| counted(prompts, "prompt")));
    parts.extend(catalogue.has_resources.then(|| "resources".to_owned()));
    parts.join(", ")
}

pub(crate) fn details(entry: &Entry) -> String {
    let (state, detail) = state(entry);
    let shown = serde_json::from_value::<ServerSettings>(masked("", &json!(entry.settings)));
    let (name, summary) = (&entry.name, shown.unwrap_or_default().summary());
    let head = format!("{name}  {state}  {detail}");
    let mut sections = vec![format!("{}\n{summary}", head.trim_end())];
    if let Standing::Started(started) = &entry.standing {
        let (server, catalogue) = (&started.server, started.server.catalogue());
        let tools = catalogue.tools_of(server);
        let tools = tools.iter().map(|tool| tool.spec());
        let tools = tools.map(|it| [it.name.clone(), headline(&it.description)]);
        let prompts = catalogue.commands_of(server);
        let prompts = prompts.iter().map(|prompt| prompt.spec());
        let prompts = prompts.map(|it| [format!("/{}", it.name), it.description.clone()]);
        let lines = server.log();
        sections.extend([
            table(&Vec::from_iter(tools)),
            table(&Vec::from_iter(prompts)),
            Vec::from_iter(catalogue.skipped.iter().map(|it| format!("Skipped {it}."))).join("\n"),
            lines[lines.len().saturating_sub(LAST_LINES)..].join("\n"),
        ]);
    }
    sections.retain(|section| !section.is_empty());
    sections.join("\n\n")
}
