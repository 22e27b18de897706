//! What the model says and what it thinks.

use std::time::{Duration, Instant};

use agent_protocol::text::printable;
use ratatui::text::Span;

use super::{
    block::{Look, lasted},
    line::{self, Line},
    markdown::{
        self,
        pieces::{self, Piece},
    },
};
use crate::wrap::{self, Row};

/// Of reasoning that is folded and still streaming.
const LIVE_ROWS: usize = 3;
const INDENT: &str = "  ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Voice {
    Answer,
    Reasoning,
}

pub(super) struct Prose {
    pub(super) voice: Voice,
    pieces: Vec<Piece>,
    /// When it began, until it ends.
    since: Option<Instant>,
    took: Duration,
}

impl Prose {
    pub(super) fn new(voice: Voice) -> Self {
        Self {
            voice,
            pieces: vec![Piece::default()],
            since: Some(Instant::now()),
            took: Duration::ZERO,
        }
    }

    pub(super) fn extend(&mut self, text: &str) {
        pieces::extend(&mut self.pieces, text);
    }

    pub(super) fn finish(&mut self) {
        if let Some(since) = self.since.take() {
            self.took = since.elapsed();
        }
    }

    pub(super) fn parts(&self, is_open: bool) -> usize {
        match self.voice {
            Voice::Reasoning if !is_open => 1,
            _ => self.pieces.len(),
        }
    }

    pub(super) fn sources(&self) -> Vec<&str> {
        self.pieces.iter().map(|piece| &*piece.text).collect()
    }

    pub(super) fn lines(&self, look: &mut Look) -> Vec<Line> {
        let (index, theme) = (look.part.index, look.theme);
        let room = look.width.saturating_sub(INDENT.len());
        let (mut lines, style) = match self.voice {
            Voice::Answer => (Vec::new(), theme.text),
            Voice::Reasoning if self.pieces[0].text.trim().is_empty() => return Vec::new(),
            Voice::Reasoning if index == 0 => (vec![self.title(look)], theme.reasoning),
            Voice::Reasoning => (Vec::new(), theme.reasoning),
        };
        let body = match self.pieces.last() {
            _ if self.voice == Voice::Answer || look.is_open => {
                markdown::lines(&self.pieces[index], style, room, look)
            }
            Some(last) if self.since.is_some() => {
                let mut rows = line::plain(&bare(&last.text), style, room);
                rows.retain(|row| !row.body.spans.is_empty());
                rows.split_off(rows.len().saturating_sub(LIVE_ROWS))
            }
            _ => Vec::new(),
        };
        lines.extend(body.into_iter().map(|line| line.after(INDENT.into())));
        lines
    }

    fn title(&self, look: &Look) -> Line {
        let mut title = match (self.since, lasted(self.took)) {
            (Some(_), _) => "Thinking".to_owned(),
            (None, Some(time)) => format!("Thought for {time}"),
            (None, None) => "Thought".to_owned(),
        };
        if self.since.is_none() && !look.is_open {
            let text = bare(&self.pieces[0].text);
            title = format!(
                "{title} · {}",
                text.trim().lines().next().unwrap_or_default()
            );
        }
        let title = wrap::clip(&title, look.width.saturating_sub(2));
        let mark = if look.is_open { "▾ " } else { "▸ " };
        Line::new(Row::from(Span::styled(title, look.theme.reasoning)))
            .after(Span::styled(mark, look.theme.muted))
            .handle(true)
    }
}

/// Some models give each step of their reasoning a title in bold.
fn bare(text: &str) -> String {
    printable(text).replace("**", "")
}
