//! What the user has sent before, and a place in it for Up and Down.

mod file;

use std::{cell::OnceCell, collections::HashSet, ops::Range, path::PathBuf};

use serde::{Deserialize, Serialize};

use self::file::Keeper;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) text: String,
    /// The bytes of `text` that stood as tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) pastes: Vec<Range<usize>>,
}

pub(crate) struct History {
    path: Option<PathBuf>,
    keeper: OnceCell<Keeper>,
    /// Of this run, the oldest first. They come before all that other agents have added.
    own: Vec<Entry>,
    visit: Option<Visit>,
}

struct Visit {
    index: usize,
    /// What was in the prompt before the first Up.
    draft: Entry,
}

impl History {
    pub(crate) fn new(path: Option<PathBuf>) -> Self {
        Self {
            path,
            keeper: OnceCell::new(),
            own: Vec::new(),
            visit: None,
        }
    }

    /// Starts reading the file in the background, unless that has been done.
    pub(crate) fn prepare(&self) {
        self.keeper();
    }

    fn keeper(&self) -> Option<&Keeper> {
        let path = self.path.as_ref()?;
        Some(self.keeper.get_or_init(|| Keeper::start(path.clone())))
    }

    /// For this run only. It ends a visit.
    pub(crate) fn remember(&mut self, entry: Entry) {
        self.end_visit();
        if !entry.text.trim().is_empty() {
            self.own.push(entry);
        }
    }

    /// Remembers the draft that was left for it.
    pub(crate) fn end_visit(&mut self) {
        if let Some(visit) = self.visit.take() {
            self.remember(visit.draft);
        }
    }

    /// For later runs. As in a shell, a space at the start keeps an entry out of the file.
    pub(crate) fn save(&self, entry: Entry) {
        if !entry.text.starts_with(' ')
            && !entry.text.trim().is_empty()
            && let Some(keeper) = self.keeper()
        {
            keeper.append(entry);
        }
    }

    /// Why the file cannot be kept. It is told once.
    pub(crate) fn failure(&self) -> Option<String> {
        self.keeper.get()?.failure()
    }

    /// The newest first, and none twice.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        let earlier = self.keeper().map(Keeper::earlier).unwrap_or_default();
        let mut seen = HashSet::new();
        let entries = earlier.iter().chain(&self.own).rev();
        entries.filter(move |&entry| seen.insert(&entry.text))
    }

    pub(crate) fn older(&mut self, draft: Entry) -> Option<Entry> {
        let index = self.visit.as_ref().map_or(0, |visit| visit.index + 1);
        let entry = self.entries().nth(index)?.clone();
        self.visit.get_or_insert(Visit { index, draft }).index = index;
        Some(entry)
    }

    /// After the newest comes the draft that was left.
    pub(crate) fn newer(&mut self) -> Option<Entry> {
        let Visit { index, draft } = self.visit.take()?;
        let Some(index) = index.checked_sub(1) else {
            return Some(draft);
        };
        self.visit = Some(Visit { index, draft });
        self.entries().nth(index).cloned()
    }
}
