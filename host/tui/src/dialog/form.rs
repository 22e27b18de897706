//! The part of a dialog that takes the answer.

use agent_protocol::{Answer, Approval, Asker, Choices, Expected, Question, text::flattened};
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::{Frame, layout::Rect};

use super::{
    DECLINED, FIELD_ROWS, Picked, Response,
    buttons::{Button, Buttons},
    options::Options,
    picker::{Item, Picker},
    secret::Secret,
};
use crate::{editor::Editor, theme::Theme, wrap};

/// More than this many plain options are worth filtering.
const FEW: usize = 7;

pub(super) enum Form {
    Buttons(Buttons),
    /// Why a call may not run.
    Reason(Editor),
    Options(Options),
    Picker(Picker),
    Text(Editor),
    Secret(Secret),
}

impl Form {
    pub(super) fn new(question: &Question) -> Self {
        let inquiry = match question {
            Question::Approval(approval) => return Self::approving(approval),
            Question::Inquiry(inquiry) => inquiry,
        };
        match &inquiry.expected {
            Expected::Yes => Self::Buttons(Buttons::new(&[Button::Yes, Button::No])),
            Expected::Choice(choices) => Self::choosing(choices, &inquiry.asker),

            Expected::Secret => Self::Secret(Secret::default()),
            _ => Self::Text(Editor::new("Type an answer, then Enter")),
        }
    }

    fn approving(approval: &Approval) -> Self {
        use Button::{Always, No, NoWithReason, Yes};
        match (&approval.choices[..], &approval.rules[..]) {
            ([], []) => Self::Buttons(Buttons::new(&[Yes, No, NoWithReason])),
            ([], _) => Self::Buttons(Buttons::new(&[Yes, Always, No, NoWithReason])),
            (choices, _) => {
                let labels = choices.iter().map(|choice| wrap::label(choice));
                let refusals = ["Refuse", "Refuse with a reason"].map(str::to_owned);
                Self::Options(Options::new(labels.chain(refusals).collect(), None))
            }
        }
    }

    fn reason() -> Self {
        Self::Reason(Editor::new("Why not?"))
    }

    fn choosing(choices: &Choices, asker: &Asker) -> Self {
        let options = choices.options.iter();
        let is_plain = choices.current.is_none() && options.clone().all(|it| it.detail.is_empty());
        if *asker == Asker::Model || (is_plain && options.len() <= FEW && !choices.several) {
            let labels = options.map(|it| flattened(&it.label));
            let placeholder = match choices.options[..] {
                [] => "Type an answer, then Enter",
                _ => "Or type your own answer",
            };
            let placeholder = choices.or_text.then_some(placeholder);
            return Self::Options(Options::new(labels.collect(), placeholder));
        }
        let items = options.enumerate().map(|(index, option)| {
            let is_current = Some(index) == choices.current;
            let tag = if is_current { "current" } else { "" };
            Item::new(&option.label, &option.detail, tag)
        });
        if choices.several {
            return Self::Picker(Picker::of_several(items.collect()));
        }
        let first = choices.current.or(Some(0));
        Self::Picker(Picker::new(items.collect(), first, choices.or_text))
    }

    pub(super) fn takes_text(&self) -> bool {
        match self {
            Self::Buttons(_) => false,
            Self::Options(options) => options.has_field(),
            Self::Reason(_) | Self::Picker(_) | Self::Text(_) | Self::Secret(_) => true,
        }
    }

    pub(super) fn paste(&mut self, text: &str) {
        match self {
            Self::Buttons(_) => {}
            Self::Options(options) => options.write(|field| field.paste(text)),
            Self::Picker(picker) => picker.write(|query| query.paste(text.trim())),
            Self::Reason(editor) | Self::Text(editor) => editor.paste(text),
            Self::Secret(secret) => secret.paste(text),
        }
    }

    pub(super) fn picked(&self) -> Option<Picked> {
        match self {
            Self::Options(options) => options.picked(),
            Self::Picker(picker) => picker.picked(),
            _ => None,
        }
    }

    /// `None` unless several options can be ticked.
    pub(super) fn ticked(&self) -> Option<Vec<usize>> {
        match self {
            Self::Picker(picker) => picker.ticked(),
            _ => None,
        }
    }

    pub(super) fn on_key(&mut self, key: KeyEvent, question: &Question) -> Response {
        let is_enter = key.code == KeyCode::Enter;
        if let Some(indices) = self.ticked().filter(|it| is_enter && !it.is_empty()) {
            return Response::Answered(Answer::Choices { indices });
        }
        match self {
            Self::Buttons(buttons) => match key.code {
                KeyCode::Left => buttons.step(-1),
                KeyCode::Right => buttons.step(1),
                KeyCode::Tab => buttons.next(),
                code => return self.press(code),
            },
            Self::Options(_) | Self::Picker(_) if is_enter => match (self.picked(), question) {
                (Some(Picked::Index(index)), Question::Approval(it))
                    if index > it.choices.len() =>
                {
                    *self = Self::reason();
                }
                (Some(picked), _) => return Response::Answered(answer(picked, question)),
                (None, _) => {}
            },
            Self::Options(options) if options.has_field() || key.code == KeyCode::Tab => {
                options.on_key(key);
            }
            Self::Options(_) => return Response::Stray,
            Self::Picker(picker) => picker.on_key(key),
            Self::Text(editor) if is_enter => {
                // Plugins are promised one line.
                let text = editor.text().trim_matches('\n').replace('\n', " ");
                return Response::Answered(Answer::Text { text });
            }
            Self::Reason(editor) if is_enter && key.modifiers.is_empty() => {
                let typed = Picked::typed(editor);
                return Response::Answered(typed.map_or(DECLINED, |it| answer(it, question)));
            }
            Self::Reason(editor) if key.code == KeyCode::Backspace && editor.is_empty() => {
                *self = Self::new(question);
                match self {
                    Self::Buttons(buttons) => buttons.step(isize::MAX),
                    Self::Options(options) => options.step(-1),
                    _ => {}
                }
            }
            Self::Reason(editor) | Self::Text(editor) => editor.on_key(key),
            Self::Secret(secret) => return secret.on_key(key),
        }
        Response::Handled
    }

    fn press(&mut self, code: KeyCode) -> Response {
        let Self::Buttons(buttons) = self else {
            return Response::Stray;
        };
        match buttons.pressed_by(code).map(Button::answer) {
            Some(Some(answer)) => return Response::Answered(answer),
            Some(None) => *self = Self::reason(),
            None => return Response::Stray,
        }
        Response::Handled
    }

    pub(super) fn height(&mut self, width: u16, theme: &Theme) -> u16 {
        match self {
            Self::Buttons(_) | Self::Secret(_) => 1,
            Self::Options(options) => options.height(width, theme),
            Self::Picker(picker) => picker.height(),
            Self::Reason(editor) | Self::Text(editor) => editor.height(width, FIELD_ROWS),
        }
    }

    /// Until it is `ready` for an answer, it shows no choice as made.
    pub(super) fn draw(&mut self, frame: &mut Frame, area: Rect, ready: bool, theme: &Theme) {
        match self {
            Self::Buttons(buttons) => {
                frame.render_widget(buttons.row(area.width.into(), ready, theme), area);
            }
            Self::Options(options) => options.draw(frame, area, ready, theme),
            Self::Picker(picker) => picker.draw(frame, area, ready, theme),
            Self::Reason(editor) | Self::Text(editor) => editor.draw(frame, area, theme),
            Self::Secret(secret) => secret.draw(frame, area, theme),
        }
    }
}

fn answer(picked: Picked, question: &Question) -> Answer {
    match (picked, question) {
        (Picked::Index(index), Question::Approval(it)) if index == it.choices.len() => DECLINED,
        (Picked::Index(index), _) => Answer::Choice { index },
        (Picked::Text(text), Question::Approval(_)) => Answer::No { reason: Some(text) },
        (Picked::Text(text), Question::Inquiry(_)) => Answer::Text { text },
    }
}
