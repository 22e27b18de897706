//! Markdown files that start with `key: value` lines between two rows of `---`.
//!
//! Those lines are meant as YAML, but many published files are not valid YAML: a description has
//! a colon, or runs on over lines. So this reads what the writer meant, and is no YAML parser.

use std::collections::BTreeMap;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum FrontMatterError {
    #[error("its front matter never ends; put a line of `---` after the last key")]
    Unclosed,
    #[error("line {0} is not `key: value`; mend it, or start it with `#`")]
    NoKey(usize),
    #[error("line {0} repeats a key; keep one of the two")]
    Repeated(usize),
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Document {
    /// The lines of each value, by the key as [`plain`] gives it.
    fields: BTreeMap<String, Vec<String>>,
    pub(crate) body: String,
}

impl Document {
    /// A file with no front matter is all body.
    pub(crate) fn parse(text: &str) -> Result<Self, FrontMatterError> {
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        let mut lines = lines
            .skip_while(|(line, _)| line.trim().is_empty())
            .peekable();
        let mut document = Self::default();
        if lines.next_if(|(line, _)| line.trim() == "---").is_some() {
            let mut head = Vec::new();
            loop {
                match lines.next().ok_or(FrontMatterError::Unclosed)? {
                    (line, _) if matches!(line.trim_end(), "---" | "...") => break,
                    line => head.push(line),
                }
            }
            document.fields = fields(&head)?;
        }
        let body = Vec::from_iter(lines.map(|(line, _)| line)).join("\n");
        document.body = body.trim().to_owned();
        Ok(document)
    }

    /// Refuses a file in which one of `limits`, the keys that take rights away, would be passed
    /// over. An error is a clause.
    pub(crate) fn parse_strictly(text: &str, limits: &[&str]) -> Result<Self, String> {
        let document = Self::parse(text).map_err(|error| error.to_string())?;
        match unread_limit(text, &document, limits) {
            None => Ok(document),
            Some(key) => Err(format!(
                "its `{key}` would have no effect; start the file with a line of `---`, and write \
                 `{key}:` below that, unquoted and unindented"
            )),
        }
    }

    /// An error is a clause.
    pub(crate) fn flag(&self, key: &str) -> Result<Option<bool>, String> {
        let flag = self.text(key).map(|text| match &*text.to_lowercase() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err(format!("its `{key}` must be true or false")),
        });
        flag.transpose()
    }

    /// Whether the key is there, with or without a value.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.fields.contains_key(&plain(key))
    }

    /// `None` where the key is absent or has no value. `maxTurns` also finds `max-turns`.
    pub(crate) fn text(&self, key: &str) -> Option<String> {
        let (first, rest) = self.fields.get(&plain(key))?.split_first()?;
        let rest = rest.iter().map(String::as_str);
        let text = match uncommented(first).trim_end_matches(['-', '+']) {
            "|" => Vec::from_iter(rest).join("\n"),
            ">" => Vec::from_iter(rest).join(" "),
            _ => {
                let rest = rest.filter(|line| !line.is_empty() && !line.starts_with('#'));
                let lines = Vec::from_iter([first.as_str()].into_iter().chain(rest));
                scalar(&lines.join(" "))
            }
        };
        let text = text.trim();
        (!matches!(text, "" | "~" | "null")).then(|| text.to_owned())
    }

    /// Takes `a, b`, `a b`, `[a, b]` and a `- a` on each line. An entry of a map comes as
    /// `key:value`. Only `[]` and `""` are empty lists.
    pub(crate) fn list(&self, key: &str) -> Option<Vec<String>> {
        let lines = self.fields.get(&plain(key))?.iter().map(|line| {
            let line = uncommented(line);
            line.strip_prefix("- ").unwrap_or(line).replace(": ", ":")
        });
        let text = Vec::from_iter(lines).join(",");
        let mut depth = 0_u32;
        let items = text.split(|c: char| {
            match c {
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && (c.is_whitespace() || ",[]{}\"'|>".contains(c))
        });
        let items = items.filter(|item| !matches!(*item, "" | "-" | "~" | "null"));
        let items = Vec::from_iter(items.map(str::to_owned));
        (!items.is_empty() || text.contains(['[', '"', '\''])).then_some(items)
    }
}

/// One that stands where front matter was meant, but that was not read as a key.
fn unread_limit<'a>(text: &str, document: &Document, limits: &[&'a str]) -> Option<&'a str> {
    let lines = Vec::from_iter(text.split(['\r', '\n']).map(str::trim));
    let is_rule = |line: &str| {
        let line = line.trim_start_matches('\u{feff}');
        !line.is_empty() && line.chars().all(|c| "-–—+".contains(c))
    };
    let rules = (0..lines.len()).filter(|&index| is_rule(lines[index]));
    let head = &lines[..rules.take(2).last()?];
    let keys = head.iter().filter_map(|line| {
        let key = line.split_once([':', '='])?.0;
        // A capital starts a sentence of the prompt.
        let key = key.trim_matches([' ', '"', '\'']);
        key.starts_with(char::is_lowercase).then(|| plain(key))
    });
    let keys = Vec::from_iter(keys);
    let is_unread = |limit: &&str| keys.contains(&plain(limit)) && !document.has(limit);
    limits.iter().copied().find(is_unread)
}

fn fields(head: &[(&str, usize)]) -> Result<BTreeMap<String, Vec<String>>, FrontMatterError> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_aside = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let first = head.iter().find(|(line, _)| !is_aside(line));
    let margin = first.map_or(0, |(line, _)| indent(line));
    let mut fields = BTreeMap::<String, Vec<String>>::new();
    let mut current = None;
    for &(line, number) in head {
        let is_key = |key: &str| {
            let is_part = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
            key.starts_with(char::is_alphabetic) && key.chars().all(is_part)
        };
        let field = line.split_once(':');
        let field = field.filter(|(key, _)| indent(line) <= margin && is_key(key.trim()));
        if let Some((key, value)) = field {
            let key = plain(key.trim());
            let earlier = fields.insert(key.clone(), vec![value.trim().to_owned()]);
            // A description's examples often hold lines such as `user: ...`, many times over.
            if earlier.is_some() && key.ends_with("tools") {
                return Err(FrontMatterError::Repeated(number));
            }
            current = Some(key);
        } else if let Some(lines) = current.as_ref().and_then(|key| fields.get_mut(key)) {
            lines.push(line.trim().to_owned());
        } else if !is_aside(line) {
            return Err(FrontMatterError::NoKey(number));
        }
    }
    Ok(fields)
}

fn plain(key: &str) -> String {
    key.replace(['-', '_'], "").to_lowercase()
}

fn uncommented(line: &str) -> &str {
    match line.starts_with('#') {
        true => "",
        false => line.split(" #").next().unwrap_or(line).trim(),
    }
}

fn scalar(text: &str) -> String {
    let text = text.trim();
    let between = |quote: char| {
        let (inside, after) = text.strip_prefix(quote)?.rsplit_once(quote)?;
        uncommented(after.trim()).is_empty().then_some(inside)
    };
    if let Some(inside) = between('"') {
        serde_json::from_str(&format!("\"{inside}\"")).unwrap_or_else(|_| inside.to_owned())
    } else if let Some(inside) = between('\'') {
        inside.replace("''", "'")
    } else {
        uncommented(text).to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(head: &str) -> Document {
        Document::parse(&format!("---\n{head}\n---\nBody.")).unwrap()
    }

    #[test]
    fn text_is_read_as_its_writer_meant_it() {
        for (head, expected) in [
            ("key: Use it: always", Some("Use it: always")),
            ("Key : plain # why", Some("plain")),
            ("key: \"a # \\\"b\\\"\" # why", Some("a # \"b\"")),
            ("key: 'it''s'", Some("it's")),
            ("key: \"a\" or \"b\" now", Some("\"a\" or \"b\" now")),
            (
                "key: >-\n  one\n  two: three\nother: x",
                Some("one two: three"),
            ),
            ("key: |\n  one\n  # two", Some("one\n# two")),
            ("# why\n  key: one\n    two\n  other: x", Some("one two")),
            ("key: one\n# why\nand so on", Some("one and so on")),
            ("key:\nother: x", None),
        ] {
            assert_eq!(parse(head).text("key").as_deref(), expected, "{head}");
        }
    }

    #[test]
    fn a_list_can_be_written_in_any_of_the_usual_ways() {
        for (head, expected) in [
            ("my-key: a, b", Some("a|b")),
            ("my_key: a b # c", Some("a|b")),
            ("myKey: [\"a\",\n  'b']", Some("a|b")),
            ("myKey:\n- a\n  # c\n- b(x y, z)", Some("a|b(x y, z)")),
            ("myKey:\n  a: false", Some("a:false")),
            ("myKey: []", Some("")),
            ("myKey: \"\"", Some("")),
            ("myKey:", None),
        ] {
            let list = parse(head).list("myKey").map(|items| items.join("|"));
            assert_eq!(list.as_deref(), expected, "{head}");
        }
    }

    #[test]
    fn how_a_file_was_saved_makes_no_difference() {
        let saved = Document::parse("\u{feff}\r\n--- \r\nkey: a\r\n---\r\n\r\nBody.\r\n");
        assert_eq!(saved, Ok(parse("key: a")));
        assert_eq!(Document::parse("A\n---\nB").unwrap().body, "A\n---\nB");
    }

    #[test]
    fn what_cannot_be_understood_is_an_error() {
        for (text, error) in [
            ("---\nkey: a\nBody.", FrontMatterError::Unclosed),
            ("---\n\nno key\n---", FrontMatterError::NoKey(3)),
            (
                "---\ntools: a\nTools: b\n---",
                FrontMatterError::Repeated(3),
            ),
        ] {
            assert_eq!(Document::parse(text), Err(error));
        }
    }
}
