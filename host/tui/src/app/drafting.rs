//! The prompt's side of the interface: what becomes of a draft.

use std::{io, path::PathBuf};

use agent_protocol::{Event, Part, Request, split_command};
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::{
    Frame,
    layout::Rect,
    widgets::{Block, BorderType, Padding},
};

use super::{App, Effect};
use crate::{
    editor::Editor,
    keymap::{Action, DraftingAction, ReadingAction, Scroll},
    menu::Menu,
    wrap::Row,
};

const MAX_PROMPT_ROWS: u16 = 12;

pub(super) struct Drafting {
    editor: Editor,
    menu: Menu,
}

impl Drafting {
    pub(super) fn new(_history_file: Option<PathBuf>) -> Self {
        Self {
            editor: Editor::new("Ask anything, or describe a change"),
            menu: Menu::default(),
        }
    }
}

impl App {
    /// Takes the message from the command line as if it had been typed.
    pub(crate) fn open_with(&mut self, content: Vec<Part>) -> Option<Effect> {
        match &content[..] {
            [Part::Text { text }] if split_command(text).is_some() => {
                self.drafting.editor.append(text);
                self.submit()
            }
            _ => {
                self.start_turn(content);
                None
            }
        }
    }

    /// Sees every event, after the status and the activity have followed it.
    pub(super) fn drafting_event(&mut self, event: &Event) {
        match event {
            Event::Completions {
                name,
                typed,
                options,
            } => {
                self.drafting.menu.complete(name, typed, options);
            }
            Event::Draft { text } => {
                self.drafting.editor.append(text);
                self.follow_draft();
            }
            _ => {}
        }
    }

    /// For when the commands on offer, or their keys, have changed.
    pub(super) fn refresh_menu(&mut self) {
        self.drafting.menu = Menu::default();
        self.follow_draft();
    }

    pub(super) fn drafting_action(&mut self, action: DraftingAction) -> Option<Effect> {
        let mut effect = None;
        match action {
            DraftingAction::Submit => effect = self.submit(),
            DraftingAction::NewLine => self.drafting.editor.paste("\n"),
            _ => {}
        }
        self.follow_draft();
        effect
    }

    /// Is offered keys before the keymap, while no dialog is open. Returns whether it took the key.
    pub(super) fn drafting_intercepts(&mut self, key: KeyEvent) -> bool {
        if key.code != KeyCode::Esc {
            return false;
        }
        let only_closes_menu = self.menu_is_open() && self.activity.is_busy();
        self.drafting.menu.dismiss();
        only_closes_menu
    }

    /// A key that is bound to nothing.
    pub(super) fn drafting_key(&mut self, key: KeyEvent) {
        let Drafting { editor, menu } = &mut self.drafting;
        match (key.code, menu.best()) {
            (KeyCode::Tab, Some(draft)) => editor.replace(draft),
            (KeyCode::Tab, None) if menu.is_following() => {}
            (KeyCode::Up, Some(_)) => menu.step(-1),
            (KeyCode::Down, Some(_)) => menu.step(1),
            _ => editor.on_key(key),
        }
        self.follow_draft();
    }

    pub(super) fn drafting_paste(&mut self, text: &str) {
        self.drafting.editor.paste(text);
        self.follow_draft();
    }

    pub(super) fn draft_is_empty(&self) -> bool {
        self.drafting.editor.is_empty()
    }

    pub(super) fn clear_draft(&mut self) {
        self.drafting.editor.clear();
        self.follow_draft();
    }

    pub(super) fn set_draft(&mut self, text: &str) {
        self.drafting.editor.replace(text);
        self.follow_draft();
    }

    /// Plugins' widgets make way for it.
    pub(super) fn menu_is_open(&self) -> bool {
        self.drafting.menu.is_open()
    }

    /// What came of [`Effect::Edit`].
    pub(crate) fn edited(&mut self, result: io::Result<String>) {
        match result {
            Ok(text) => self.set_draft(&text),
            Err(error) => self.hint = Some(error.to_string()),
        }
    }

    /// What came of [`Effect::ReadClipboard`].
    pub(crate) fn clipboard_image(&mut self, result: Result<Part, String>) {
        self.hint = result.err();
    }

    fn submit(&mut self) -> Option<Effect> {
        let Drafting { editor, menu } = &self.drafting;
        let draft = menu.selected().map_or_else(|| editor.text(), str::to_owned);
        match split_command(&draft) {
            Some((name, arguments)) => return self.submit_command(name, arguments),
            None if draft.trim().is_empty() => self.show_latest(),
            None if self.activity.holds_conversation() => {
                self.hint = Some("Still working. Wait to send, or Esc to interrupt.".to_owned());
            }
            None => {
                self.drafting.editor.clear();
                self.start_turn(vec![Part::text(draft)]);
            }
        }
        None
    }

    fn submit_command(&mut self, typed: &str, arguments: &str) -> Option<Effect> {
        let Some(name) = self.commands.named(typed).map(str::to_owned) else {
            self.hint = Some(format!(
                "No command /{typed}. Start with a space to send it."
            ));
            return None;
        };
        self.drafting.editor.clear();
        self.run_command(name, arguments.to_owned())
    }

    fn start_turn(&mut self, content: Vec<Part>) {
        // Not left to `TurnStarted`, or a quick second Enter would queue another turn.
        self.activity.start_turn();
        self.show_latest();
        self.send(Request::Prompt(content.into()));
    }

    /// Follows whatever may have changed the draft.
    fn follow_draft(&mut self) {
        let Drafting { editor, menu } = &mut self.drafting;
        if let Some(request) = menu.follow(&editor.text(), &self.commands) {
            self.send(request);
        }
    }

    pub(super) fn prompt_height(&mut self, screen: Rect) -> u16 {
        let width = self.prompt_border().inner(screen).width;
        let most = (screen.height / 3).clamp(1, MAX_PROMPT_ROWS);
        self.drafting.editor.height(width, most) + 2
    }

    fn prompt_border(&self) -> Block<'static> {
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.theme.border)
            .padding(Padding::left(1))
    }

    pub(super) fn draw_prompt(&mut self, frame: &mut Frame, area: Rect) {
        let mut border = self.prompt_border();
        if !self.is_following() {
            let page_down = Action::Reading(ReadingAction::Scroll(Scroll::Pages(1)));
            let more = format!(" ↓ more below · {} ", self.keymap.label(page_down));
            border = border.title(Row::styled(more, self.theme.accent.not_dim()).right_aligned());
        }
        let inner = border.inner(area);
        frame.render_widget(border, area);
        self.drafting.editor.draw(frame, inner, &self.theme);
    }

    pub(super) fn above_prompt_height(&self, most: u16) -> u16 {
        self.drafting.menu.height(most)
    }

    /// `area` lines up with the text inside the prompt's border.
    pub(super) fn draw_above_prompt(&mut self, frame: &mut Frame, area: Rect) {
        self.drafting
            .menu
            .draw(area, frame.buffer_mut(), &self.theme);
    }
}
