//! A model's Markdown, in the styles that Telegram has.

use agent_protocol::text::printable;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::text::{Style, Text};

pub(super) fn render(markdown: &str) -> Text {
    let markdown = printable(markdown);
    let options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES;
    let mut events = Parser::new_ext(&markdown, options).into_offset_iter();
    let mut writer = Writer::default();
    while let Some((event, source)) = events.next() {
        match event {
            Event::Start(Tag::Table(_)) => {
                events.find(|(event, _)| *event == Event::End(TagEnd::Table));
                writer.block(&markdown[source], "");
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let lines = events.by_ref().map_while(|(event, _)| match event {
                    Event::Text(line) => Some(line.into_string()),
                    _ => None,
                });
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => info.split([' ', ',']).next(),
                    CodeBlockKind::Indented => None,
                };
                writer.block(&String::from_iter(lines), language.unwrap_or_default());
            }
            Event::Start(tag) => writer.start(tag),
            Event::End(tag) => writer.end(tag),
            Event::Code(code) => writer.write(&code, &[Style::Code]),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => writer.words(&text),
            Event::SoftBreak | Event::HardBreak => writer.leave(1),
            Event::Rule => {
                writer.words("———");
                writer.leave(2);
            }
            _ => {}
        }
    }
    writer.text
}

#[derive(Default)]
struct Writer {
    text: Text,
    styles: Vec<Style>,
    /// The line breaks that are due before any more text.
    breaks: usize,
    /// What each open quote and item puts at the start of a line.
    margins: Vec<&'static str>,
    /// Each open list's next number, if it has numbers.
    lists: Vec<Option<u64>>,
    /// Each open link's address, and where its text starts.
    links: Vec<(String, usize)>,
}

impl Writer {
    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { .. } | Tag::Strong => self.styles.push(Style::Bold),
            Tag::Emphasis => self.styles.push(Style::Italic),
            Tag::Strikethrough => self.styles.push(Style::Strikethrough),
            Tag::BlockQuote(_) => self.margins.push("│ "),
            Tag::List(first) => {
                self.leave(1);
                self.lists.push(first);
            }
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(next)) => {
                        *next += 1;
                        format!("{}. ", *next - 1)
                    }
                    _ => "• ".to_owned(),
                };
                self.write(&marker, &[]);
                self.margins.push("   ");
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                let start = self.text.as_str().len();
                self.links.push((dest_url.into_string(), start));
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough => _ = self.styles.pop(),
            TagEnd::Heading(_) => {
                self.styles.pop();
                self.leave(2);
            }
            TagEnd::Paragraph => self.leave(2),
            TagEnd::HtmlBlock => self.leave(1),
            TagEnd::BlockQuote(_) | TagEnd::Item => {
                self.margins.pop();
                self.leave(1);
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.leave(if self.lists.is_empty() { 2 } else { 1 });
            }
            // Telegram makes a link of an address, and this way no text can disguise one.
            TagEnd::Link | TagEnd::Image => {
                if let Some((address, start)) = self.links.pop()
                    && !self.text.as_str()[start..].ends_with(&address)
                {
                    self.write(&format!(" ({address})"), &[]);
                }
            }
            _ => {}
        }
    }

    fn leave(&mut self, breaks: usize) {
        self.breaks = self.breaks.max(breaks);
    }

    fn words(&mut self, text: &str) {
        let mut styles = vec![Style::Bold, Style::Italic, Style::Strikethrough];
        styles.retain(|style| self.styles.contains(style));
        self.write(text, &styles);
    }

    fn write(&mut self, text: &str, styles: &[Style]) {
        if self.break_lines() {
            self.text.push(&self.margins.concat(), &[]);
        }
        self.text.push(text, styles);
    }

    fn block(&mut self, text: &str, language: &str) {
        self.leave(1);
        self.break_lines();
        self.text.push_block(text, language);
        self.leave(2);
    }

    /// Returns whether what follows starts a line.
    fn break_lines(&mut self) -> bool {
        let breaks = std::mem::take(&mut self.breaks);
        if self.text.as_str().is_empty() {
            return true;
        }
        self.text.push(&"\n".repeat(breaks), &[]);
        breaks > 0
    }
}
