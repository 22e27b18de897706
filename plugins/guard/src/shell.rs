//! Splits a shell line into commands and words, far enough to tell code from quoted text.
//!
//! It accepts anything, since the shell may run the start of a line whose end is wrong.

use std::mem::take;

/// Stands in a word for the output of a nested command.
pub(crate) const SUBSTITUTION: &str = "$()";
pub(crate) const MOST_DEPTH: usize = 24;

#[derive(Default)]
pub(crate) struct Command {
    /// Without their quotes. Variables are not expanded.
    pub(crate) words: Vec<String>,
    /// The files that its output is redirected to.
    pub(crate) writes: Vec<String>,
    /// The text of its here-documents and here-strings.
    pub(crate) input: String,
    /// The commands in its `$(...)`, `<(...)` and backquotes.
    pub(crate) nested: Vec<Command>,
    pub(crate) link: Link,
}

/// What joins a command to the next.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Link {
    Pipe,
    And,
    #[default]
    Other,
}

/// None if it nests more than [`MOST_DEPTH`] deep.
pub(crate) fn parse(line: &str) -> Option<Vec<Command>> {
    Parser {
        rest: line,
        depth: 0,
    }
    .commands(None)
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn commands(&mut self, closer: Option<char>) -> Option<Vec<Command>> {
        let (mut commands, mut command) = (Vec::new(), Command::default());
        // The end marker of each here-document on this line, and the index of its command.
        let mut documents = Vec::new();
        let mut parentheses = 0_usize;
        while let Some(next) = self.peek() {
            if Some(next) == closer && (next == '`' || parentheses == 0) {
                self.next();
                break;
            } else if self.eat(&[" ", "\t", "\r", "\\\n", "\\\r\n"]) {
            } else if next == '#' {
                self.rest = self.rest.trim_start_matches(|c| c != '\n');
            } else if let Some(link) = self.link() {
                match next {
                    '(' => parentheses += 1,
                    ')' => parentheses = parentheses.saturating_sub(1),
                    _ => {}
                }
                end(&mut commands, take(&mut command), link, next);
                if next == '\n' {
                    self.documents(take(&mut documents), &mut commands);
                }
            } else if let Some(marker) = self.piece(&mut command, closer)? {
                documents.push((marker, commands.len()));
            }
        }
        commands.push(command);
        Some(commands)
    }

    fn link(&mut self) -> Option<Link> {
        if self.rest.starts_with("&>") {
            None
        } else if self.eat(&["&&"]) {
            Some(Link::And)
        } else if self.eat(&["||", ";", "&", "\n", "(", ")"]) {
            Some(Link::Other)
        } else {
            self.eat(&["|&", "|"]).then_some(Link::Pipe)
        }
    }

    /// Adds one word or redirect to the command. Gives the end marker if that is a here-document.
    fn piece(&mut self, command: &mut Command, closer: Option<char>) -> Option<Option<String>> {
        let after_descriptor = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if after_descriptor.starts_with(['<', '>']) {
            self.rest = after_descriptor;
        }
        if self.eat(&["<(", ">("]) {
            self.nest(command, ')')?;
            command.words.push(SUBSTITUTION.to_owned());
            return Some(None);
        }
        let operators = [
            "<<<", "<<-", "<<", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">",
        ];
        let operator = operators.into_iter().find(|operator| self.eat(&[operator]));
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let word = self.word(command, closer)?;
        match operator {
            None => command.words.push(word),
            Some("<<<") => command.input += &word,
            Some("<<-" | "<<") => return Some(Some(word)),
            Some("<&" | "<") => {}
            Some(_) => command.writes.push(word),
        }
        Some(None)
    }

    fn word(&mut self, command: &mut Command, closer: Option<char>) -> Option<String> {
        let (mut word, mut quoted) = (String::new(), false);
        while let Some(next) = self.peek() {
            if !quoted && (" \t\r\n;&|()<>".contains(next) || Some(next) == closer) {
                break;
            }
            self.next();
            match next {
                '"' => quoted = !quoted,
                '\\' => word.extend(self.next().filter(|&escaped| escaped != '\n')),
                '\'' if !quoted => self.single_quoted(&mut word, false),
                '$' if !quoted && self.eat(&["'"]) => self.single_quoted(&mut word, true),
                // Arithmetic, in which `<<` starts no here-document.
                '$' if self.eat(&["(("]) => {
                    self.rest = self
                        .rest
                        .split_once("))")
                        .map_or(self.rest, |(_, rest)| rest);
                    word.push('0');
                }
                '$' | '`' if next == '`' || self.eat(&["("]) => {
                    self.nest(command, if next == '`' { '`' } else { ')' })?;
                    word += SUBSTITUTION;
                }
                _ => word.push(next),
            }
        }
        Some(word)
    }

    fn single_quoted(&mut self, word: &mut String, has_escapes: bool) {
        while let Some(next) = self.next().filter(|&next| next != '\'') {
            word.push(next);
            if has_escapes && next == '\\' {
                word.extend(self.next());
            }
        }
    }

    fn nest(&mut self, command: &mut Command, closer: char) -> Option<()> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MOST_DEPTH)?;
        command.nested.extend(self.commands(Some(closer))?);
        self.depth -= 1;
        Some(())
    }

    fn documents(&mut self, documents: Vec<(String, usize)>, commands: &mut [Command]) {
        for (marker, index) in documents {
            for line in self.rest.split_inclusive('\n') {
                self.rest = &self.rest[line.len()..];
                if line.trim() == marker {
                    break;
                }
                if let Some(command) = commands.get_mut(index) {
                    command.input += line;
                }
            }
        }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Skips the first of these that comes next.
    fn eat(&mut self, texts: &[&str]) -> bool {
        let rest = texts.iter().find_map(|text| self.rest.strip_prefix(text));
        rest.inspect(|rest| self.rest = rest).is_some()
    }
}

fn end(commands: &mut Vec<Command>, mut command: Command, link: Link, separator: char) {
    // A line that ends in `|` or `&&` goes on in the next.
    let is_blank = command.words.is_empty() && command.writes.is_empty();
    if !(is_blank && command.nested.is_empty() && separator == '\n') {
        command.link = link;
        commands.push(command);
    }
}
