//! The keys that the interface acts on. All others go to the dialog or the prompt.

use agent_protocol::Key;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Drafting(DraftingAction),
    Reading(ReadingAction),
    Interrupt,
    /// Interrupt the turn, or else clear the draft, or else quit.
    BackOut,
    QuitIfEmpty,
    CycleMode,
    Suspend,
    Repaint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DraftingAction {
    Submit,
    NewLine,
    SearchHistory,
    OpenEditor,
    PasteImage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReadingAction {
    Scroll(Scroll),
    Expand,
    Search,
    CopyReply,
}

/// Negative counts go up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scroll {
    Rows(isize),
    Pages(isize),
    Top,
    Bottom,
}

impl Scroll {
    /// How many rows this is in a view of that height. Pages overlap, to keep the reader's place.
    pub(crate) fn rows(self, height: usize) -> isize {
        match self {
            Self::Rows(rows) => rows,
            Self::Pages(pages) => pages * height.saturating_sub(2).max(1).cast_signed(),
            Self::Top => isize::MIN,
            Self::Bottom => isize::MAX,
        }
    }
}

const NONE: KeyModifiers = KeyModifiers::NONE;
const CTRL: KeyModifiers = KeyModifiers::CONTROL;

const BINDINGS: &[(KeyModifiers, KeyCode, Action)] = &[
    (
        NONE,
        KeyCode::Enter,
        Action::Drafting(DraftingAction::Submit),
    ),
    (
        CTRL,
        KeyCode::Char('j'),
        Action::Drafting(DraftingAction::NewLine),
    ),
    (
        CTRL,
        KeyCode::Char('r'),
        Action::Drafting(DraftingAction::SearchHistory),
    ),
    (
        CTRL,
        KeyCode::Char('g'),
        Action::Drafting(DraftingAction::OpenEditor),
    ),
    (
        CTRL,
        KeyCode::Char('v'),
        Action::Drafting(DraftingAction::PasteImage),
    ),
    (
        CTRL,
        KeyCode::Char('o'),
        Action::Reading(ReadingAction::Expand),
    ),
    (
        CTRL,
        KeyCode::Char('s'),
        Action::Reading(ReadingAction::Search),
    ),
    (NONE, KeyCode::Esc, Action::Interrupt),
    (CTRL, KeyCode::Char('c'), Action::BackOut),
    (CTRL, KeyCode::Char('d'), Action::QuitIfEmpty),
    (KeyModifiers::SHIFT, KeyCode::BackTab, Action::CycleMode),
    (
        NONE,
        KeyCode::PageUp,
        Action::Reading(ReadingAction::Scroll(Scroll::Pages(-1))),
    ),
    (
        NONE,
        KeyCode::PageDown,
        Action::Reading(ReadingAction::Scroll(Scroll::Pages(1))),
    ),
    (
        CTRL,
        KeyCode::Home,
        Action::Reading(ReadingAction::Scroll(Scroll::Top)),
    ),
    (
        CTRL,
        KeyCode::End,
        Action::Reading(ReadingAction::Scroll(Scroll::Bottom)),
    ),
    (CTRL, KeyCode::Char('z'), Action::Suspend),
    (CTRL, KeyCode::Char('l'), Action::Repaint),
];

pub(crate) fn action(key: KeyEvent) -> Option<Action> {
    BINDINGS
        .iter()
        .find(|(modifiers, code, _)| (*modifiers, *code) == (key.modifiers, key.code))
        .map(|&(.., action)| action)
}

pub(crate) struct Keymap;

impl Keymap {
    /// The first key of an action, as hints name it. Empty if it has none.
    pub(crate) fn label(&self, action: Action) -> String {
        match BINDINGS.iter().find(|(.., bound)| *bound == action) {
            Some(&(CTRL, code, _)) => format!("Ctrl+{}", code.to_string().to_uppercase()),
            Some((_, KeyCode::PageDown, _)) => "PgDn".to_owned(),
            Some((_, code, _)) => code.to_string(),
            None => String::new(),
        }
    }
}

/// The key as a command would name it.
pub(crate) fn bindable(key: KeyEvent) -> Option<Key> {
    match (key.modifiers, key.code) {
        (CTRL, KeyCode::Char(letter)) => Some(Key::Ctrl(letter)),
        (KeyModifiers::ALT, KeyCode::Char(letter)) => Some(Key::Alt(letter)),
        (NONE, KeyCode::F(number)) => Some(Key::Function(number)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editor::Editor;

    /// What a draft becomes after `key` and a letter, which shows where the caret went.
    fn edited(key: Option<KeyEvent>) -> String {
        let mut editor = Editor::new("");
        editor.paste(&"one two three\n\n".repeat(40));
        editor.height(40, 5);
        let plain = |code| KeyEvent::new(code, NONE);
        let ctrl = |letter| KeyEvent::new(KeyCode::Char(letter), CTRL);
        let moves = [KeyCode::Up; 40]
            .into_iter()
            .chain([KeyCode::Right; 9])
            .map(plain);
        // Leaves something to paste, to undo, to redo and to cut.
        let edits = [ctrl('w'), ctrl('w'), ctrl('_')];
        let select = KeyEvent::new(KeyCode::Left, KeyModifiers::SHIFT);
        let keys = moves.chain(edits).chain([select]).chain(key);
        keys.for_each(|key| editor.on_key(key));
        let between = editor.text();
        editor.on_key(plain(KeyCode::Char('|')));
        between + &editor.text()
    }

    #[test]
    fn exactly_the_keys_in_use_are_reserved() {
        let letters =
            |modifiers| ('a'..='z').map(move |c| KeyEvent::new(KeyCode::Char(c), modifiers));
        let digits = ('0'..='9').map(|c| KeyEvent::new(KeyCode::Char(c), KeyModifiers::ALT));
        let functions = (1..=12).map(|number| KeyCode::F(number).into());
        let untouched = edited(None);
        for event in letters(CTRL)
            .chain(letters(KeyModifiers::ALT))
            .chain(digits)
            .chain(functions)
        {
            let Some(key) = bindable(event) else {
                panic!("{event:?} cannot be bound");
            };
            let is_tab = key == Key::Ctrl('i');
            let in_use = is_tab || action(event).is_some() || edited(Some(event)) != untouched;
            assert_eq!(key.is_reserved(), in_use, "{key}");
        }
    }
}
