//! The dialog that shows the whole of a tool call, and asks whether it may run.

use std::time::{Duration, Instant};

use agent_protocol::{Answer, Approval, Preview, text::spelled_out};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    text::Span,
    widgets::{Block, BorderType, Padding},
};

use crate::{
    diff,
    editor::Editor,
    keymap::Scroll,
    theme::Theme,
    wrap::{self, Row},
};

/// How long the dialog must be on show, with no typing, before a key can answer it.
const GUARD: Duration = Duration::from_millis(400);
/// The border and the padding, on both sides.
const FRAME_COLUMNS: u16 = 4;
/// The border, and the gap above the choices.
const FRAME_ROWS: u16 = 3;
const REASON_ROWS: u16 = 3;

#[derive(Clone, Copy)]
enum Choice {
    Yes,
    No,
    NoWithReason,
}

const CHOICES: [(char, &str, Choice); 3] = [
    ('y', "Yes", Choice::Yes),
    ('n', "No", Choice::No),
    ('r', "No, with a reason", Choice::NoWithReason),
];

/// What became of a key.
pub(crate) enum Response {
    Answered(Answer),
    Handled,
    /// The user seems to be typing a draft still.
    Stray,
}

pub(crate) struct Dialog {
    pub(crate) id: u64,
    pub(crate) approval: Approval,
    /// Unset until the first frame that shows the dialog.
    guarded_until: Option<Instant>,
    selected: usize,
    /// Present while the user writes why not.
    reason: Option<Editor>,
    body: Body,
}

/// The part that scrolls.
#[derive(Default)]
struct Body {
    rows: Vec<Row>,
    width: u16,
    height: usize,
    top: usize,
}

impl Dialog {
    pub(crate) fn new(id: u64, approval: Approval) -> Self {
        Self {
            id,
            approval,
            guarded_until: None,
            selected: 0,
            reason: None,
            body: Body::default(),
        }
    }

    fn is_guarded(&self, now: Instant) -> bool {
        self.guarded_until.is_none_or(|until| now < until)
    }

    /// When the dialog will next look different by itself.
    pub(crate) fn next_change(&self, now: Instant) -> Option<Instant> {
        self.guarded_until.filter(|&until| now < until)
    }

    /// The field for the reason, while it is open.
    pub(crate) fn editor(&mut self) -> Option<&mut Editor> {
        self.reason.as_mut()
    }

    pub(crate) fn overflows(&self) -> bool {
        self.body.rows.len() > self.body.height
    }

    pub(crate) fn scroll(&mut self, scroll: Scroll) {
        let body = &mut self.body;
        let top = body.top.saturating_add_signed(scroll.rows(body.height));
        body.top = top.min(body.rows.len().saturating_sub(body.height));
    }

    pub(crate) fn on_key(&mut self, key: KeyEvent, now: Instant) -> Response {
        if self.reason.is_some() {
            return self.on_reason_key(key);
        }
        let plain = (key.modifiers - KeyModifiers::SHIFT).is_empty();
        match key.code {
            KeyCode::Up => self.scroll(Scroll::Rows(-1)),
            KeyCode::Down => self.scroll(Scroll::Rows(1)),
            _ if self.is_guarded(now) || !plain => return self.stray(now),
            KeyCode::Home => self.scroll(Scroll::Top),
            KeyCode::End => self.scroll(Scroll::Bottom),
            KeyCode::Left => self.selected = self.selected.saturating_sub(1),
            KeyCode::Right => self.selected = (self.selected + 1).min(CHOICES.len() - 1),
            KeyCode::Tab => self.selected = (self.selected + 1) % CHOICES.len(),
            KeyCode::Enter => return self.choose(self.selected),
            code => {
                let letter = code.as_char().map(|letter| letter.to_ascii_lowercase());
                return match CHOICES.iter().position(|(key, ..)| Some(*key) == letter) {
                    Some(index) => self.choose(index),
                    None => self.stray(now),
                };
            }
        }
        Response::Handled
    }

    /// Each stray key renews the guard, so that no letter of a sentence answers.
    fn stray(&mut self, now: Instant) -> Response {
        self.guarded_until = self.guarded_until.map(|_| now + GUARD);
        Response::Stray
    }

    fn choose(&mut self, index: usize) -> Response {
        self.selected = index;
        match CHOICES[index].2 {
            Choice::Yes => Response::Answered(Answer::Yes),
            Choice::No => Response::Answered(Answer::No { reason: None }),
            Choice::NoWithReason => {
                self.reason = Some(Editor::new("Why not? Enter sends, Backspace goes back"));
                Response::Handled
            }
        }
    }

    fn on_reason_key(&mut self, key: KeyEvent) -> Response {
        match (&mut self.reason, key.code) {
            (Some(editor), KeyCode::Enter) if key.modifiers.is_empty() => {
                let reason = editor.text().trim().to_owned();
                let reason = (!reason.is_empty()).then_some(reason);
                return Response::Answered(Answer::No { reason });
            }
            (Some(editor), KeyCode::Backspace) if editor.is_empty() => self.reason = None,
            (Some(editor), _) => editor.on_key(key),
            (None, _) => {}
        }
        Response::Handled
    }

    /// How many rows would show all of the dialog at this width.
    pub(crate) fn height(&mut self, width: u16, theme: &Theme) -> u16 {
        let width = width.saturating_sub(FRAME_COLUMNS);
        if self.body.rows.is_empty() || self.body.width != width {
            self.body.rows = describe(&self.approval, width.into(), theme);
            self.body.width = width;
        }
        let body = u16::try_from(self.body.rows.len()).unwrap_or(u16::MAX);
        body.saturating_add(FRAME_ROWS + self.answer_height())
    }

    fn answer_height(&mut self) -> u16 {
        let reason = self.reason.as_mut();
        reason.map_or(1, |editor| editor.height(self.body.width, REASON_ROWS))
    }

    /// Follows `height`, at the same width.
    pub(crate) fn draw(&mut self, frame: &mut Frame, area: Rect, now: Instant, theme: &Theme) {
        self.guarded_until.get_or_insert(now + GUARD);
        let title = format!(" Allow {}? ", wrap::label(&self.approval.tool));
        let border = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(theme.warning)
            .padding(Padding::horizontal(1))
            .title(Span::styled(title, theme.strong))
            .title_bottom(Row::styled(" Esc interrupts ", theme.muted).right_aligned());
        let heights = [
            Constraint::Fill(1),
            Constraint::Length(1),
            Constraint::Length(self.answer_height()),
        ];
        let [body, gap, answer] = Layout::vertical(heights).areas(border.inner(area));
        frame.render_widget(border, area);

        self.body.height = body.height.into();
        self.scroll(Scroll::Rows(0));
        wrap::paint(&self.body.rows[self.body.top..], body, frame.buffer_mut());
        frame.render_widget(self.body.what_is_hidden(theme), gap);
        match &mut self.reason {
            Some(editor) => editor.draw(frame, answer, theme),
            None => frame.render_widget(self.choices(now, theme), answer),
        }
    }

    fn choices(&self, now: Instant, theme: &Theme) -> Row {
        let guarded = self.is_guarded(now);
        let spans = CHOICES.iter().enumerate().map(|(index, (key, label, _))| {
            let (mark, style) = match index == self.selected {
                _ if guarded => (' ', theme.muted),
                true => ('›', theme.selected),
                false => (' ', theme.text),
            };
            Span::styled(format!("{mark} {label} ({key}) "), style)
        });
        spans.collect()
    }
}

impl Body {
    fn what_is_hidden(&self, theme: &Theme) -> Row {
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

/// All that the user is asked to approve, with nothing dropped or cut short.
fn describe(approval: &Approval, width: usize, theme: &Theme) -> Vec<Row> {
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
        });
    }
    rows
}
