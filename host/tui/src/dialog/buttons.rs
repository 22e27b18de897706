//! A row of answers, each with its letter.

use agent_protocol::Answer;
use crossterm::event::KeyCode;

use super::{DECLINED, choice};
use crate::{theme::Theme, wrap::Row};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Button {
    Yes,
    Always,
    No,
    NoWithReason,
}

impl Button {
    fn letter_and_label(self) -> (char, &'static str) {
        match self {
            Self::Yes => ('y', "Yes"),
            Self::Always => ('a', "Always"),
            Self::No => ('n', "No"),
            Self::NoWithReason => ('r', "No, with a reason"),
        }
    }

    /// `None` where there is more to ask.
    pub(super) fn answer(self) -> Option<Answer> {
        match self {
            Self::Yes => Some(Answer::Yes),
            Self::Always => Some(Answer::Always),
            Self::No => Some(DECLINED),
            Self::NoWithReason => None,
        }
    }
}

pub(super) struct Buttons {
    all: &'static [Button],
    selected: usize,
}

impl Buttons {
    pub(super) fn new(all: &'static [Button]) -> Self {
        Self { all, selected: 0 }
    }

    /// Stops at the ends, so that a held key never comes round to Yes.
    pub(super) fn step(&mut self, places: isize) {
        let next = self.selected.saturating_add_signed(places);
        self.selected = next.min(self.all.len() - 1);
    }

    /// Goes round.
    pub(super) fn next(&mut self) {
        self.selected = (self.selected + 1) % self.all.len();
    }

    pub(super) fn pressed_by(&self, code: KeyCode) -> Option<Button> {
        if code == KeyCode::Enter {
            return Some(self.all[self.selected]);
        }
        let letter = code.as_char()?.to_ascii_lowercase();
        let mut all = self.all.iter().copied();
        all.find(|button| button.letter_and_label().0 == letter)
    }

    /// With letters only where they fit.
    pub(super) fn row(&self, width: usize, ready: bool, theme: &Theme) -> Row {
        let row = |lettered: bool| -> Row {
            let buttons = self.all.iter().enumerate().map(|(index, button)| {
                let label = match button.letter_and_label() {
                    (letter, label) if lettered => format!("{label} ({letter})"),
                    _ if *button == Button::NoWithReason => "Reason".to_owned(),
                    (_, label) => label.to_owned(),
                };
                choice(&label, index == self.selected, ready, theme)
            });
            buttons.collect()
        };
        let whole = row(true);
        if whole.width() > width {
            row(false)
        } else {
            whole
        }
    }
}
