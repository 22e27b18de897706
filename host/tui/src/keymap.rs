//! The keys that the interface acts on. All others go to the dialog or the prompt.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Submit,
    Interrupt,
    /// Interrupt the turn, or else clear the draft, or else quit.
    BackOut,
    QuitIfEmpty,
    CycleMode,
    Scroll(Scroll),
    Suspend,
    Repaint,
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
    (NONE, KeyCode::Enter, Action::Submit),
    (NONE, KeyCode::Esc, Action::Interrupt),
    (CTRL, KeyCode::Char('c'), Action::BackOut),
    (CTRL, KeyCode::Char('d'), Action::QuitIfEmpty),
    (KeyModifiers::SHIFT, KeyCode::BackTab, Action::CycleMode),
    (NONE, KeyCode::PageUp, Action::Scroll(Scroll::Pages(-1))),
    (NONE, KeyCode::PageDown, Action::Scroll(Scroll::Pages(1))),
    (CTRL, KeyCode::Home, Action::Scroll(Scroll::Top)),
    (CTRL, KeyCode::End, Action::Scroll(Scroll::Bottom)),
    (CTRL, KeyCode::Char('z'), Action::Suspend),
    (CTRL, KeyCode::Char('l'), Action::Repaint),
];

pub(crate) fn action(key: KeyEvent) -> Option<Action> {
    BINDINGS
        .iter()
        .find(|(modifiers, code, _)| (*modifiers, *code) == (key.modifiers, key.code))
        .map(|&(.., action)| action)
}
