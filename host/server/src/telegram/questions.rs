//! The engine's questions as messages with buttons, and presses and typed text as answers.

use agent_protocol::{
    Answer, Approval, Asker, Choices, Expected, Inquiry, Preview, Question,
    text::{shortened, spelled_out},
};

use super::text::{Button, Piece, Style, Text};

/// Options past these are chosen by typing their number.
const MAX_BUTTONS: usize = 30;
/// Of a diff or a plugin's file. A command and a call's arguments always show whole.
const MAX_SHOWN_CHARS: usize = 20_000;
const NO: Answer = Answer::No { reason: None };

pub(super) struct OpenQuestion {
    pub(super) id: u64,
    /// Random, so that no button of another question, user or run can answer this one.
    tag: u64,
    question: Question,
    buttons: Vec<(String, Answer)>,
    /// The latest letter that is known to be no answer.
    pub(super) after: i64,
}

impl OpenQuestion {
    pub(super) fn new(id: u64, question: Question, after: i64) -> Self {
        Self {
            id,
            tag: fastrand::u64(..),
            buttons: buttons(&question),
            question,
            after,
        }
    }

    /// The buttons come last, under all that they are about.
    pub(super) fn pieces(&self) -> Vec<Piece> {
        let mut pieces = match &self.question {
            Question::Approval(approval) => describe_approval(approval).pieces(),
            Question::Inquiry(inquiry) => describe_inquiry(inquiry).pieces(),
        };
        let labels = self.buttons.iter().enumerate();
        let buttons = Vec::from_iter(labels.map(|(index, (label, _))| Button {
            text: shortened(label, 60),
            callback_data: self.data(index),
        }));
        let per_row = if buttons.len() > 2 { 1 } else { 2 };
        if let Some(last) = pieces.last_mut() {
            last.buttons = buttons.chunks(per_row).map(<[_]>::to_vec).collect();
        }
        pieces
    }

    /// The label and the answer of the button, if it is one of this question's.
    pub(super) fn pressed(&self, data: &str) -> Option<(String, Answer)> {
        let index = (0..self.buttons.len()).find(|&index| self.data(index) == data)?;
        Some(self.buttons[index].clone())
    }

    /// Typed text never approves a call.
    pub(super) fn typed(&self, text: &str) -> Option<Answer> {
        let Question::Inquiry(Inquiry { expected, .. }) = &self.question else {
            return None;
        };
        let as_text = || Answer::Text { text: text.into() };
        match expected {
            Expected::Text => Some(as_text()),
            Expected::Choice(it) => numbered(it, text).or_else(|| it.or_text.then(as_text)),
            _ => None,
        }
    }

    fn data(&self, index: usize) -> String {
        format!("{:x}:{index}", self.tag)
    }
}

fn numbered(choices: &Choices, text: &str) -> Option<Answer> {
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    let indices = words.map(|word| {
        let index = word.parse::<usize>().ok()?.checked_sub(1)?;
        (index < choices.options.len()).then_some(index)
    });
    let indices: Vec<_> = indices.collect::<Option<_>>()?;
    match indices[..] {
        [index] => Some(Answer::Choice { index }),
        [_, _, ..] if choices.several => Some(Answer::Choices { indices }),
        _ => None,
    }
}

/// There is no "always", since that would change the operator's settings for every user.
fn buttons(question: &Question) -> Vec<(String, Answer)> {
    let one = |label: &str| vec![(label.to_owned(), Answer::Yes)];
    let (mut buttons, refusal) = match question {
        Question::Approval(it) if it.choices.is_empty() => (one("Allow"), "Deny"),
        Question::Approval(it) => (choice_buttons(it.choices.iter()), "Deny"),
        Question::Inquiry(inquiry) => match &inquiry.expected {
            Expected::Yes => (one("Yes"), "No"),
            Expected::Choice(it) => {
                let labels = it.options.iter().map(|option| &option.label);
                (choice_buttons(labels), "Cancel")
            }
            _ => (Vec::new(), "Cancel"),
        },
    };
    buttons.push((refusal.to_owned(), NO));
    buttons
}

fn choice_buttons<'a>(labels: impl Iterator<Item = &'a String>) -> Vec<(String, Answer)> {
    let buttons = labels.enumerate().map(|(index, label)| {
        let label = format!("{}. {}", index + 1, spelled_out(label));
        (label, Answer::Choice { index })
    });
    buttons.take(MAX_BUTTONS).collect()
}

fn describe_approval(approval: &Approval) -> Text {
    let mut text = Text::default();
    let title = format!("Allow {}?", approval.tool);
    text.push(&spelled_out(&title), &[Style::Bold]);
    let mut reason = format!(" It needs approval because {}.\n", approval.reason);
    if let Some(subagent) = &approval.subagent {
        reason += &format!("The subagent: {subagent}\n");
    }
    text.push(&spelled_out(&reason), &[]);
    if !matches!(approval.preview, Some(Preview::Command(_))) {
        text.push(&spelled_out(&approval.subject), &[Style::Code]);
        text.push("\n", &[]);
    }
    match &approval.preview {
        Some(Preview::Command(command)) => text.push_block(&spelled_out(command), "bash"),
        Some(Preview::Arguments(json)) => text.push_block(&spelled_out(json), "json"),
        Some(Preview::Diff(diff)) => push_start(&mut text, diff, "diff"),
        Some(Preview::Plugin { description, files }) => {
            text.push(&spelled_out(description), &[]);
            for file in files {
                text.push(&format!("\n{}\n", spelled_out(&file.path)), &[Style::Bold]);
                push_start(&mut text, file.text.as_deref().unwrap_or_default(), "");
            }
        }
        _ => {}
    }
    text
}

fn push_start(text: &mut Text, block: &str, language: &str) {
    text.push_block(&spelled_out(&shortened(block, MAX_SHOWN_CHARS)), language);
    if let missing @ 1.. = block.chars().count().saturating_sub(MAX_SHOWN_CHARS) {
        let warning = format!("\n{missing} more characters are not shown.");
        text.push(&warning, &[Style::Bold]);
    }
}

fn describe_inquiry(inquiry: &Inquiry) -> Text {
    let asker = match &inquiry.asker {
        Asker::Model => "The model".to_owned(),
        Asker::Plugin(name) => format!("The plugin {name}"),
        Asker::Server(name) => format!("The MCP server {name}"),
        _ => "The agent".to_owned(),
    };
    let mut body = format!("\n{}\n", inquiry.text);
    if let Expected::Choice(choices) = &inquiry.expected {
        for (number, option) in (1..).zip(&choices.options) {
            body += format!("\n{number}. {}  {}", option.label, option.detail).trim_end();
        }
        body += "\n";
    }
    body += match &inquiry.expected {
        Expected::Text => "\nType your answer.",
        Expected::Secret => "\nA chat is no place for a secret, so this can only be cancelled.",
        Expected::Choice(it) if it.several => "\nChoose one, or type several numbers.",
        Expected::Choice(it) if it.or_text => "\nChoose one, or type your own answer.",
        Expected::Choice(_) => "\nChoose one, or type its number.",
        _ => "",
    };
    let mut text = Text::default();
    text.push(&spelled_out(&format!("{asker} asks:")), &[Style::Bold]);
    text.push(&spelled_out(&body), &[]);
    text
}
