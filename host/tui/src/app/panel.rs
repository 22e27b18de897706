//! The palette and the help, which the user opens over the prompt.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::{Frame, layout::Rect};

use super::{App, Effect};
use crate::{
    dialog::{Help, Palette},
    keymap::{Action, ReadingAction, Scroll},
    theme::Theme,
};

pub(super) enum Panel {
    Palette(Box<Palette>),
    Help(Help),
}

impl Panel {
    /// Returns whether it has anything to scroll.
    pub(super) fn scroll(&mut self, scroll: Scroll) -> bool {
        match self {
            Self::Palette(palette) => return palette.scroll(scroll),
            Self::Help(help) => help.scroll(scroll),
        }
        true
    }

    /// How many rows it takes of `room`.
    pub(super) fn height(&mut self, room: Rect, theme: &Theme) -> u16 {
        let wanted = match self {
            Self::Palette(palette) => palette.height(),
            Self::Help(help) => help.height(room, theme),
        };
        wanted.min(room.height)
    }

    pub(super) fn draw(&mut self, frame: &mut Frame, area: Rect, theme: &Theme) {
        match self {
            Self::Palette(palette) => palette.draw(frame, area, theme),
            Self::Help(help) => help.draw(frame, area, theme),
        }
    }
}

impl App {
    pub(super) fn open_palette(&mut self) {
        let palette = Palette::new(&self.commands, &self.keymap);
        self.panel = Some(Panel::Palette(Box::new(palette)));
    }

    pub(super) fn open_help(&mut self) {
        self.panel = Some(Panel::Help(Help::new(&self.commands, &self.keymap)));
    }

    pub(super) fn panel_key(&mut self, key: KeyEvent) -> Option<Effect> {
        let action = self.keymap.action(key);
        let panel = self.panel.as_mut()?;
        match (action, panel) {
            _ if key.code == KeyCode::Esc => self.panel = None,
            (Some(Action::BackOut), _) | (Some(Action::Palette), Panel::Palette(_)) => {
                self.panel = None;
            }
            (Some(action @ (Action::Suspend | Action::Repaint)), _)
            | (Some(action @ Action::Reading(ReadingAction::Scroll(_))), _) => {
                return self.act(action);
            }
            (_, Panel::Palette(palette)) => {
                let target = palette.on_key(key)?;
                self.panel = None;
                return self.run(target);
            }
            (_, Panel::Help(_)) if key.code == KeyCode::Enter => self.panel = None,
            // Any other key that the help names does what it says there.
            (_, Panel::Help(help)) => {
                if !help.on_key(key.code) {
                    self.panel = None;
                    return self.prompt_key(key);
                }
            }
        }
        None
    }
}
