//! Walks the statements of a script and collects its simple commands.

use std::{ops::ControlFlow, time::Instant};

use agent_core::permissions::Command;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::{redirect::Redirect, word::Word};

const MAX_DEPTH: usize = 200;
const SEPARATORS: [&str; 9] = [";", "&", "&&", "||", "|", "|&", "(", ")", "$("];
/// Words that bash reads as syntax where the grammar may see a program.
const KEYWORDS: [&str; 18] = [
    "!", "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if",
    "select", "then", "until", "while", "{", "}",
];

#[derive(Default)]
pub(super) struct Script<'a> {
    pub(super) commands: Vec<Simple>,
    /// What may be commands, in text that the grammar cannot be trusted on.
    pub(super) guesses: Vec<Command>,
    pub(super) redirects: Vec<Redirect>,
    pub(super) opaque: bool,
    source: &'a str,
    /// Whether bash may split the text otherwise than the grammar did.
    misread: bool,
}

#[derive(Default)]
pub(super) struct Simple {
    assignments: Vec<String>,
    pub(super) words: Vec<Word>,
}

impl<'a> Script<'a> {
    /// `None` if it is nested too deeply, or is not parsed by the deadline.
    pub(super) fn parse(source: &'a str, deadline: Instant) -> Option<Self> {
        let tree = syntax_tree(source, deadline)?;
        let root = tree.root_node();
        if is_too_deep(root) {
            return None;
        }
        let mut script = Self {
            source,
            ..Self::default()
        };
        script.expect(!root.has_error());
        script.expect(!source.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
        script.check_gap(0, root.start_byte(), true);
        script.check_gap(root.end_byte(), source.len(), true);
        script.statement(root);
        script.opaque |= !script.commands.iter().all(Simple::is_plain);
        if script.misread {
            script.guess(source);
        }
        Some(script)
    }

    pub(super) fn text(&self, node: Node) -> &'a str {
        self.between(node.start_byte(), node.end_byte())
    }

    pub(super) fn between(&self, start: usize, end: usize) -> &'a str {
        self.source.get(start..end).unwrap_or_default()
    }

    pub(super) fn char_after(&self, node: Node) -> Option<char> {
        self.between(node.end_byte(), self.source.len())
            .chars()
            .next()
    }

    /// States what must hold if bash reads the text as the grammar did.
    pub(super) fn expect(&mut self, holds: bool) {
        self.misread |= !holds;
    }

    /// Cuts text at everything that could end a command, so that deny rules see each piece.
    pub(super) fn guess(&mut self, text: &str) {
        self.opaque = true;
        let text = text.replace("\\\n", "").replace(['\\', '\'', '"'], "");
        let pieces = text.split([';', '&', '|', '\n', '(', ')', '`', '#']);
        let pieces = pieces.filter(|piece| !piece.trim().is_empty());
        self.guesses.extend(pieces.map(|piece| Command {
            assignments: Vec::new(),
            words: piece.split_whitespace().map(str::to_owned).collect(),
        }));
    }

    /// Returns the index of the command that the statement ends in, if it ends in one.
    pub(super) fn statement(&mut self, node: Node) -> Option<usize> {
        match node.kind() {
            "program" | "list" | "pipeline" | "negated_command" => return self.sequence(node),
            "command" | "variable_assignments" | "redirected_statement" => {
                return self.command(node);
            }
            "variable_assignment" => return self.command_part(node, None),
            "subshell" | "compound_statement" => _ = self.sequence(node),
            "declaration_command" | "unset_command" => self.declaration(node),
            "file_redirect" | "heredoc_redirect" => {
                self.opaque = true;
                self.redirect(node, None);
            }
            "command_substitution" => {
                self.opaque = true;
                self.word(node);
            }
            _ => self.unlisted(node),
        }
        None
    }

    /// Syntax whose effect is not known, though the commands in it still count.
    pub(super) fn unlisted(&mut self, node: Node) {
        self.opaque = true;
        for child in node.named_children(&mut node.walk()) {
            self.statement(child);
        }
    }

    /// Statements with separators between them.
    pub(super) fn sequence(&mut self, node: Node) -> Option<usize> {
        let text = self.text(node);
        let arithmetic = text.starts_with("((") || text.starts_with("$((");
        self.opaque |= arithmetic;
        let mut last = None;
        let mut unseparated = None;
        for child in self.children(node, true) {
            if !child.is_named() {
                self.separator(child);
                unseparated = None;
                continue;
            }
            if let Some(end) = unseparated.replace(child.end_byte()) {
                let gap = self.between(end, child.start_byte());
                self.expect(gap.contains('#') || gap.replace("\\\n", "").contains('\n'));
            }
            last = self.statement(child);
        }
        last
    }

    fn separator(&mut self, token: Node) {
        match self.text(token) {
            "{" | "!" => self.expect(matches!(self.char_after(token), Some(' ' | '\t' | '\n'))),
            "}" => {}
            other => self.opaque |= !SEPARATORS.contains(&other),
        }
    }

    fn command(&mut self, node: Node) -> Option<usize> {
        let mut command = None;
        let mut parts = self.children(node, false).into_iter().peekable();
        let body = node.child_by_field_name("body");
        if let Some(body) = parts.next_if(|&first| Some(first) == body) {
            command = self.statement(body);
        }
        for part in parts {
            command = self.command_part(part, command);
        }
        command
    }

    /// Adds a word, an assignment or a redirect to `command`, or starts a command with it.
    pub(super) fn command_part(&mut self, part: Node, command: Option<usize>) -> Option<usize> {
        if part.kind().ends_with("_redirect") {
            return self.redirect(part, command);
        }
        let index = command.unwrap_or_else(|| {
            self.commands.push(Simple::default());
            self.commands.len() - 1
        });
        let word = self.whole_word(part);
        if part.kind() == "variable_assignment" {
            self.commands[index].assignments.push(word.text);
        } else {
            self.commands[index].words.push(word);
        }
        Some(index)
    }

    /// `export` and its kin evaluate subscripts in the names that they are given.
    fn declaration(&mut self, node: Node) {
        self.opaque = true;
        let words = self.children(node, false).into_iter();
        let words = words.map(|part| self.word(part)).collect();
        self.commands.push(Simple {
            assignments: Vec::new(),
            words,
        });
    }

    /// The children but for comments, having checked that only blanks lie between them.
    pub(super) fn children<'t>(&mut self, node: Node<'t>, many_lines: bool) -> Vec<Node<'t>> {
        let mut children = Vec::new();
        let mut end = node.start_byte();
        for child in node.children(&mut node.walk()) {
            self.check_gap(end, child.start_byte(), many_lines);
            if child.kind() == "comment" {
                self.expect(child.start_byte() > end || end == node.start_byte());
            } else {
                children.push(child);
            }
            end = child.end_byte();
        }
        self.check_gap(end, node.end_byte(), many_lines);
        children
    }

    pub(super) fn check_gap(&mut self, start: usize, end: usize, many_lines: bool) {
        let gap = self.between(start, end);
        let blanks = gap.replace("\\\n", "");
        let is_blank = |c| c == ' ' || c == '\t' || (many_lines && c == '\n');
        // A backslash and a line break with no blank beside them join two pieces into one word.
        self.expect(blanks.chars().all(is_blank) && blanks.is_empty() == gap.is_empty());
    }
}

impl Simple {
    pub(super) fn to_command(&self) -> Command {
        Command {
            assignments: self.assignments.clone(),
            words: self.words.iter().map(|word| word.text.clone()).collect(),
        }
    }

    /// Whether the words say what would run.
    fn is_plain(&self) -> bool {
        let [program, arguments @ ..] = &self.words[..] else {
            return true;
        };
        // With `-v` these take a variable's name, and a subscript in that may run commands.
        let may_name_variable = |word: &Word| !word.literal || word.text.starts_with("-v");
        match program.text.as_str() {
            _ if !program.literal => false,
            "printf" => !arguments.first().is_some_and(may_name_variable),
            "test" => !arguments.iter().any(may_name_variable),
            name => !name.is_empty() && !name.contains(['=', ' ']) && !is_keyword(name),
        }
    }
}

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

fn syntax_tree(source: &str, deadline: Instant) -> Option<Tree> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .ok()?;
    let mut stop_when_late = |_: &ParseState| {
        if Instant::now() < deadline {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut stop_when_late);
    let mut text_from = |at, _| source.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut text_from, None, Some(options))
}

/// The walk recurses, so the depth is measured first without doing so.
fn is_too_deep(root: Node) -> bool {
    let mut cursor = root.walk();
    let mut depth = 0;
    while depth <= MAX_DEPTH {
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return false;
            }
            depth -= 1;
        }
    }
    true
}
