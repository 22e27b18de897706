//! How notes are stored.
//!
//! Each has a key of its own, made from its text. So two agents that save at once lose nothing, and
//! saving a note twice keeps one.

use std::{cmp::Reverse, fmt, time::UNIX_EPOCH};

use agent_plugin::{Result, store::Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const MAX_CHARACTERS: usize = 1000;
/// In each scope.
const MAX_NOTES: usize = 200;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scope {
    Project,
    User,
}

pub(crate) struct Note {
    pub(crate) id: String,
    pub(crate) text: String,
    scope: Scope,
    saved_ms: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u32,
    text: String,
    saved_ms: u64,
}

impl Scope {
    fn store(self) -> Store {
        match self {
            Self::Project => Store::Project,
            Self::User => Store::User,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Project => "this project",
            Self::User => "all projects",
        }
    }

    fn note(self, id: String) -> Result<Option<Note>> {
        let Some(stored) = self.store().get::<Stored>(&id)? else {
            return Ok(None);
        };
        if stored.version > VERSION {
            return Err("These notes were saved by a newer agent. Upgrade agent.".into());
        }
        Ok(Some(Note {
            id,
            text: stored.text,
            scope: self,
            saved_ms: stored.saved_ms,
        }))
    }
}

impl Note {
    pub(crate) fn forget(&self) -> Result<()> {
        Ok(self.scope.store().remove(&self.id)?)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}): {}", self.id, self.scope.name(), self.text)
    }
}

/// The newest first.
pub(crate) fn all() -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    for scope in [Scope::Project, Scope::User] {
        for id in scope.store().keys()? {
            notes.extend(scope.note(id)?);
        }
    }
    notes.sort_by_key(|note| Reverse(note.saved_ms));
    Ok(notes)
}

/// Returns a sentence on what was done.
pub(crate) fn save(scope: Scope, text: &str) -> Result<String> {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    if !(1..=MAX_CHARACTERS).contains(&text.chars().count()) {
        return Err(format!("Give one fact, in 1 to {MAX_CHARACTERS} characters.").into());
    }
    let (place, folded) = (scope.name(), text.to_lowercase());
    let mut id = id_of(&format!("{place} {folded}"));
    while let Some(other) = scope.note(id.clone())? {
        if other.text.to_lowercase() == folded {
            return Ok(format!("Already remembered for {place}, as {id}."));
        }
        id = id_of(&id);
    }
    if scope.store().keys()?.len() >= MAX_NOTES {
        let advice = "The user can remove some with /forget.";
        return Err(format!("Not saved: there are {MAX_NOTES} notes for {place}. {advice}").into());
    }
    let stored = Stored {
        version: VERSION,
        text,
        saved_ms: UNIX_EPOCH.elapsed()?.as_millis().try_into()?,
    };
    scope.store().set(&id, &stored)?;
    Ok(format!("Remembered for {place}, as {id}."))
}

/// From FNV-1a, since the standard hasher may change between releases.
fn id_of(text: &str) -> String {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("{:06x}", text.bytes().fold(0x811c_9dc5, step) >> 8)
}
