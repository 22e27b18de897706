//! Every command and action, to find by typing.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::{Frame, layout::Rect};

use super::{
    FRAME_ROWS, Picked, border,
    picker::{Item, Picker},
};
use crate::{
    command::Commands,
    keymap::{ACTIONS, Action, Keymap, Scroll, Target},
    theme::Theme,
};

pub(crate) struct Palette {
    /// In the order of the picker's items.
    targets: Vec<Target>,
    picker: Picker,
}

impl Palette {
    pub(crate) fn new(commands: &Commands, keymap: &Keymap) -> Self {
        let commands = commands.iter().map(|spec| {
            let (label, detail) = (format!("/{}", spec.name), spec.description.as_str());
            let target = Target::Command(spec.name.clone());
            (target, label, detail.trim_end_matches('.'))
        });
        let actions = ACTIONS.iter().filter(|spec| spec.action != Action::Palette);
        let actions = actions.map(|spec| {
            let label = spec.name.replace('_', " ");
            (Target::Action(spec.action), label, spec.description)
        });
        let entries = commands.chain(actions).map(|(target, label, detail)| {
            let item = Item::new(&label, detail, &keymap.label_of(&target));
            (target, item)
        });
        let (targets, items) = entries.unzip();
        // In a shell, Ctrl+P and Enter repeat the last line. Here they must not run the first.
        let picker = Picker::new(items, None, false);
        Self { targets, picker }
    }

    /// Returns what the user chose to run.
    pub(crate) fn on_key(&mut self, key: KeyEvent) -> Option<Target> {
        match (key.modifiers, key.code, self.picker.picked()) {
            (_, KeyCode::Enter, Some(Picked::Index(index))) => {
                return self.targets.get(index).cloned();
            }
            (_, KeyCode::Enter, _) => {}
            (_, KeyCode::Up, _) => self.picker.step(-1),
            (_, KeyCode::Down, _) | (KeyModifiers::CONTROL, KeyCode::Char('n'), _) => {
                self.picker.step(1);
            }
            _ => self.picker.on_key(key),
        }
        None
    }

    pub(crate) fn paste(&mut self, text: &str) {
        self.picker.write(|query| query.paste(text.trim()));
    }

    /// Returns whether it has anything to scroll.
    pub(crate) fn scroll(&mut self, scroll: Scroll) -> bool {
        self.picker.scroll(scroll)
    }

    pub(crate) fn height(&self) -> u16 {
        self.picker.height() + FRAME_ROWS
    }

    pub(crate) fn draw(&mut self, frame: &mut Frame, area: Rect, theme: &Theme) {
        let keys = "↑↓ choose · Enter runs · Esc closes";
        let border = border("Commands and actions", keys, theme.border, theme);
        let inner = border.inner(area);
        frame.render_widget(border, area);
        self.picker.draw(frame, inner, true, theme);
    }
}
