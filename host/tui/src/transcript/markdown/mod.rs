//! Lays out Markdown.

#[cfg(test)]
mod fuzz;
pub(super) mod pieces;
mod table;
#[cfg(test)]
mod tests;

use std::mem;

use agent_protocol::text::printable;
use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, OffsetIter, Options, Parser, Tag, TagEnd,
};
use ratatui::{style::Style, text::Span};

use self::{pieces::Piece, table::Table};
use super::{
    block::Look,
    line::{self, Line},
};
use crate::wrap::{self, Row};

/// Nesting stops indenting where it would leave text less than this.
const LEAST_ROOM: usize = 16;
const BULLETS: [&str; 2] = ["• ", "◦ "];

fn parse(text: &str) -> OffsetIter<'_> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(text, options).into_offset_iter()
}

fn is_inline(tag: &Tag) -> bool {
    matches!(
        tag,
        Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. }
    )
}

/// `base` is the style of plain text.
pub(super) fn lines(piece: &Piece, base: Style, width: usize, look: &mut Look) -> Vec<Line> {
    let text = printable(&piece.text);
    let mut writer = Writer {
        piece,
        look,
        width,
        lines: Vec::new(),
        wants_gap: false,
        containers: Vec::new(),
        numbers: Vec::new(),
        base,
        styles: Vec::new(),
        spans: Vec::new(),
        links: Vec::new(),
        code: None,
        code_blocks: 0,
        table: None,
    };
    if piece.is_spaced {
        writer.lines.push(Line::default());
    }
    for (event, bytes) in parse(&text) {
        match literal_mark(&event, &text[..bytes.start], &text[bytes.clone()]) {
            Some(mark) => writer.text(mark),
            None => writer.event(event, bytes.start < piece.reopening),
        }
    }
    writer.end_line();
    writer.lines
}

/// The mark that an event stands for, where it is more likely part of a name, a sum or a glob than
/// a style. `marked` runs from the opening mark to the closing one.
fn literal_mark<'a>(event: &Event, before: &str, marked: &'a str) -> Option<&'a str> {
    let length = match event {
        Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => 1,
        Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => 2,
        // One tilde is more often "about" or a home folder than a strike.
        Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => {
            return (!marked.starts_with("~~")).then_some("~");
        }
        _ => return None,
    };
    let (mark, rest) = marked.split_at_checked(length)?;
    let is_name = mark == "__" && rest.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_sum = before.ends_with(|c: char| c.is_ascii_alphanumeric());
    let is_glob = before.ends_with('/') && rest.starts_with(['.', '/']);
    (is_name || is_sum || is_glob).then_some(mark)
}

/// A quote or a list's item.
struct Container {
    /// Stands before its first row, and is gone once that is written.
    first: Option<Span<'static>>,
    rest: Span<'static>,
}

struct Writer<'a, 'b> {
    piece: &'a Piece,
    look: &'a mut Look<'b>,
    width: usize,
    lines: Vec<Line>,
    wants_gap: bool,
    containers: Vec<Container>,
    /// For each open list, the number of its next item.
    numbers: Vec<Option<u64>>,
    base: Style,
    styles: Vec<Style>,
    /// The line so far.
    spans: Vec<Span<'static>>,
    /// For each open link, its address and its first span.
    links: Vec<(String, usize)>,
    /// The language and the text of the open block.
    code: Option<(String, String)>,
    code_blocks: usize,
    table: Option<Table>,
}

impl Writer<'_, '_> {
    fn event(&mut self, event: Event, is_reopened: bool) {
        let theme = self.look.theme;
        match event {
            Event::Start(tag) => self.start(tag, is_reopened),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => match &mut self.code {
                Some((_, code)) => code.push_str(&text),
                None => self.text(&text),
            },
            Event::Code(code) if theme.has_colors() => self.span(&code, theme.accent),
            Event::Code(code) => self.text(&format!("`{code}`")),
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => {
                self.break_line();
            }
            Event::InlineHtml(html) => self.text(&html),
            Event::Html(html) => {
                self.text(html.trim_end());
                self.end_line();
            }
            // A model that ends a line means it to end there.
            Event::SoftBreak | Event::HardBreak => self.break_line(),
            Event::Rule => {
                self.end_line();
                let rule = Span::styled("─".repeat(self.room()), theme.border);
                self.write(vec![Line::default().after(rule)]);
                self.wants_gap = true;
            }
            Event::TaskListMarker(true) => self.span("[x] ", theme.success),
            Event::TaskListMarker(false) => self.span("[ ] ", theme.muted),
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }

    fn start(&mut self, tag: Tag, is_reopened: bool) {
        let theme = self.look.theme;
        if !is_inline(&tag) {
            self.end_line();
        }
        match tag {
            Tag::Heading { level, .. } => self.push_style(match level {
                HeadingLevel::H1 => theme.heading.underlined(),
                HeadingLevel::H2 => theme.heading,
                _ => Style::new().bold(),
            }),
            Tag::BlockQuote(_) => {
                let bar = Span::styled("▎ ", theme.border);
                self.open(bar.clone(), bar);
                self.push_style(Style::new().italic());
            }
            Tag::CodeBlock(kind) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => info.split([' ', ',', ':']).next(),
                    CodeBlockKind::Indented => None,
                };
                self.code = Some((language.unwrap_or_default().to_owned(), String::new()));
            }
            Tag::List(first) => self.numbers.push(first),
            Tag::Item => self.start_item(is_reopened),
            Tag::Table(alignments) => self.table = Some(Table::new(alignments)),
            Tag::TableHead | Tag::TableRow => {
                self.table.iter_mut().for_each(Table::start_row);
                let is_head = tag == Tag::TableHead;
                self.push_style(if is_head {
                    Style::new().bold()
                } else {
                    Style::new()
                });
            }
            Tag::Emphasis => self.push_style(Style::new().italic()),
            Tag::Strong => self.push_style(Style::new().bold()),
            Tag::Strikethrough => self.push_style(Style::new().crossed_out()),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push((dest_url.into_string(), self.spans.len()));
                self.push_style(theme.link);
            }
            _ => {}
        }
    }

    fn start_item(&mut self, is_reopened: bool) {
        let marker = match self.numbers.last_mut() {
            Some(Some(number)) => format!("{}. ", mem::replace(number, *number + 1)),
            _ => BULLETS[(self.numbers.len() + 1) % BULLETS.len()].to_owned(),
        };
        let space = Span::raw(" ".repeat(wrap::width(&marker)));
        match is_reopened {
            true => self.open(space.clone(), space),
            false => self.open(Span::styled(marker, self.look.theme.muted), space),
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => _ = self.styles.pop(),
            TagEnd::TableHead | TagEnd::TableRow => _ = self.styles.pop(),
            TagEnd::Link | TagEnd::Image => self.end_link(),
            TagEnd::TableCell => {
                let cell = Row::from(mem::take(&mut self.spans));
                if let Some(table) = &mut self.table {
                    table.add_cell(cell);
                }
            }
            TagEnd::Item => {
                self.end_line();
                if self
                    .containers
                    .last()
                    .is_some_and(|item| item.first.is_some())
                {
                    self.write(vec![Line::default()]);
                }
                self.containers.pop();
            }
            TagEnd::List(_) => {
                self.numbers.pop();
                self.wants_gap |= self.numbers.is_empty();
            }
            block => self.end_block(block),
        }
    }

    fn end_block(&mut self, tag: TagEnd) {
        self.end_line();
        if let Some((language, code)) = self.code.take() {
            self.write_code(&language, &code);
        }
        if let Some(table) = self.table.take() {
            self.write(table.lines(self.room(), self.look.theme));
        }
        if matches!(tag, TagEnd::Heading(_) | TagEnd::BlockQuote(_)) {
            self.styles.pop();
        }
        if matches!(tag, TagEnd::BlockQuote(_)) {
            self.containers.pop();
        }
        self.wants_gap = true;
    }

    /// The address always shows, so that a link cannot pass for another.
    fn end_link(&mut self) {
        self.styles.pop();
        let Some((address, first)) = self.links.pop() else {
            return;
        };
        let label = self.spans.iter().skip(first).map(|span| &*span.content);
        if !address.is_empty() && label.collect::<String>() != address {
            self.span(&format!(" ({address})"), self.look.theme.muted);
        }
    }

    fn write_code(&mut self, language: &str, code: &str) {
        let theme = self.look.theme;
        let room = self.room().saturating_sub(2);
        // The start of a closing fence would add a row for a moment.
        let code = code
            .strip_suffix("\n``")
            .or(code.strip_suffix("\n`"))
            .unwrap_or(code);
        let key = (self.look.part, self.code_blocks);
        let lead_in = match self.code_blocks {
            0 => self.piece.lead_in.clone(),
            _ => Default::default(),
        };
        self.code_blocks += 1;
        let tokens = match language.is_empty() || code.is_empty() {
            true => &[],
            false => self.look.highlighter.tokens(key, language, &lead_in, code),
        };
        let mut lines = Vec::new();
        for (index, text) in code.lines().enumerate() {
            let (mut row, mut start) = (Row::default(), 0);
            let tokens = tokens.get(index).into_iter().flatten();
            let ends =
                tokens.map(|&(end, kind)| (text.floor_char_boundary(end), kind.style(theme)));
            for (end, style) in ends.chain([(text.len(), theme.text)]) {
                if end > start {
                    let token = text[mem::replace(&mut start, end)..end].to_owned();
                    row.push_span(Span::styled(token, self.base.patch(style)));
                }
            }
            lines.extend(line::code(&row, room));
        }
        let bar = Span::styled("│ ", theme.border);
        self.write(line::hang(bar.clone(), bar, lines));
    }

    fn open(&mut self, first: Span<'static>, rest: Span<'static>) {
        let fits = self.room() >= LEAST_ROOM;
        let [first, rest] = [first, rest].map(|mark| if fits { mark } else { Span::default() });
        let first = Some(first);
        self.containers.push(Container { first, rest });
    }

    fn room(&self) -> usize {
        let marks = self.containers.iter().map(|open| open.rest.width());
        self.width.saturating_sub(marks.sum())
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or(self.base)
    }

    fn push_style(&mut self, style: Style) {
        self.styles.push(self.style().patch(style));
    }

    fn text(&mut self, text: &str) {
        self.span(text, Style::new());
    }

    /// An entity such as `&#27;` is a control character only once it is parsed.
    fn span(&mut self, text: &str, style: Style) {
        let text = printable(text).replace('\n', " ").replace('\t', wrap::TAB);
        self.spans
            .push(Span::styled(text, self.style().patch(style)));
    }

    fn break_line(&mut self) {
        match self.table {
            Some(_) => self.text(" "),
            None => self.end_line(),
        }
    }

    fn end_line(&mut self) {
        if !self.spans.is_empty() {
            let row = Row::from(mem::take(&mut self.spans));
            self.write(line::words(&row, self.room()));
        }
    }

    fn write(&mut self, lines: Vec<Line>) {
        if mem::take(&mut self.wants_gap) {
            let begun = self.containers.iter().filter(|open| open.first.is_none());
            let margin = begun.map(|open| open.rest.clone()).collect();
            self.lines.push(Line {
                margin,
                ..Line::default()
            });
        }
        for mut line in lines {
            let marks = self.containers.iter_mut();
            let marks = marks.map(|open| open.first.take().unwrap_or_else(|| open.rest.clone()));
            // A list's marks belong in a copy of it, and the indent of a wrapped row does not.
            match line.joint == line::Joint::Break && line.margin.is_empty() {
                true => _ = line.body.spans.splice(0..0, marks),
                false => _ = line.margin.splice(0..0, marks),
            }
            self.lines.push(line);
        }
    }
}
