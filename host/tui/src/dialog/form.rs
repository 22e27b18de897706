//! The part of a dialog that takes the answer.

use agent_protocol::{Answer, Expected, Question};
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::{Frame, layout::Rect, text::Span};

use super::Response;
use crate::{
    editor::Editor,
    keymap::Scroll,
    list::List,
    theme::Theme,
    wrap::{self, Row},
};

const FIELD_ROWS: u16 = 3;
const LIST_ROWS: u16 = 12;
const DECLINED: Answer = Answer::No { reason: None };

#[derive(Clone, Copy)]
pub(super) enum Button {
    Yes,
    No,
    NoWithReason,
}

const BUTTONS: [(char, &str, Button); 3] = [
    ('y', "Yes", Button::Yes),
    ('n', "No", Button::No),
    ('r', "No, with a reason", Button::NoWithReason),
];

pub(super) enum Form {
    /// The first `count` of `BUTTONS`.
    Buttons {
        count: usize,
        selected: usize,
    },
    /// Why a call may not run.
    Reason(Editor),
    Options(List<String>),
    Text(Editor),
}

impl Form {
    pub(super) fn new(question: &Question) -> Self {
        let buttons = |count| Self::Buttons { count, selected: 0 };
        match question {
            Question::Approval(approval) if approval.choices.is_empty() => buttons(BUTTONS.len()),
            // An index past the choices is a refusal.
            Question::Approval(approval) => {
                let labels = approval.choices.iter().map(|choice| wrap::label(choice));
                Self::Options(List::on_first(labels.chain(["Refuse".into()]).collect()))
            }
            Question::Inquiry(inquiry) => match &inquiry.expected {
                Expected::Yes => buttons(2),
                Expected::Choice(choices) => {
                    let labels = choices.options.iter().map(|it| wrap::label(&it.label));
                    Self::Options(List::on_first(labels.collect()))
                }
                Expected::Text => Self::Text(Editor::new("Type an answer, then Enter")),
            },
        }
    }

    pub(super) fn editor(&mut self) -> Option<&mut Editor> {
        match self {
            Self::Reason(editor) | Self::Text(editor) => Some(editor),
            Self::Buttons { .. } | Self::Options(_) => None,
        }
    }

    pub(super) fn on_key(&mut self, key: KeyEvent) -> Response {
        let is_enter = key.code == KeyCode::Enter;
        match self {
            Self::Buttons { .. } => return self.on_button_key(key.code),
            Self::Options(list) => return on_list_key(list, key.code),
            Self::Text(editor) if is_enter => {
                // Plugins are promised one line.
                let text = editor.text().trim_matches('\n').replace('\n', " ");
                return Response::Answered(Answer::Text { text });
            }
            Self::Reason(editor) if is_enter && key.modifiers.is_empty() => {
                let reason = editor.text().trim().to_owned();
                let reason = (!reason.is_empty()).then_some(reason);
                return Response::Answered(Answer::No { reason });
            }
            Self::Reason(editor) if key.code == KeyCode::Backspace && editor.is_empty() => {
                let (count, selected) = (BUTTONS.len(), BUTTONS.len() - 1);
                *self = Self::Buttons { count, selected };
            }
            Self::Reason(editor) | Self::Text(editor) => editor.on_key(key),
        }
        Response::Handled
    }

    fn on_button_key(&mut self, code: KeyCode) -> Response {
        let Self::Buttons { count, selected } = self else {
            return Response::Stray;
        };
        let letter = code.as_char().map(|letter| letter.to_ascii_lowercase());
        let lettered = BUTTONS[..*count]
            .iter()
            .find(|(key, ..)| Some(*key) == letter);
        match (code, lettered) {
            (KeyCode::Left, _) => *selected = selected.saturating_sub(1),
            (KeyCode::Right, _) => *selected = (*selected + 1).min(*count - 1),
            (KeyCode::Tab, _) => *selected = (*selected + 1) % *count,
            (KeyCode::Enter, _) => {
                let (.., button) = BUTTONS[*selected];
                return self.press(button);
            }
            (_, Some(&(.., button))) => return self.press(button),
            (_, None) => return Response::Stray,
        }
        Response::Handled
    }

    fn press(&mut self, button: Button) -> Response {
        match button {
            Button::Yes => Response::Answered(Answer::Yes),
            Button::No => Response::Answered(DECLINED),
            Button::NoWithReason => {
                *self = Self::Reason(Editor::new("Why not? Enter sends, Backspace goes back"));
                Response::Handled
            }
        }
    }

    /// At least one row, even where `most` is less.
    pub(super) fn height(&mut self, width: u16, most: u16) -> u16 {
        let wanted = match self {
            Self::Buttons { .. } => 1,
            Self::Reason(editor) | Self::Text(editor) => editor.height(width, FIELD_ROWS),
            Self::Options(list) => list.height(LIST_ROWS),
        };
        wanted.min(most).max(1)
    }

    /// Until it is `ready` for an answer, it shows no choice as made.
    pub(super) fn draw(&mut self, frame: &mut Frame, area: Rect, ready: bool, theme: &Theme) {
        let choice = |label: &str, is_selected| {
            let (mark, style) = match is_selected {
                _ if !ready => (' ', theme.muted),
                true => ('›', theme.selected),
                false => (' ', theme.text),
            };
            Span::styled(format!("{mark} {label} "), style)
        };
        match self {
            Self::Buttons { count, selected } => {
                let buttons = BUTTONS[..*count].iter().enumerate();
                let spans = buttons.map(|(index, (key, label, _))| {
                    choice(&format!("{label} ({key})"), index == *selected)
                });
                frame.render_widget(spans.collect::<Row>(), area);
            }
            Self::Options(list) => {
                let row = |label: &String, is_selected, width: usize| {
                    choice(&wrap::clip(label, width.saturating_sub(3)), is_selected).into()
                };
                list.draw(area, frame.buffer_mut(), theme, row);
            }
            Self::Reason(editor) | Self::Text(editor) => editor.draw(frame, area, theme),
        }
    }
}

fn on_list_key(list: &mut List<String>, code: KeyCode) -> Response {
    match code {
        KeyCode::Tab => list.step(1),
        KeyCode::Home => list.scroll(Scroll::Top),
        KeyCode::End => list.scroll(Scroll::Bottom),
        KeyCode::Enter => {
            let chosen = list.position().map(|index| Answer::Choice { index });
            return Response::Answered(chosen.unwrap_or(DECLINED));
        }
        _ => return Response::Stray,
    }
    Response::Handled
}
