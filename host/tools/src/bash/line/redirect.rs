//! Redirects and here-documents.

use std::path::{Path, PathBuf};

use agent_core::permissions::{Access, Target};
use tree_sitter::Node;

use super::{script::Script, word::Word};

const SINKS: [&str; 5] = [
    "/dev/null",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/fd/1",
    "/dev/fd/2",
];
const SOURCES: [&str; 2] = ["/dev/null", "/dev/stdin"];

/// A file that the shell itself opens.
pub(super) struct Redirect {
    file: Word,
    writes: bool,
}

impl Redirect {
    pub(super) fn is_relative(&self) -> bool {
        !self.file.from_home && !self.file.text.starts_with('/')
    }

    pub(super) fn path_from(&self, folder: &Path) -> PathBuf {
        if self.is_relative() {
            folder.join(&self.file.text)
        } else {
            PathBuf::from(&self.file.text)
        }
    }

    pub(super) fn access(&self, target: Target) -> Access {
        if self.writes {
            Access::Write(target)
        } else {
            Access::Read(target)
        }
    }
}

impl Script<'_> {
    /// The grammar puts the words that follow a redirect inside it. They belong to `command`.
    pub(super) fn redirect(&mut self, node: Node, mut command: Option<usize>) -> Option<usize> {
        // `{NAME}>file` assigns to a variable.
        self.opaque |= self.between(0, node.start_byte()).ends_with('}');
        if node.kind() == "heredoc_redirect" {
            return self.heredoc(node, command);
        }
        let mut parts = self.children(node, false).into_iter().peekable();
        let descriptor = parts.next_if(|part| part.kind() == "file_descriptor");
        let descriptor = descriptor.map(|descriptor| self.text(descriptor));
        self.expect(descriptor.is_none_or(is_number));
        let operator = parts.next().map_or("", |operator| self.text(operator));
        // A file that is open for reading as the output can be written through /dev/stdout.
        self.opaque |= operator.starts_with('<') && descriptor.is_some_and(|number| number != "0");
        if let Some(operand) = parts.next_if(|_| !operator.ends_with('-')) {
            let operand = self.whole_word(operand);
            self.operation(operator, operand);
        }
        for word in parts {
            command = self.command_part(word, command);
        }
        command
    }

    fn operation(&mut self, operator: &str, file: Word) {
        let name = file.text.as_str();
        let writes = match operator {
            "<<<" => return,
            ">&" if name == "-" || is_number(name) => {
                self.opaque |= !["1", "2", "-"].contains(&name);
                return;
            }
            "<" if SOURCES.contains(&name) => return,
            "<" => false,
            ">" | ">>" | ">|" | ">&" | "&>" | "&>>" if SINKS.contains(&name) => return,
            ">" | ">>" | ">|" | "&>" | "&>>" => true,
            ">&" => {
                // Bash expands this operand a second time.
                self.opaque |= name.contains(|c: char| !c.is_alphanumeric() && !"/._-".contains(c));
                true
            }
            _ => {
                self.opaque = true;
                return;
            }
        };
        self.opaque |= !file.literal;
        self.redirects.push(Redirect { file, writes });
    }

    fn heredoc(&mut self, node: Node, mut command: Option<usize>) -> Option<usize> {
        let mut cursor = node.walk();
        let is_head = |part: &Node| !["heredoc_body", "heredoc_end"].contains(&part.kind());
        let (mut delimiter, mut strips_tabs) = ("", false);
        let mut end = node.start_byte();
        // The rest of the first line is inside the node too.
        for part in node.children(&mut cursor).take_while(is_head) {
            self.check_gap(end, part.start_byte(), false);
            match part.kind() {
                "<<" | "&&" | "||" => {}
                "<<-" => strips_tabs = true,
                "heredoc_start" => delimiter = self.text(part),
                "comment" => self.expect(part.start_byte() > end),
                "file_descriptor" => self.opaque = true,
                kind if kind == "pipeline" || node.child_by_field_name("right") == Some(part) => {
                    command = self.statement(part);
                }
                _ => command = self.command_part(part, command),
            }
            end = part.end_byte();
        }
        self.expect(!self.between(node.start_byte(), end).contains('\n'));
        self.expect(self.char_after(node).is_none_or(|next| next == '\n'));
        self.heredoc_body(self.between(end, node.end_byte()), delimiter, strips_tabs);
        command
    }

    /// `text` runs from the end of the first line through the closing delimiter.
    fn heredoc_body(&mut self, text: &str, delimiter: &str, strips_tabs: bool) {
        let unquote = |quote| delimiter.strip_prefix(quote)?.strip_suffix(quote);
        let quoted = unquote('\'')
            .or(unquote('"'))
            .or(delimiter.strip_prefix('\\'));
        let name = quoted.unwrap_or(delimiter);
        self.expect(name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));

        let indent: &[char] = if strips_tabs { &['\t'] } else { &[] };
        let mut lines = text.split('\n').map(|line| line.trim_start_matches(indent));
        self.expect(
            lines
                .next()
                .is_some_and(|rest| rest.trim_matches([' ', '\t']).is_empty()),
        );
        self.expect(lines.next_back() == Some(name));
        // Inside `$(...)`, bash also ends the body at a line such as `EOF)`.
        self.expect(!lines.any(|line| line.starts_with(name)));

        if quoted.is_none() && text.contains(['$', '`', '\\']) {
            self.opaque = true;
            self.expect(!text.contains("\\\n"));
            self.guess_substitutions(text);
        }
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
