//! Offers ways to finish a `/command`, its arguments, or an `@mention`.

mod look;

use std::ops::Range;

use agent_protocol::{CommandSpec, Request, split_command, text::flattened};
use ratatui::{buffer::Buffer, layout::Rect, text::Span};

pub(crate) use self::look::{Matching, draw_rule, height, matched_row};
use crate::{
    command::{Commands, HELP, is_local},
    list::List,
    prompt::mention,
    theme::Theme,
    wrap::{self, Row},
};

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
    File {
        query: String,
        bytes: Range<usize>,
    },
}

#[derive(Clone, Default)]
struct Offer {
    /// What takes the place of the whole draft, or of the mention.
    text: String,
    label: String,
    description: String,
    key: String,
}

#[derive(Default)]
pub(crate) struct Menu {
    subject: Subject,
    offers: List<Offer>,
    /// The offers are left over from an earlier draft, so that the menu does not flicker.
    is_waiting: bool,
    /// The user has moved the selection.
    is_steered: bool,
    /// Until the subject changes.
    is_dismissed: bool,
}

impl Menu {
    /// Keeps up with the draft. Returns what to ask the engine, which may answer late or never.
    ///
    /// `typed_at` is the caret after typing. Only that opens a mention's menu, which would
    /// otherwise catch the arrows of a user who is passing through.
    pub(crate) fn follow(
        &mut self,
        draft: &str,
        typed_at: Option<usize>,
        commands: &Commands,
    ) -> Option<Request> {
        let subject = Subject::of(draft, typed_at, commands);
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
            Subject::File { query, .. } => {
                let kept = self.offers.items().iter().filter(|_| self.is_about_files());
                let offers = List::on_first(kept.cloned().collect());
                (offers, Some(Request::FindFiles { query }))
            }
        };
        *self = Self {
            subject,
            offers,
            is_waiting: request.is_some(),
            ..Self::default()
        };
        request
    }

    fn still_fitting(&self, draft: &str) -> List<Offer> {
        let fits = |offer: &&Offer| offer.text.starts_with(draft) && offer.text != draft;
        List::new(self.offers.items().iter().filter(fits).cloned().collect())
    }

    /// Takes the engine's answer, unless the draft has moved on.
    pub(crate) fn offer_arguments(&mut self, name: &str, typed: &str, options: &[String]) {
        let asked = Subject::Arguments {
            name: name.to_owned(),
            typed: typed.to_owned(),
        };
        if self.subject == asked {
            let offers = options.iter().map(|option| Offer::arguments(name, option));
            let offers = offers.filter(|offer| offer.label != typed && !offer.label.is_empty());
            // None is selected, or what Enter runs would depend on when the answer came.
            self.take(offers.collect(), None);
        }
    }

    /// As `offer_arguments`.
    pub(crate) fn offer_files(&mut self, asked: &str, paths: &[String]) {
        if matches!(&self.subject, Subject::File { query, .. } if query == asked) {
            // A draft could not hold such a name.
            let paths = paths.iter().filter(|&path| wrap::label(path) == *path);
            self.take(paths.map(|path| Offer::file(path)).collect(), Some(0));
        }
    }

    /// A choice that the user has made outlasts `selected`.
    fn take(&mut self, offers: Vec<Offer>, selected: Option<usize>) {
        if self.is_dismissed {
            return;
        }
        let chosen = self.offers.selected().filter(|_| self.is_steered);
        let is_chosen = |offer: &Offer| chosen.is_some_and(|chosen| chosen.text == offer.text);
        self.offers = match offers.iter().position(is_chosen).or(selected) {
            Some(index) => List::on(offers, index),
            None => List::new(offers),
        };
        self.is_waiting = false;
    }

    /// Whether the draft has something to finish, with offers or not.
    pub(crate) fn is_following(&self) -> bool {
        self.subject != Subject::Nothing
    }

    pub(crate) fn is_about_files(&self) -> bool {
        matches!(self.subject, Subject::File { .. })
    }

    /// Whether the best offer may still change.
    pub(crate) fn is_unsettled(&self) -> bool {
        self.is_waiting && !self.is_steered
    }

    pub(crate) fn is_open(&self) -> bool {
        !self.offers.items().is_empty()
    }

    pub(crate) fn dismiss(&mut self) {
        self.offers = List::default();
        (self.is_dismissed, self.is_waiting) = (true, false);
    }

    pub(crate) fn step(&mut self, rows: isize) {
        self.offers.step(rows);
        self.is_steered = true;
    }

    /// The command that Enter runs in place of the one that was typed.
    pub(crate) fn selected_command(&self) -> Option<&str> {
        let offer = self.offers.selected().filter(|_| !self.is_about_files());
        offer.map(|offer| offer.text.as_str())
    }

    /// Whether Enter should finish a mention. A path that was typed in full needs no finishing.
    pub(crate) fn has_path_to_finish(&self) -> bool {
        match (&self.subject, self.offers.selected()) {
            (Subject::File { query, .. }, Some(offer)) => offer.label != *query,
            _ => false,
        }
    }

    /// What Tab puts in the place of which bytes of `draft`.
    pub(crate) fn best(&self, draft: &str) -> Option<(Range<usize>, String)> {
        let offer = self.offers.selected().or(self.offers.items().first())?;
        let Subject::File { query, bytes } = &self.subject else {
            return Some((0..draft.len(), offer.text.clone()));
        };
        if offer.label.ends_with('/') && offer.label != *query {
            return Some((bytes.clone(), offer.text.clone()));
        }
        let space = usize::from(draft[bytes.end..].starts_with(' '));
        Some((bytes.start..bytes.end + space, format!("{} ", offer.text)))
    }

    pub(crate) fn height(&self, most: u16) -> u16 {
        height(self.offers.items().len(), most)
    }

    pub(crate) fn draw(&mut self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let inner = draw_rule("", "↑↓ choose · Tab accepts", area, buffer, theme);
        let labels = self.offers.items().iter().map(|offer| offer.label.len());
        let widest = labels.max().unwrap_or_default();
        let row = |offer: &Offer, is_selected, width: usize| match &self.subject {
            Subject::File { query, .. } => {
                let path = look::end_of(&offer.label, width.saturating_sub(3));
                matched_row(&path, query, Matching::Fuzzy, is_selected, width, theme)
            }
            Subject::Name(_) => offer.row(is_selected, widest.min(width / 3), width, theme),
            _ => offer.row(is_selected, 0, width, theme),
        };
        self.offers.draw(inner, buffer, theme, row);
    }
}

impl Subject {
    fn of(draft: &str, typed_at: Option<usize>, commands: &Commands) -> Self {
        let Some((name, _)) = split_command(draft).or((draft == "/").then_some(("", ""))) else {
            let mention = typed_at.and_then(|caret| mention::being_typed(draft, caret));
            return mention.map_or(Self::Nothing, |mention| Self::File {
                query: mention.query(),
                bytes: mention.bytes,
            });
        };
        match (&draft[1 + name.len()..], commands.named(name)) {
            ("", _) => Self::Name(name.to_owned()),
            (rest, Some(name)) if !is_local(name) && !rest.contains('\n') => Self::Arguments {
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
            text: format!("/{} ", spec.name),
            label: format!("/{}", wrap::label(&spec.name)),
            description: flattened(spec.description.trim_end_matches('.')),
            key: spec.key.map(|key| format!("  {key}")).unwrap_or_default(),
        }
    }

    fn arguments(name: &str, option: &str) -> Self {
        let label = flattened(option);
        Self {
            text: format!("/{name} {label}"),
            label,
            ..Self::default()
        }
    }

    fn file(path: &str) -> Self {
        Self {
            text: mention::write(path),
            label: path.to_owned(),
            ..Self::default()
        }
    }

    fn row(&self, is_selected: bool, column: usize, width: usize, theme: &Theme) -> Row {
        let (mark, style) = look::mark(is_selected, theme);
        let mut row = Row::from(vec![
            Span::styled(format!("{mark}{:column$} ", self.label), style),
            Span::styled(format!(" {}", self.description), theme.muted),
        ]);
        row = wrap::clip_row(row, width.saturating_sub(self.key.len()));
        row.push_span(Span::styled(self.key.clone(), theme.accent));
        row
    }
}

/// Enter finishes a name that was begun, but never runs one that only has `part` inside it.
fn names(part: &str, commands: &Commands) -> List<Offer> {
    let mut found = commands.matching(part);
    // So that Enter after a bare slash does no harm.
    found.sort_by_key(|spec| !(part.is_empty() && spec.name == HELP));
    let is_begun = |spec: &&CommandSpec| spec.name.to_lowercase().starts_with(&part.to_lowercase());
    let offers = found.iter().copied().map(Offer::command).collect();
    match found.first().is_some_and(is_begun) {
        true => List::on_first(offers),
        false => List::new(offers),
    }
}
