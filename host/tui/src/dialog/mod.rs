//! What takes the prompt's place for a while: the engine's questions, the palette and the help.

mod body;
mod buttons;
mod form;
mod help;
mod options;
mod palette;
mod picker;
mod question;
mod secret;
mod wording;

use agent_protocol::Answer;
use ratatui::{
    style::Style,
    text::Span,
    widgets::{Block, BorderType, Padding},
};

pub(crate) use self::{help::Help, palette::Palette, question::Dialog};
use crate::{editor::Editor, theme::Theme, wrap::Row};

pub(crate) const DECLINED: Answer = Answer::No { reason: None };
/// The border and the padding, on both sides.
const FRAME_COLUMNS: u16 = 4;
const FRAME_ROWS: u16 = 2;
const FIELD_ROWS: u16 = 3;

/// What became of a key.
pub(crate) enum Response {
    Answered(Answer),
    Handled,
    /// The user seems to be typing a draft still.
    Stray,
}

/// What Enter would take from a list.
#[derive(Clone)]
enum Picked {
    Index(usize),
    Text(String),
}

impl Picked {
    fn typed(field: &Editor) -> Option<Self> {
        let text = field.text().trim().to_owned();
        (!text.is_empty()).then_some(Self::Text(text))
    }
}

fn border(title: &str, keys: &str, style: Style, theme: &Theme) -> Block<'static> {
    let title = Span::styled(format!(" {title} "), theme.strong.not_dim());
    // A title takes the border's colour unless it has one, and dimmed that is too faint.
    let plain = Style::new().fg(theme.text.fg.unwrap_or_default()).not_dim();
    let keys = Row::styled(format!(" {keys} "), plain.patch(theme.muted));
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(style)
        .padding(Padding::horizontal(1))
        .title(title)
        .title_bottom(keys.right_aligned())
}

/// Until the dialog is `ready` for an answer, no choice shows as made.
fn choice(label: &str, is_selected: bool, ready: bool, theme: &Theme) -> Span<'static> {
    let (mark, style) = match is_selected {
        _ if !ready => (' ', theme.muted),
        true => ('›', theme.selected),
        false => (' ', theme.text),
    };
    Span::styled(format!("{mark} {label} "), style)
}

fn height_of(rows: &[Row]) -> u16 {
    u16::try_from(rows.len()).unwrap_or(u16::MAX)
}
