//! Removes the quotes from a word, and tells whether the shell would expand it.

use tree_sitter::Node;

use super::script::Script;

/// What ends a word, or starts a quote or an expansion, unless it is escaped.
const SPECIAL: &str = "'\"`$;&|<>()";
/// The parameters whose name is one sign.
const SIGNS: &str = "*@?!#-$";

pub(super) struct Word {
    /// Without quotes. Expansions stay as they were written.
    pub(super) text: String,
    /// Whether the shell would use the text as it is, a leading `~/` aside.
    pub(super) literal: bool,
    /// Whether it starts with a `~` that stands for the home folder.
    pub(super) from_home: bool,
}

impl Script<'_> {
    /// A word that must not run on into the next.
    pub(super) fn whole_word(&mut self, node: Node) -> Word {
        let next = self.char_after(node);
        self.expect(next.is_none_or(|next| " \t\n;&|<>)".contains(next)) || self.continues(node));
        self.expect(!self.text(node).starts_with('#'));
        self.word(node)
    }

    fn continues(&self, node: Node) -> bool {
        self.between(node.end_byte(), node.end_byte() + 2) == "\\\n"
    }

    pub(super) fn word(&mut self, node: Node) -> Word {
        let written = self.text(node);
        let from_home = written == "~" || written.starts_with("~/");
        let other_tilde =
            written.starts_with('~') || written.contains("=~") || written.contains(":~");
        let mut word = Word {
            text: String::new(),
            literal: from_home || !other_tilde,
            from_home,
        };
        self.piece(node, &mut word);
        word
    }

    fn piece(&mut self, node: Node, word: &mut Word) {
        let written = self.text(node);
        match node.kind() {
            "command_name" | "concatenation" | "variable_assignment" => self.joined(node, word),
            "word" | "number" | "variable_name" | "=" | "+=" | "==" if node.child_count() == 0 => {
                self.unquoted(written, word);
            }
            "raw_string" => word.text += self.inside_quotes(written, '\''),
            "string" => self.double_quoted(node, word),
            "$" if self.char_after(node).is_none_or(char::is_whitespace) => {
                self.expect(written == "$");
                word.text.push('$');
            }
            "ansi_c_string" => {
                // The grammar takes the end of `$'\\'` for an escaped quote.
                self.expect(!written.contains("\\\\'"));
                self.opaque = true;
                word.literal = false;
                word.text += written.trim_start_matches('$').trim_matches('\'');
            }
            _ => {
                self.expect(!written.starts_with(char::is_whitespace));
                self.expansion(node, word);
            }
        }
    }

    fn joined(&mut self, node: Node, word: &mut Word) {
        let mut end = node.start_byte();
        for child in node.children(&mut node.walk()) {
            self.expect(child.start_byte() == end);
            self.piece(child, word);
            end = child.end_byte();
        }
        self.expect(node.end_byte() == end);
    }

    fn unquoted(&mut self, written: &str, word: &mut Word) {
        let mut characters = written.chars();
        while let Some(character) = characters.next() {
            if character == '\\' {
                let escaped = characters.next().filter(|&escaped| escaped != '\n');
                self.expect(escaped.is_some());
                word.text.extend(escaped);
                continue;
            }
            self.expect(!character.is_whitespace() && !SPECIAL.contains(character));
            word.literal &= !"*?[{".contains(character);
            word.text.push(character);
        }
    }

    fn inside_quotes<'w>(&mut self, written: &'w str, quote: char) -> &'w str {
        let inside = written
            .strip_prefix(quote)
            .and_then(|rest| rest.strip_suffix(quote));
        self.expect(inside.is_some());
        inside.unwrap_or(written)
    }

    fn double_quoted(&mut self, node: Node, word: &mut Word) {
        self.inside_quotes(self.text(node), '"');
        let mut end = node.start_byte() + 1;
        for child in node.named_children(&mut node.walk()) {
            if child.kind() != "string_content" {
                self.quoted_text(self.between(end, child.start_byte()), word);
                self.expansion(child, word);
                end = child.end_byte();
            }
        }
        self.quoted_text(self.between(end, node.end_byte().saturating_sub(1)), word);
    }

    /// Text between double quotes in which the grammar saw no expansion.
    fn quoted_text(&mut self, written: &str, word: &mut Word) {
        let mut characters = written.chars().peekable();
        while let Some(character) = characters.next() {
            match (character, characters.peek().copied()) {
                ('\\', Some('\n')) => _ = characters.next(),
                ('\\', Some('$' | '`' | '"' | '\\')) => word.text.extend(characters.next()),
                (_, next) => {
                    let expands = character == '$' && next.is_some_and(starts_expansion);
                    let escapes = character == '\\' && next.is_none();
                    self.expect(!expands && !escapes && character != '`' && character != '"');
                    word.text.push(character);
                }
            }
        }
    }

    fn expansion(&mut self, node: Node, word: &mut Word) {
        word.literal = false;
        word.text += self.text(node);
        // Between quotes, the grammar counts the blanks before an expansion as part of it.
        let written = self.text(node).trim_start();
        match node.kind() {
            "simple_expansion" => self.expect(written.strip_prefix('$').is_some_and(is_parameter)),
            "expansion" if is_braced_parameter(written) => {}
            "command_substitution" if written.starts_with("$(") => _ = self.sequence(node),
            "command_substitution" => {
                // Backticks nest by escapes, and end at the next one whatever is quoted.
                self.guess(written);
                self.unlisted(node);
            }
            "expansion" | "arithmetic_expansion" => {
                self.guess_substitutions(written);
                self.unlisted(node);
            }
            "subshell" => {
                self.opaque = true;
                self.statement(node);
            }
            _ => self.unlisted(node),
        }
    }

    /// For text in which the grammar overlooks some substitutions.
    pub(super) fn guess_substitutions(&mut self, text: &str) {
        for line in text.lines() {
            if let Some(start) = line.find("$(").into_iter().chain(line.find('`')).min() {
                self.guess(&line[start..]);
            }
        }
    }
}

fn starts_expansion(next: char) -> bool {
    next.is_alphanumeric() || "_{([\\".contains(next) || SIGNS.contains(next)
}

fn is_parameter(name: &str) -> bool {
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    !name.is_empty() && (is_name || (name.len() == 1 && SIGNS.contains(name)))
}

fn is_braced_parameter(written: &str) -> bool {
    let name = written
        .strip_prefix("${")
        .and_then(|rest| rest.strip_suffix('}'));
    name.is_some_and(is_parameter)
}
