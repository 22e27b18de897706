//! The earlier moments of a session that a rewind can go back to.

use std::sync::Arc;

use agent_protocol::{Message, Part};
use serde::{Deserialize, Serialize};

use crate::{Entry, History, Record, history::last_branch};

/// A workspace's files at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub workspace: String,
    pub id: String,
}

#[derive(Clone, Debug)]
pub struct Moment {
    /// What the user said next, if it is the start of a turn.
    pub prompt: Option<Arc<Message>>,
    /// The last entry of the conversation then, with 0 for none. Absent where it is to stay.
    pub head: Option<u64>,
    pub files: Files,
}

/// What is known of the files at some moment.
#[derive(Clone, Debug, PartialEq)]
pub enum Files {
    /// Nothing that could change them has run since.
    Untouched,
    Saved(Snapshot),
    Unsaved,
}

impl History {
    /// The moment before each of the user's messages.
    pub fn turns(&self) -> Vec<Moment> {
        let entries = self.entries();
        let turns = last_branch(entries).into_iter().filter_map(|index| {
            Some(Moment {
                prompt: Some(prompt(&entries[index])?.clone()),
                head: Some(entries[index].parent.unwrap_or(0)),
                files: files_before(entries, index),
            })
        });
        turns.collect()
    }

    /// The moment before each rewind, on whichever branch.
    pub fn rewinds(&self) -> Vec<Moment> {
        let entries = self.entries().iter();
        let rewinds = entries.filter_map(|entry| match &entry.record {
            Record::Rewind { from, snapshot } => Some(Moment {
                prompt: None,
                head: *from,
                files: snapshot.clone().map_or(Files::Untouched, Files::Saved),
            }),
            _ => None,
        });
        rewinds.collect()
    }

    /// The files before the session first changed any.
    pub fn first_files(&self) -> Files {
        let first = self.entries().iter().find_map(files);
        first.unwrap_or(Files::Untouched)
    }
}

/// Files know nothing of branches, so the next snapshot in time counts, wherever it is.
fn files_before(entries: &[Entry], index: usize) -> Files {
    let (before, after) = entries.split_at(index);
    let since_last_prompt = before.iter().rev().take_while(|it| prompt(it).is_none());
    let early =
        since_last_prompt.filter(|it| matches!(it.record, Record::Checkpoint { early: true, .. }));
    let next = early.chain(after).find_map(files);
    next.unwrap_or(Files::Untouched)
}

fn files(entry: &Entry) -> Option<Files> {
    match &entry.record {
        Record::Checkpoint { snapshot, .. } => {
            Some(snapshot.clone().map_or(Files::Unsaved, Files::Saved))
        }
        Record::Rewind { snapshot, .. } => snapshot.clone().map(Files::Saved),
        _ => None,
    }
}

fn prompt(entry: &Entry) -> Option<&Arc<Message>> {
    let Record::Message { message } = &entry.record else {
        return None;
    };
    let is_said = |part: &Part| !matches!(part, Part::Context { .. });
    matches!(&**message, Message::User { content } if content.iter().any(is_said))
        .then_some(message)
}
