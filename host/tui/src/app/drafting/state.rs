//! The draft, and all that stands around it.

use std::{mem, path::PathBuf};

use agent_protocol::split_command;

use crate::{
    editor::Editor,
    menu::Menu,
    prompt::{
        history::{Entry, History},
        mention,
        queue::Queue,
        search::Search,
        tags::Tags,
    },
};

pub(in crate::app) struct Drafting {
    pub(super) editor: Editor,
    pub(super) tags: Tags,
    pub(super) menu: Menu,
    /// A key that waits for the menu's offers, so that fast typing ends as slow typing does.
    pub(super) early: Option<Early>,
    pub(super) history: History,
    /// The editor's revision when the history last filled it.
    pub(super) recalled: Option<u64>,
    pub(super) search: Option<Search>,
    pub(super) queue: Queue,
    /// Text for the prompt that waits while the draft is a command, which it must not join.
    pub(super) arrivals: Vec<Arrival>,
    /// The messages at the start of the draft that came back since the last key.
    returned: String,
}

pub(super) enum Early {
    Tab,
    Enter,
}

pub(super) enum Arrival {
    /// From the queue.
    Returned(String),
    /// From a plugin or a command.
    Suggested(String),
}

/// What Enter would make of a draft.
#[derive(PartialEq)]
pub(super) enum Kind {
    Message,
    Command,
    Shell,
}

impl Kind {
    pub(super) fn of(draft: &str) -> Self {
        match split_command(draft) {
            Some(_) => Self::Command,
            None if draft.starts_with('!') => Self::Shell,
            None => Self::Message,
        }
    }
}

impl Drafting {
    pub(in crate::app) fn new(history_file: Option<PathBuf>) -> Self {
        Self {
            editor: Editor::new("Ask anything · / commands · @ files · ! shell"),
            tags: Tags::default(),
            menu: Menu::default(),
            early: None,
            history: History::new(history_file),
            recalled: None,
            search: None,
            queue: Queue::default(),
            arrivals: Vec::new(),
            returned: String::new(),
        }
    }

    pub(super) fn kind(&self) -> Kind {
        Kind::of(self.editor.as_str())
    }

    pub(super) fn entry(&self) -> Entry {
        self.tags.unfold(self.editor.as_str())
    }

    pub(super) fn begin_input(&mut self) {
        self.early = None;
        self.returned.clear();
        self.history.prepare();
    }

    pub(super) fn paste(&mut self, text: &str) {
        let (draft, caret) = (self.editor.as_str(), self.editor.caret());
        let before = &draft[..caret];
        let dropped = mention::of_dropped_images(text).filter(|_| self.kind() == Kind::Message);
        if let Some(mentions) = dropped {
            let is_apart = before.is_empty() || before.ends_with(char::is_whitespace);
            let gap = if is_apart { "" } else { " " };
            return self.editor.paste(&format!("{gap}{mentions}"));
        }
        // What a shell is about to run stays in view.
        let may_fold = self.kind() != Kind::Shell;
        match may_fold.then(|| self.tags.of_paste(text)).flatten() {
            Some(tag) if before.ends_with(&tag) => {
                self.editor.splice(caret - tag.len()..caret, text)
            }
            Some(tag) => self.editor.paste(&tag),
            None => self.editor.paste(text),
        }
    }

    pub(super) fn recall(&mut self, entry: &Entry) {
        self.editor.replace(&self.tags.fold(entry));
        self.recalled = Some(self.editor.revision());
    }

    pub(super) fn admit_arrivals(&mut self) {
        if self.kind() != Kind::Message {
            return;
        }
        for arrival in mem::take(&mut self.arrivals) {
            match arrival {
                Arrival::Returned(text) => self.put_back(&text),
                Arrival::Suggested(text) => {
                    self.editor.append(&text);
                    // A shell line runs unasked, so only the user may start one.
                    if self.kind() == Kind::Shell {
                        self.editor.splice(0..0, " ");
                    }
                }
            }
        }
    }

    /// Messages go back in the order that they were written, above what is being typed.
    fn put_back(&mut self, message: &str) {
        if !self.editor.as_str().starts_with(&self.returned) {
            self.returned.clear();
        }
        let end = self.returned.len();
        let lead = if end > 0 { "\n" } else { "" };
        let trail = if end == 0 && !self.editor.is_empty() {
            "\n"
        } else {
            ""
        };
        self.editor
            .splice(end..end, &format!("{lead}{message}{trail}"));
        self.returned.extend([lead, message]);
    }
}
