//! Takes a session's conversation, its files or both back to an earlier moment.

mod report;
mod vault;

use std::{fmt, str::FromStr};

use agent_core::{Files, History, Moment, Snapshot};
use agent_protocol::{Part, text::headline};

use self::vault::{Compared, blocking};
pub(crate) use self::{report::diff, vault::Vault};
use super::{Sessions, opening_words};
use crate::{Error, Options, SessionChoice, settings::Effective};

/// Where to go back to. Both count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Before {
    Turn(usize),
    /// The latest is the first.
    Rewind(usize),
}

impl FromStr for Before {
    type Err = Error;

    /// `TURN`, `undo` or `undo N`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let lowered = text.to_lowercase();
        let parsed = match lowered.trim().strip_prefix("undo").map(str::trim) {
            Some("") => Ok(Self::Rewind(1)),
            Some(count) => count.parse().map(Self::Rewind),
            None => lowered.trim().parse().map(Self::Turn),
        };
        parsed.map_err(|_| {
            Error::Usage(format!(
                "`{text}` is not a turn. Give the number of one of your messages, counting from \
                 1, or `undo`."
            ))
        })
    }
}

impl fmt::Display for Before {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Turn(number) => write!(f, "before turn {number}"),
            Self::Rewind(1) => write!(f, "before the last rewind"),
            Self::Rewind(count) => write!(f, "before the last {count} rewinds"),
        }
    }
}

impl Before {
    pub(crate) fn find(self, history: &History) -> Result<Moment, Error> {
        let (number, moments, what) = match self {
            Self::Turn(number) => (number, history.turns(), "turn"),
            Self::Rewind(number) => {
                let latest_first = history.rewinds().into_iter().rev();
                (number, latest_first.collect(), "rewind")
            }
        };
        let found = number.checked_sub(1).and_then(|index| moments.get(index));
        found.cloned().ok_or_else(|| {
            Error::Usage(match moments.len() {
                0 => format!("This session has no {what} to take back."),
                count => format!("There is no {what} {number}. Give one from 1 to {count}."),
            })
        })
    }
}

/// The half of a session that a rewind is kept to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Only {
    Conversation,
    Files,
}

/// The number and the opening words of each turn.
pub(crate) fn turns(history: &History) -> Vec<[String; 2]> {
    let turns = history.turns().into_iter().zip(1_usize..);
    Vec::from_iter(turns.map(|(moment, number)| [number.to_string(), title(&moment)]))
}

fn title(moment: &Moment) -> String {
    let words = moment.prompt.as_deref().and_then(opening_words);
    headline(&words.unwrap_or_default())
}

#[derive(Clone)]
pub struct Rewind {
    vault: Vault,
    before: Before,
    moment: Moment,
}

impl Rewind {
    pub(crate) fn new(vault: Vault, history: &History, before: Before) -> Result<Self, Error> {
        Ok(Self {
            moment: before.find(history)?,
            vault,
            before,
        })
    }

    pub fn only(mut self, half: Option<Only>) -> Self {
        match half {
            Some(Only::Conversation) => self.moment.files = Files::Untouched,
            Some(Only::Files) => self.moment.head = None,
            None => {}
        }
        self
    }

    pub(crate) fn moves_conversation(&self) -> bool {
        self.moment.head.is_some()
    }

    /// The message that the conversation loses first.
    pub(crate) fn prompt(&self) -> Option<String> {
        let prompt = self.moment.prompt.as_ref();
        let text = prompt.map(|prompt| Part::join(prompt.parts()));
        text.filter(|text| self.moves_conversation() && !text.is_empty())
    }

    /// Saves the files as they are, and works out what would change. It changes nothing.
    pub async fn plan(&self) -> Result<Plan, Error> {
        let failed =
            |why: &dyn fmt::Display| Error::Failed(format!("The files cannot go back: {why}."));
        let files = match &self.moment.files {
            Files::Untouched => None,
            Files::Unsaved => {
                return Err(failed(
                    &"no snapshot was taken then. Choose a later turn, or rewind only the \
                      conversation",
                ));
            }
            Files::Saved(snapshot) => {
                let compared = self.vault.compare(snapshot).await;
                Some((snapshot.clone(), compared.map_err(|error| failed(&error))?))
            }
        };
        let rewind = self.clone();
        Ok(Plan { rewind, files })
    }
}

/// It locks the workspace's snapshots, so it must not wait for a person.
pub struct Plan {
    rewind: Rewind,
    files: Option<(Snapshot, Compared)>,
}

impl Plan {
    pub(crate) fn changes_files(&self) -> bool {
        let mut files = self.files.iter();
        files.any(|(_, compared)| compared.comparison.changes().next().is_some())
    }

    pub fn is_empty(&self) -> bool {
        !self.changes_files() && !self.rewind.moves_conversation()
    }

    pub fn preview(&self) -> String {
        let caution = match self.changes_files() {
            true => "Any edits of your own to these files go back too.\n",
            false => "",
        };
        caution.to_owned() + &self.describe("This takes", report::WILL_UNDO)
    }

    fn describe(&self, opening: &str, wording: report::Wording) -> String {
        let Rewind {
            vault,
            before,
            moment,
        } = &self.rewind;
        let place = match &self.files {
            Some((snapshot, _)) if !vault.is_local(snapshot) => {
                format!(" in {}", snapshot.workspace)
            }
            _ => String::new(),
        };
        let when = match title(moment) {
            title if title.is_empty() => before.to_string(),
            title => format!("{before}, \"{title}\""),
        };
        let headline = match (self.rewind.moves_conversation(), self.changes_files()) {
            (true, true) => {
                format!("{opening} the conversation and the files{place} back to {when}:")
            }
            (true, false) => format!("{opening} the conversation back to {when}. No file changes."),
            (false, true) => format!("{opening} the files{place} back to {when}:"),
            (false, false) => format!("There is nothing to take back to {when}."),
        };
        let files = self.files.iter();
        let rows = files.flat_map(|(_, compared)| report::rows(&compared.comparison, wording));
        Vec::from_iter([headline].into_iter().chain(rows)).join("\n")
    }

    /// Moves the conversation. It comes first, so that even half a restore can be undone.
    pub(crate) fn record(&self, history: &mut History) -> Result<(), Error> {
        let replaced = self.files.as_ref().map(|(snapshot, compared)| Snapshot {
            id: compared.comparison.now().to_owned(),
            ..snapshot.clone()
        });
        let head = self.rewind.moment.head;
        // Otherwise the model would go on believing in its changes.
        let news = head.is_none().then(|| Part::Context {
            source: "rewind".to_owned(),
            text: self.describe("The user took", report::UNDID),
        });
        history.rewind(head, replaced, news).map_err(|error| {
            Error::Failed(format!(
                "The session could not be saved, so no file was changed: {error}. Free some disk \
                 space."
            ))
        })
    }

    /// Restores the files, and says what was done. `undo` is the command that takes it back.
    pub(crate) async fn finish(self, undo: &str) -> Result<String, Error> {
        let done = self.describe("Took", report::UNDID);
        let failures = match self.files {
            Some((_, files)) => blocking(move || files.checkpoints.restore(&files.comparison))
                .await
                .unwrap_or_else(|error| vec![error.to_string()]),
            None => Vec::new(),
        };
        if failures.is_empty() {
            return Ok(format!("{done}\nTo undo this: {undo}"));
        }
        Err(Error::Failed(format!(
            "The rewind left out what it could not write:\n  {}\nMend that, then undo the rewind \
             and repeat it: {undo}",
            failures.join("\n  ")
        )))
    }
}

/// A stored session that no agent has open, and that none can open while this lives.
pub struct Stored {
    id: String,
    history: History,
    vault: Vault,
}

impl Sessions<'_> {
    pub fn for_rewinding(&self, id: &str, options: &Options) -> Result<Stored, Error> {
        self.require(id)?;
        let settings = Effective::load(self.0, options)?.settings;
        Ok(Stored {
            id: id.to_owned(),
            history: self.open(&SessionChoice::Id(id.to_owned()))?.history,
            vault: Vault::new(self.0, &settings),
        })
    }
}

impl Stored {
    /// The number and the opening words of each.
    pub fn turns(&self) -> Vec<[String; 2]> {
        turns(&self.history)
    }

    pub fn rewind(&self, before: Before) -> Result<Rewind, Error> {
        Rewind::new(self.vault.clone(), &self.history, before)
    }

    /// Returns what was done.
    pub async fn apply(mut self, plan: Plan) -> Result<String, Error> {
        plan.record(&mut self.history)?;
        let undo = format!("agent sessions rewind {} undo", self.id);
        plan.finish(&undo).await
    }
}
