//! The part of a dialog that says what is asked, and scrolls.

use agent_protocol::{
    Approval, Asker, Inquiry, Preview, Question,
    text::{printable, spelled_out},
};
use ratatui::{buffer::Buffer, layout::Rect, text::Span};

use crate::{
    diff,
    keymap::Scroll,
    theme::Theme,
    wrap::{self, Row},
};

#[derive(Default)]
pub(super) struct Body {
    rows: Vec<Row>,
    /// What `rows` were laid out for.
    width: Option<u16>,
    height: usize,
    top: usize,
}

impl Body {
    /// Returns how many rows would show all of it.
    pub(super) fn lay_out(&mut self, question: &Question, width: u16, theme: &Theme) -> u16 {
        if self.width.replace(width) != Some(width) {
            self.rows = match question {
                Question::Approval(approval) => approval_rows(approval, width.into(), theme),
                Question::Inquiry(inquiry) => inquiry_rows(inquiry, width.into(), theme),
            };
        }
        u16::try_from(self.rows.len()).unwrap_or(u16::MAX)
    }

    pub(super) fn restyle(&mut self) {
        self.width = None;
    }

    pub(super) fn overflows(&self) -> bool {
        self.rows.len() > self.height
    }

    pub(super) fn scroll(&mut self, scroll: Scroll) {
        let top = self.top.saturating_add_signed(scroll.rows(self.height));
        self.top = top.min(self.rows.len().saturating_sub(self.height));
    }

    pub(super) fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        self.height = area.height.into();
        self.scroll(Scroll::Rows(0));
        wrap::paint(&self.rows[self.top..], area, buffer);
    }

    pub(super) fn what_is_hidden(&self, theme: &Theme) -> Row {
        let below = self.rows.len().saturating_sub(self.top + self.height);
        let text = match (self.top, below) {
            (0, 0) => String::new(),
            (0, below) => format!("↓ {below} more below"),
            (above, 0) => format!("↑ {above} above"),
            (above, below) => format!("↑ {above} above · ↓ {below} more below"),
        };
        Row::styled(text, theme.warning).right_aligned()
    }
}

fn inquiry_rows(inquiry: &Inquiry, width: usize, theme: &Theme) -> Vec<Row> {
    // The agent's own questions ask for trust, so they hide nothing of what they quote.
    let text = match inquiry.asker {
        Asker::Model | Asker::Plugin(_) => printable(&inquiry.text),
        Asker::Agent => spelled_out(&inquiry.text),
    };
    wrap::hang("".into(), wrap::prose(text.trim_end(), width), theme.text)
}

/// All that the user is asked to approve, with nothing dropped or cut short.
fn approval_rows(approval: &Approval, width: usize, theme: &Theme) -> Vec<Row> {
    // Each line gets the mark, so that a new line cannot pass for the rest of a wrapped one.
    let verbatim = |mark: &'static str, text: &str, style| -> Vec<Row> {
        let room = width.saturating_sub(mark.len());
        let mark = Span::styled(mark, theme.muted);
        let rows = |line: &str| wrap::hang(mark.clone(), wrap::code(line, room), style);
        spelled_out(text).split('\n').flat_map(rows).collect()
    };
    let Approval {
        subject, preview, ..
    } = approval;
    let mut rows = Vec::new();
    let is_the_command = matches!(preview, Some(Preview::Command(command)) if command == subject);
    if !subject.is_empty() && !is_the_command {
        rows.extend(verbatim("", subject, theme.strong));
    }
    let reason = format!("Asking because {}.", spelled_out(&approval.reason));
    rows.extend(wrap::hang(
        "".into(),
        wrap::prose(&reason, width),
        theme.muted,
    ));
    if let Some(preview) = preview {
        rows.push(Row::default());
        rows.extend(match preview {
            Preview::Command(command) => verbatim("$ ", command, theme.strong),
            Preview::Diff(diff) => diff::rows(&spelled_out(diff), width, theme).collect(),
            Preview::Arguments(arguments) => verbatim("", arguments, theme.text),
            Preview::Plugin { description, files } => {
                let description = wrap::prose(&spelled_out(description), width);
                let mut rows = wrap::hang("".into(), description, theme.text);
                for file in files {
                    let path = spelled_out(&file.path).replace('\n', "\\n");
                    rows.push(Row::default());
                    rows.extend(verbatim("", &path, theme.strong));
                    rows.extend(match &file.text {
                        Some(text) => verbatim("| ", text.trim_end(), theme.text),
                        None => verbatim("", "(not shown)", theme.warning),
                    });
                }
                rows
            }
        });
    }
    rows
}
