//! What the user and the model say, in pieces small enough to lay out afresh in any frame.

use agent_protocol::text::printable;
use ratatui::text::Span;

use crate::{
    theme::Theme,
    wrap::{self, Row},
};

const PIECE_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Voice {
    User,
    Answer,
    Reasoning,
}

pub(super) struct Prose {
    pub(super) voice: Voice,
    /// Whether the piece before is part of the same message.
    pub(super) continues: bool,
    text: String,
}

impl Prose {
    pub(super) fn new(voice: Voice) -> Self {
        Self {
            voice,
            continues: false,
            text: String::new(),
        }
    }

    /// This piece with `more` added, cut into as many as that takes.
    pub(super) fn extended(self, more: &str) -> Vec<Self> {
        let whole = self.text + more;
        let mut rest = whole.as_str();
        let mut pieces = Vec::new();
        loop {
            let (text, after) = first_piece(rest);
            pieces.push(Self {
                voice: self.voice,
                continues: self.continues || !pieces.is_empty(),
                text: text.to_owned(),
            });
            match after {
                Some(after) => rest = after,
                None => return pieces,
            }
        }
    }

    pub(super) fn rows(&self, width: usize, theme: &Theme) -> Vec<Row> {
        let text = printable(&self.text);
        let mut text = text.trim_end();
        if text.is_empty() {
            return Vec::new();
        }
        if !self.continues {
            text = text.trim_start_matches('\n');
        }
        let (mark, style) = match self.voice {
            Voice::User if self.continues => ("  ", theme.user),
            Voice::User => ("› ", theme.user),
            Voice::Answer => ("  ", theme.text),
            Voice::Reasoning => ("  ", theme.reasoning),
        };
        let texts = wrap::prose(text, width.saturating_sub(2));
        wrap::hang(Span::styled(mark, theme.accent), texts, style)
    }
}

/// Cuts at the end of a line if it can, and else at the end of a word.
fn first_piece(text: &str) -> (&str, Option<&str>) {
    if text.len() <= PIECE_BYTES {
        return (text, None);
    }
    let most = &text[..text.floor_char_boundary(PIECE_BYTES)];
    let line_end = most.rfind('\n').and_then(|last| {
        // Blank lines go with what follows, since a piece does not show those at its end.
        let filled = most[..last].trim_end().len();
        let blank = most[filled..].find('\n').filter(|_| filled > 0);
        blank.map(|blank| filled + blank).or(Some(last))
    });
    match line_end.or_else(|| most.rfind(' ')) {
        Some(end) => (&text[..end], Some(&text[end + 1..])),
        None => (most, Some(&text[most.len()..])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cuts_between_pieces_do_not_show() {
        let text = "A line, été.\n\n\n  Indented.\n".repeat(1000);
        let pieces = Prose::new(Voice::Answer).extended(&text);
        assert!(pieces.len() > 5);
        let theme = Theme::terminal();
        let rows = pieces.iter().flat_map(|piece| piece.rows(80, &theme));
        let lines: Vec<_> = rows.map(|row| row.to_string().split_off(2)).collect();
        assert_eq!(lines.join("\n"), text.trim_end());
    }
}
