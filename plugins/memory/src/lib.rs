//! Notes that outlast a session, for one project or for all of the user's.
//!
//! The model asks for them with `recall`. A hook could put them in the prompt, but then every
//! session would wait for this plugin before its first request.

mod matching;
mod notes;
#[cfg(test)]
mod tests;

use agent_plugin::{Plugin, Result, command::Command, context, ui};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::notes::{Note, Scope};

const MAX_RECALLED: usize = 20;
const EMPTY: &str = "Nothing is remembered yet.";

#[derive(Deserialize, JsonSchema)]
struct Remember {
    text: String,
    #[serde(default)]
    scope: Option<Scope>,
}

#[derive(Deserialize, JsonSchema)]
struct Recall {
    query: String,
}

fn plugin() -> Plugin {
    Plugin::new()
        .tool(
            "remember",
            "Save a lasting fact or preference for later sessions.",
            |Remember { text, scope }| notes::save(scope.unwrap_or(Scope::Project), &text),
        )
        .tool("recall", "Search what earlier sessions saved.", recall)
        .command(
            "memory",
            "Show or search what is remembered, or `add [--user] TEXT`.",
            Command::new(memory),
        )
        .command(
            "forget",
            "Forget a note, by its id or its words.",
            Command::new(forget).complete(complete),
        )
}

agent_plugin::export!(plugin);

fn recall(Recall { query }: Recall) -> Result<String> {
    let all = notes::all()?;
    if all.is_empty() {
        return Ok(EMPTY.to_owned());
    }
    // Words are a poor guide to meaning, so a miss still shows something.
    let (heading, notes) = match matching::ranked(&all, &query) {
        found if found.is_empty() => ("No note has those words. The newest", all.iter().collect()),
        found => ("Notes from earlier sessions", found),
    };
    let shown = &notes[..notes.len().min(MAX_RECALLED)];
    let mut text = format!("{heading}, which may be out of date:\n{}", list(shown));
    if notes.len() > shown.len() {
        let more = notes.len() - shown.len();
        text += &format!("\n[{more} more. Use other words to find them.]");
    }
    Ok(text)
}

fn memory(arguments: &str) -> Result<String> {
    if let Some(text) = after("add", arguments) {
        return match after("--user", text) {
            Some(text) => notes::save(Scope::User, text),
            None => notes::save(Scope::Project, text),
        };
    }
    let all = notes::all()?;
    Ok(match &matching::ranked(&all, arguments)[..] {
        _ if all.is_empty() => format!("{EMPTY} Add a note with /memory add TEXT."),
        [] => "No note has those words. /memory shows them all.".to_owned(),
        found => list(found),
    })
}

/// What follows `word`, if `text` starts with it.
fn after<'a>(word: &str, text: &'a str) -> Option<&'a str> {
    let text = text.trim();
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    first.eq_ignore_ascii_case(word).then_some(rest)
}

fn forget(arguments: &str) -> Result<String> {
    let all = notes::all()?;
    if all.is_empty() {
        return Err(EMPTY.into());
    }
    let named = matching::named(&all, arguments);
    let note = match &named[..] {
        [] => return Err("No note has that id or those words. /memory shows them all.".into()),
        [only] if !arguments.trim().is_empty() => only,
        several if context::attended() => {
            let options = Vec::from_iter(several.iter().map(ToString::to_string));
            match ui::select("Forget which note?", &options)? {
                Some(index) => several[index],
                None => return Ok("Nothing was forgotten.".to_owned()),
            }
        }
        several => return Err(format!("Name one of these by its id:\n{}", list(several)).into()),
    };
    note.forget()?;
    Ok(format!("Forgot {note}"))
}

fn complete(typed: &str) -> Result<Vec<String>> {
    let all = notes::all()?;
    let named = matching::named(&all, typed);
    Ok(named.iter().map(|note| note.text.clone()).collect())
}

fn list(notes: &[&Note]) -> String {
    Vec::from_iter(notes.iter().map(|note| format!("- {note}"))).join("\n")
}
