//! Text with a caret and a past. The caret steps over whole graphemes and whole tags.

use std::{collections::VecDeque, mem, ops::Range};

use unicode_segmentation::UnicodeSegmentation;

const MAX_UNDO_STEPS: usize = 200;

/// Edits of one kind in a row are undone together.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edit {
    Typing,
    Erasing,
    /// Also joins what is killed, for one yank.
    Killing,
    Single,
}

#[derive(Clone, Default)]
struct State {
    string: String,
    caret: usize,
}

#[derive(Default)]
pub(super) struct Text {
    now: State,
    past: VecDeque<State>,
    undone: Vec<State>,
    /// The kind of the last edit, until the caret moves.
    run: Option<Edit>,
    killed: String,
    tags: Vec<String>,
    revision: u64,
}

impl Text {
    pub(super) fn as_str(&self) -> &str {
        &self.now.string
    }

    pub(super) fn caret(&self) -> usize {
        self.now.caret
    }

    /// Changes whenever the text does.
    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn set_tags(&mut self, tags: Vec<String>) {
        self.tags = tags;
    }

    pub(super) fn tags(&self) -> impl Iterator<Item = Range<usize>> {
        let tags = self.tags.iter();
        let found = tags.flat_map(|tag| self.as_str().match_indices(tag.as_str()));
        found.map(|(start, tag)| start..start + tag.len())
    }

    /// `range`, grown so that it splits no tag.
    fn whole(&self, range: Range<usize>) -> Range<usize> {
        let around = |place| self.tags().find(|tag| tag.start < place && place < tag.end);
        let start = around(range.start).map_or(range.start, |tag| tag.start);
        start..around(range.end).map_or(range.end, |tag| tag.end)
    }

    /// From the caret to `place`, whichever comes first.
    fn reach(&self, place: usize) -> Range<usize> {
        self.whole(place.min(self.caret())..place.max(self.caret()))
    }

    pub(super) fn move_to(&mut self, place: usize) {
        let Range { start, end } = self.reach(place);
        self.now.caret = if place < self.caret() { start } else { end };
        self.run = None;
    }

    /// The caret keeps its place in the text around `range`, or else goes to the end of `new`.
    pub(super) fn splice(&mut self, range: Range<usize>, new: &str, edit: Edit) {
        if range.is_empty() && new.is_empty() {
            return;
        }
        let starts_word = edit == Edit::Typing
            && self.before().ends_with(char::is_whitespace)
            && !new.starts_with(char::is_whitespace);
        if self.run.replace(edit) != Some(edit) || edit == Edit::Single || starts_word {
            if self.past.len() == MAX_UNDO_STEPS {
                self.past.pop_front();
            }
            self.past.push_back(self.now.clone());
        }
        self.undone.clear();
        self.revision += 1;
        if self.caret() >= range.start {
            self.now.caret = self.caret().max(range.end) - range.len() + new.len();
        }
        self.now.string.replace_range(range, new);
    }

    pub(super) fn insert(&mut self, new: &str, edit: Edit) {
        self.splice(self.caret()..self.caret(), new, edit);
    }

    pub(super) fn erase_to(&mut self, place: usize) {
        self.splice(self.reach(place), "", Edit::Erasing);
    }

    pub(super) fn kill_to(&mut self, place: usize) {
        let range = self.reach(place);
        if !range.is_empty() && self.run != Some(Edit::Killing) {
            self.killed.clear();
        }
        let backwards = place < self.caret();
        let side = if backwards { 0 } else { self.killed.len() };
        let killed = &self.now.string[range.clone()];
        self.killed.insert_str(side, killed);
        self.splice(range, "", Edit::Killing);
    }

    pub(super) fn yank(&mut self) {
        self.insert(&self.killed.clone(), Edit::Single);
    }

    pub(super) fn undo(&mut self) {
        if let Some(state) = self.past.pop_back() {
            let left = self.go_to(state);
            self.undone.push(left);
        }
    }

    pub(super) fn redo(&mut self) {
        if let Some(state) = self.undone.pop() {
            let left = self.go_to(state);
            self.past.push_back(left);
        }
    }

    fn go_to(&mut self, state: State) -> State {
        self.run = None;
        self.revision += 1;
        mem::replace(&mut self.now, state)
    }
}

/// Places, as seen from the caret.
impl Text {
    fn before(&self) -> &str {
        &self.as_str()[..self.caret()]
    }

    fn after(&self) -> &str {
        &self.as_str()[self.caret()..]
    }

    pub(super) fn left(&self) -> usize {
        let grapheme = self.before().graphemes(true).next_back();
        self.caret() - grapheme.map_or(0, str::len)
    }

    pub(super) fn right(&self) -> usize {
        let grapheme = self.after().graphemes(true).next();
        self.caret() + grapheme.map_or(0, str::len)
    }

    pub(super) fn word_start(&self) -> usize {
        self.caret() - past_word(self.before().graphemes(true).rev(), char::is_alphanumeric)
    }

    pub(super) fn word_end(&self) -> usize {
        self.caret() + past_word(self.after().graphemes(true), char::is_alphanumeric)
    }

    /// Of a word that only spaces end, such as a whole path.
    pub(super) fn long_word_start(&self) -> usize {
        self.caret() - past_word(self.before().graphemes(true).rev(), |c| !c.is_whitespace())
    }

    pub(super) fn line_start(&self) -> usize {
        self.before().rfind('\n').map_or(0, |end| end + 1)
    }

    pub(super) fn line_end(&self) -> usize {
        self.caret() + self.after().find('\n').unwrap_or(self.after().len())
    }
}

/// The bytes up to the far side of the first word.
fn past_word<'a>(graphemes: impl Iterator<Item = &'a str>, is_letter: fn(char) -> bool) -> usize {
    let mut begun = false;
    let passed = graphemes.take_while(|grapheme| {
        let is_letter = grapheme.starts_with(is_letter);
        begun |= is_letter;
        is_letter || !begun
    });
    passed.map(str::len).sum()
}
