//! The transcript as text to leave in the terminal's scrollback.

use std::time::Instant;

use crossterm::style::{ContentStyle, StyledContent};
use ratatui::{backend::IntoCrossterm, style::Style};

use super::{
    Transcript,
    line::Line,
    page::{Page, Place},
};
use crate::{theme::Theme, wrap};

/// Few terminals keep more.
const MOST_ROWS: usize = 5000;

impl Transcript {
    /// Everything after the welcome, in the terminal's own colours, since a theme's background
    /// ends with the screen.
    pub(crate) fn farewell(&mut self, width: usize, theme: &Theme) -> String {
        let mut theme = theme.clone();
        theme.switch_to(None);
        self.expand_key.clear();
        self.restyle();
        let mut page = Page {
            transcript: self,
            theme: &theme,
        };
        page.refresh(width, Instant::now());
        let first = page.below(Place::start_of(1), 0);
        let top = page.above(page.end(), MOST_ROWS).max(first);
        let mut text = String::new();
        if top > first {
            text.push_str("… The start is left out; /export saves a whole session.\n");
        }
        for place in page.places(top, MOST_ROWS) {
            text.extend(page.line(place).map(styled));
        }
        text
    }
}

fn styled(line: &Line) -> String {
    let spans = line.spans().map(|span| {
        let text = span.content.replace('\t', wrap::TAB);
        match span.style == Style::new() {
            true => text,
            false => {
                let style: ContentStyle = span.style.into_crossterm();
                StyledContent::new(style, text).to_string()
            }
        }
    });
    spans.collect::<String>().trim_end().to_owned() + "\n"
}
