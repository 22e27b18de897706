//! Finds the tokens of code on a thread of its own, since a grammar can take many frames to load.
//!
//! Code shows plain at first, and is laid out again when its tokens come.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        mpsc::{Receiver, Sender, TryRecvError, channel},
    },
    thread,
};

use ratatui::style::Style;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::page::Part;
use crate::theme::Theme;

/// A longer line is likely minified, and some grammars take seconds over it.
const LONGEST_LINE: usize = 1000;

/// The innermost scope that starts with one of these decides, and of these the first.
const SCOPES: &[(&str, Kind)] = &[
    ("comment", Kind::Comment),
    ("string", Kind::String),
    ("constant", Kind::Constant),
    ("keyword.operator.word", Kind::Keyword),
    ("keyword.operator", Kind::Plain),
    ("keyword", Kind::Keyword),
    ("storage", Kind::Keyword),
    ("variable.language", Kind::Keyword),
    ("entity.name.tag", Kind::Keyword),
    ("entity.name.function", Kind::Function),
    ("variable.function", Kind::Function),
    ("support.function", Kind::Function),
    ("support.macro", Kind::Function),
    ("entity", Kind::Class),
    ("support.type", Kind::Class),
    ("support.class", Kind::Class),
    ("meta.interpolation", Kind::Plain),
    ("markup.heading", Kind::Keyword),
    ("markup.inserted", Kind::Added),
    ("markup.deleted", Kind::Removed),
    ("meta.diff", Kind::Comment),
];

/// Names that people give to fences, and that no grammar answers to.
const ALIASES: &[(&str, &str)] = &[
    ("shell", "sh"),
    ("console", "sh"),
    ("jsonc", "json"),
    ("jsx", "tsx"),
    ("golang", "go"),
    ("csharp", "cs"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    Keyword,
    String,
    Constant,
    Comment,
    Function,
    Class,
    Added,
    Removed,
}

impl Kind {
    pub(super) fn style(self, theme: &Theme) -> Style {
        match self {
            Self::Plain => theme.text,
            Self::Keyword => theme.syntax.keyword,
            Self::String => theme.syntax.string,
            Self::Constant => theme.syntax.constant,
            Self::Comment => theme.syntax.comment,
            Self::Function => theme.syntax.function,
            Self::Class => theme.syntax.class,
            Self::Added => theme.added,
            Self::Removed => theme.removed,
        }
    }
}

/// The tokens of one line: the byte that each ends at, and its kind.
pub(super) type Tokens = Vec<(usize, Kind)>;

/// A block of code, by the part that holds it and its number there.
pub(super) type Key = (Part, usize);

struct Job {
    key: Key,
    language: String,
    /// The lines of the same block that are in earlier parts.
    lead_in: Arc<str>,
    code: String,
}

#[derive(Default)]
struct Known {
    /// Code only grows at its end, so those of a shorter form are still good.
    lines: Vec<Tokens>,
    bytes_asked: usize,
    is_awaited: bool,
}

struct Worker {
    jobs: Sender<Job>,
    results: Receiver<(Key, Vec<Tokens>)>,
}

#[derive(Default)]
pub(super) struct Highlighter {
    /// Started by the first block of code.
    worker: Option<Worker>,
    known: HashMap<Key, Known>,
    awaited: usize,
}

impl Highlighter {
    /// What is known of each line so far.
    pub(super) fn tokens(
        &mut self,
        key: Key,
        language: &str,
        lead_in: &Arc<str>,
        code: &str,
    ) -> &[Tokens] {
        let known = self.known.entry(key).or_default();
        if !known.is_awaited && known.bytes_asked != code.len() {
            let job = Job {
                key,
                language: language.to_lowercase(),
                lead_in: lead_in.clone(),
                code: code.to_owned(),
            };
            known.bytes_asked = code.len();
            known.is_awaited = self
                .worker
                .get_or_insert_with(Worker::start)
                .jobs
                .send(job)
                .is_ok();
            self.awaited += usize::from(known.is_awaited);
        }
        &known.lines
    }

    pub(super) fn is_busy(&self) -> bool {
        self.awaited > 0
    }

    /// The next part whose tokens have come.
    pub(super) fn finished(&mut self) -> Option<Part> {
        match self.worker.as_ref()?.results.try_recv() {
            Ok((key, lines)) => {
                let known = self.known.entry(key).or_default();
                (known.lines, known.is_awaited) = (lines, false);
                self.awaited -= 1;
                return Some(key.0);
            }
            Err(TryRecvError::Disconnected) => self.awaited = 0,
            Err(TryRecvError::Empty) => {}
        }
        None
    }
}

impl Worker {
    fn start() -> Self {
        let (jobs, inbox) = channel::<Job>();
        let (outbox, results) = channel();
        // With no thread the channels close, and code stays plain.
        _ = thread::Builder::new()
            .name("highlight".into())
            .spawn(move || {
                let mut lexer = Lexer::new();
                _ = inbox
                    .iter()
                    .try_for_each(|job| outbox.send((job.key, lexer.run(&job))));
            });
        Self { jobs, results }
    }
}

struct Lexer {
    syntaxes: SyntaxSet,
    kinds: Vec<(Scope, Kind)>,
    /// Lets code that is streaming go on from its last whole line.
    last: Option<Progress>,
}

struct Progress {
    language: String,
    text: String,
    lines: Vec<Tokens>,
    state: (ParseState, ScopeStack),
}

impl Lexer {
    fn new() -> Self {
        let kinds = SCOPES.iter();
        let kinds = kinds.filter_map(|&(scope, kind)| Some((Scope::new(scope).ok()?, kind)));
        Self {
            syntaxes: two_face::syntax::extra_newlines(),
            kinds: kinds.collect(),
            last: None,
        }
    }

    fn run(&mut self, job: &Job) -> Vec<Tokens> {
        let text = format!("{}{}", job.lead_in, job.code);
        let last = self.last.take();
        let last =
            last.filter(|last| last.language == job.language && text.starts_with(&last.text));
        let Some(mut progress) = last.or_else(|| self.begin(&job.language)) else {
            return Vec::new();
        };
        let mut unfinished = None;
        for line in text[progress.text.len()..].split_inclusive('\n') {
            if line.ends_with('\n') {
                progress.lines.push(self.line(line, &mut progress.state));
                progress.text.push_str(line);
            } else {
                unfinished = Some(self.line(line, &mut progress.state.clone()));
            }
        }
        let lines = progress
            .lines
            .iter()
            .skip(job.lead_in.matches('\n').count());
        let lines = lines.cloned().chain(unfinished).collect();
        self.last = Some(progress);
        lines
    }

    fn begin(&self, language: &str) -> Option<Progress> {
        let alias = ALIASES.iter().find(|(alias, _)| *alias == language);
        let name = alias.map_or(language, |(_, name)| name);
        let syntax = self.syntaxes.find_syntax_by_token(name)?;
        Some(Progress {
            language: language.to_owned(),
            text: String::new(),
            lines: Vec::new(),
            state: (ParseState::new(syntax), ScopeStack::new()),
        })
    }

    fn line(&self, line: &str, (parser, scopes): &mut (ParseState, ScopeStack)) -> Tokens {
        let mut tokens = Tokens::new();
        if line.len() > LONGEST_LINE {
            return tokens;
        }
        let mut end_token = |end, scopes: &ScopeStack| match (self.kind(scopes), tokens.last_mut())
        {
            (kind, Some(last)) if last.1 == kind => last.0 = end,
            (kind, _) => tokens.push((end, kind)),
        };
        for (byte, change) in parser.parse_line(line, &self.syntaxes).unwrap_or_default() {
            end_token(byte, scopes);
            // A fault in a grammar costs only colours.
            _ = scopes.apply(&change);
        }
        end_token(line.len(), scopes);
        tokens
    }

    fn kind(&self, scopes: &ScopeStack) -> Kind {
        let known = |scope: &Scope| {
            self.kinds
                .iter()
                .find(|(known, _)| known.is_prefix_of(*scope))
        };
        let innermost = scopes.as_slice().iter().rev().find_map(known);
        innermost.map_or(Kind::Plain, |&(_, kind)| kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_that_began_in_an_earlier_part_is_still_a_string() {
        let mut lexer = Lexer::new();
        let mut first_kind = |lead_in: &str, code: &str| {
            let lines = lexer.run(&Job {
                key: Key::default(),
                language: "python".into(),
                lead_in: lead_in.into(),
                code: code.into(),
            });
            lines[0].iter().find(|(end, _)| *end > 0).unwrap().1
        };
        assert_eq!(first_kind("a = '''\n", "import"), Kind::String);
        assert_eq!(first_kind("a = '''\n", "import b\n'''\n"), Kind::String);
        assert_eq!(first_kind("", "import b\n"), Kind::Keyword);
    }
}
