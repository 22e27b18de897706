//! The messages that were sent during a turn, until the model gets them or they come back.

use ratatui::{layout::Size, text::Span};

use super::one_line;
use crate::{
    theme::Theme,
    wrap::{self, Row},
};

const MAX_ROWS: usize = 3;

struct Queued {
    id: u64,
    draft: String,
    is_wanted_back: bool,
}

#[derive(Default)]
pub(crate) struct Queue {
    waiting: Vec<Queued>,
    last_id: u64,
}

impl Queue {
    pub(crate) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub(crate) fn add(&mut self, draft: String) -> u64 {
        self.last_id += 1;
        self.waiting.push(Queued {
            id: self.last_id,
            draft,
            is_wanted_back: false,
        });
        self.last_id
    }

    /// The newest that has not been asked for. It stays until the engine says who got it.
    pub(crate) fn want_back(&mut self) -> Option<u64> {
        let newest = self
            .waiting
            .iter_mut()
            .rfind(|queued| !queued.is_wanted_back)?;
        newest.is_wanted_back = true;
        Some(newest.id)
    }

    /// Returns its draft.
    pub(crate) fn remove(&mut self, id: u64) -> Option<String> {
        let index = self.waiting.iter().position(|queued| queued.id == id)?;
        Some(self.waiting.remove(index).draft)
    }

    pub(crate) fn height(&self, most: u16) -> u16 {
        (self.waiting.len().min(MAX_ROWS) as u16).min(most)
    }

    /// The newest that fit. The last row says what Up does, while it does.
    pub(crate) fn rows(&self, size: Size, up_takes: bool, theme: &Theme) -> Vec<Row> {
        let count = self.waiting.len();
        let hidden = count.saturating_sub(size.height.into());
        let rows = self.waiting.iter().enumerate().skip(hidden);
        rows.map(|(index, queued)| {
            let place = match count {
                1 => String::new(),
                _ => format!(" {}/{count}", index + 1),
            };
            let key = match up_takes && index + 1 == count {
                true => " · ↑ to edit",
                false => "",
            };
            let note = format!(" · queued{place}{key}");
            let room = usize::from(size.width).saturating_sub(2 + wrap::width(&note));
            Row::from(vec![
                Span::styled("› ", theme.muted),
                Span::styled(
                    wrap::clip(&one_line(&queued.draft), room),
                    theme.text.italic(),
                ),
                Span::styled(note, theme.muted),
            ])
        })
        .collect()
    }
}
