//! Offers ways to finish a draft that starts with a slash.

use agent_protocol::{CommandSpec, Request, split_command, text::printable};
use ratatui::{
    buffer::Buffer,
    layout::Rect,
    text::Span,
    widgets::{Block, Borders, Widget},
};

use crate::{
    command::{Commands, EXIT},
    list::List,
    theme::Theme,
    wrap::{self, Row},
};

const MAX_ROWS: u16 = 8;

/// What the draft is in the middle of.
#[derive(Clone, Default, PartialEq)]
enum Subject {
    #[default]
    Nothing,
    Name(String),
    Arguments {
        name: String,
        typed: String,
    },
}

#[derive(Clone)]
struct Offer {
    /// The whole draft, once this is accepted.
    draft: String,
    label: String,
    description: String,
    key: String,
}

#[derive(Default)]
pub(crate) struct Menu {
    subject: Subject,
    offers: List<Offer>,
    /// Until the draft changes.
    dismissed: bool,
}

impl Menu {
    /// Keeps up with the draft. Returns what to ask the engine, which may answer late or never.
    pub(crate) fn follow(&mut self, draft: &str, commands: &Commands) -> Option<Request> {
        let subject = Subject::of(draft, commands);
        if subject == self.subject {
            return None;
        }
        let (offers, request) = match subject.clone() {
            Subject::Nothing => (List::default(), None),
            Subject::Name(part) => (names(&part, commands), None),
            Subject::Arguments { name, typed } => {
                let offers = self.still_fitting(&format!("/{name} {typed}"));
                (offers, Some(Request::Complete { name, typed }))
            }
        };
        *self = Self {
            subject,
            offers,
            dismissed: false,
        };
        request
    }

    /// These stay on show until the answer comes, so that the menu does not flicker.
    fn still_fitting(&self, draft: &str) -> List<Offer> {
        let fits = |offer: &&Offer| offer.draft.starts_with(draft) && offer.draft != draft;
        List::new(self.offers.items().iter().filter(fits).cloned().collect())
    }

    /// Takes the engine's answer, unless the draft has moved on.
    pub(crate) fn complete(&mut self, name: &str, typed: &str, options: &[String]) {
        let asked = Subject::Arguments {
            name: name.to_owned(),
            typed: typed.to_owned(),
        };
        if self.dismissed || self.subject != asked {
            return;
        }
        let offers = options.iter().map(|option| Offer::arguments(name, option));
        let offers = offers.filter(|offer| offer.label != typed && !offer.label.is_empty());
        // None is selected for the user, or what Enter runs would depend on when the answer came.
        let chosen = self.selected().map(str::to_owned);
        self.offers = List::new(offers.collect());
        let is_chosen = |offer: &Offer| Some(&offer.draft) == chosen.as_ref();
        if let Some(index) = self.offers.items().iter().position(is_chosen) {
            self.offers.step(index.cast_signed() + 1);
        }
    }

    /// Whether the draft is a command, with offers or not.
    pub(crate) fn is_following(&self) -> bool {
        self.subject != Subject::Nothing
    }

    pub(crate) fn is_open(&self) -> bool {
        !self.offers.items().is_empty()
    }

    pub(crate) fn dismiss(&mut self) {
        self.offers = List::default();
        self.dismissed = true;
    }

    pub(crate) fn step(&mut self, rows: isize) {
        self.offers.step(rows);
    }

    /// The draft that Enter runs in place of the one that was typed.
    pub(crate) fn selected(&self) -> Option<&str> {
        self.offers.selected().map(|offer| offer.draft.as_str())
    }

    /// The draft that Tab makes.
    pub(crate) fn best(&self) -> Option<&str> {
        let first = self.offers.items().first();
        self.selected().or(first.map(|offer| offer.draft.as_str()))
    }

    pub(crate) fn height(&self, most: u16) -> u16 {
        match self.offers.height(most.saturating_sub(1).min(MAX_ROWS)) {
            0 => 0,
            rows => rows + 1,
        }
    }

    pub(crate) fn draw(&mut self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let keys = Row::styled(" ↑↓ choose · Tab accepts", theme.muted).right_aligned();
        let rule = Block::new()
            .borders(Borders::TOP)
            .border_style(theme.border)
            .title(keys);
        let inner = rule.inner(area);
        rule.render(area, buffer);
        let column = match self.subject {
            Subject::Name(_) => self
                .offers
                .items()
                .iter()
                .map(|offer| offer.label.len())
                .max(),
            _ => None,
        };
        let row = |offer: &Offer, is_selected, width: usize| {
            offer.row(
                is_selected,
                column.unwrap_or_default().min(width / 3),
                width,
                theme,
            )
        };
        self.offers.draw(inner, buffer, theme, row);
    }
}

impl Subject {
    fn of(draft: &str, commands: &Commands) -> Self {
        let Some((name, _)) = split_command(draft).or((draft == "/").then_some(("", ""))) else {
            return Self::Nothing;
        };
        match (&draft[1 + name.len()..], commands.named(name)) {
            ("", _) => Self::Name(name.to_owned()),
            (rest, Some(name)) if name != EXIT && !rest.contains('\n') => Self::Arguments {
                name: name.to_owned(),
                typed: rest.trim_start().to_owned(),
            },
            _ => Self::Nothing,
        }
    }
}

impl Offer {
    fn command(spec: &CommandSpec) -> Self {
        Self {
            draft: format!("/{} ", spec.name),
            label: format!("/{}", wrap::label(&spec.name)),
            description: one_line(spec.description.trim_end_matches('.')),
            key: spec.key.map(|key| format!("  {key}")).unwrap_or_default(),
        }
    }

    fn arguments(name: &str, option: &str) -> Self {
        let label = one_line(option);
        Self {
            draft: format!("/{name} {label}"),
            label,
            description: String::new(),
            key: String::new(),
        }
    }

    fn row(&self, is_selected: bool, column: usize, width: usize, theme: &Theme) -> Row {
        let (mark, style) = match is_selected {
            true => ('›', theme.selected),
            false => (' ', theme.text),
        };
        let mut row = Row::from(vec![
            Span::styled(format!("{mark} {:column$} ", self.label), style),
            Span::styled(format!(" {}", self.description), theme.muted),
        ]);
        row = wrap::clip_row(row, width.saturating_sub(self.key.len()));
        row.push_span(Span::styled(self.key.clone(), theme.accent));
        row
    }
}

/// Enter finishes a name that was begun, but never runs one that only has `part` inside it.
fn names(part: &str, commands: &Commands) -> List<Offer> {
    let found = commands.matching(part);
    let is_begun = |spec: &&CommandSpec| spec.name.to_lowercase().starts_with(&part.to_lowercase());
    let offers = found.iter().copied().map(Offer::command).collect();
    match found.first().is_some_and(is_begun) {
        true => List::on_first(offers),
        false => List::new(offers),
    }
}

fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}
