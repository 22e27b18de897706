//! The prompt's box, and the queue and the menu above it.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    widgets::{Block, BorderType, Padding},
};

use super::{App, Drafting, Kind};
use crate::{
    editor::Editor,
    keymap::{Action, DraftingAction, ReadingAction, Scroll},
    prompt::mention,
    wrap::{self, Row},
};

const MAX_PROMPT_ROWS: u16 = 12;

impl Drafting {
    fn field(&mut self) -> &mut Editor {
        match &mut self.search {
            Some(search) => &mut search.query,
            None => &mut self.editor,
        }
    }

    fn list_height(&self, most: u16) -> u16 {
        match &self.search {
            Some(search) => search.height(most),
            None => self.menu.height(most),
        }
    }
}

impl App {
    pub(in crate::app) fn prompt_height(&mut self, screen: Rect) -> u16 {
        let width = border().inner(screen).width;
        let most = (screen.height / 3).clamp(1, MAX_PROMPT_ROWS);
        self.drafting.field().height(width, most) + 2
    }

    pub(in crate::app) fn draw_prompt(&mut self, frame: &mut Frame, area: Rect) {
        let kind = self.drafting.search.is_none().then(|| self.drafting.kind());
        let style = match kind {
            Some(Kind::Shell) => self.theme.warning,
            _ => self.theme.border,
        };
        let mut border = border().border_style(style);
        if !self.is_following() {
            let page_down = Action::Reading(ReadingAction::Scroll(Scroll::Pages(1)));
            let more = format!(" ↓ more below · {} ", self.keymap.label(page_down));
            border = border.title(Row::styled(more, self.theme.accent.not_dim()).right_aligned());
        }
        if let Some(meaning) = kind.as_ref().and_then(|kind| self.what_enter_does(kind)) {
            let enter = self.keymap.label(Action::Drafting(DraftingAction::Submit));
            border = border.title_bottom(Row::from(format!(" {enter} {meaning} ")).right_aligned());
        }
        let inner = border.inner(area);
        frame.render_widget(border, area);

        let field = self.drafting.field();
        let mentions = mention::all(field.as_str()).filter(|_| kind == Some(Kind::Message));
        let mentions = mentions.map(|mention| mention.bytes).collect();
        field.draw_accenting(mentions, frame, inner, &self.theme);
    }

    /// Where that is not simply to send.
    fn what_enter_does(&self, kind: &Kind) -> Option<&'static str> {
        let has_message = !self.draft_is_empty() && !self.menu_is_open();
        match kind {
            Kind::Shell => Some("runs it in the shell"),
            Kind::Message if has_message && self.would_queue() => {
                Some("queues it for the next step")
            }
            Kind::Message | Kind::Command => None,
        }
    }

    pub(in crate::app) fn above_prompt_height(&self, most: u16) -> u16 {
        let list = self.drafting.list_height(most);
        list + self.drafting.queue.height(most - list)
    }

    /// `area` lines up with the text inside the prompt's border.
    pub(in crate::app) fn draw_above_prompt(&mut self, frame: &mut Frame, area: Rect) {
        let (up_takes, buffer) = (self.draft_is_empty(), frame.buffer_mut());
        let drafting = &mut self.drafting;
        let list = Constraint::Length(drafting.list_height(area.height));
        let [queue, list] = Layout::vertical([Constraint::Fill(1), list]).areas(area);
        let queued = drafting.queue.rows(queue.as_size(), up_takes, &self.theme);
        wrap::paint(&queued, queue, buffer);
        match &mut drafting.search {
            Some(search) => search.draw(list, buffer, &self.theme),
            None => drafting.menu.draw(list, buffer, &self.theme),
        }
    }
}

fn border() -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .padding(Padding::left(1))
}
