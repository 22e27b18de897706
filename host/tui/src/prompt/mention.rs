//! The `@path` and `@"path with spaces"` in a draft.

use std::{iter, ops::Range};

use agent_protocol::image;
use url::Url;

/// At the end of a mention, these belong to the sentence.
const PUNCTUATION: [char; 12] = ['.', ',', ';', ':', '!', '?', ')', ']', '}', '\'', '"', '`'];

pub(crate) struct Mention {
    /// From the `@` on.
    pub(crate) bytes: Range<usize>,
    quoted: String,
    /// What follows the quotes, if there are any.
    bare: String,
}

impl Mention {
    /// `text[start..]` starts with `@`.
    fn read(text: &str, start: usize) -> Self {
        let rest = &text[start + 1..];
        let (quoted, rest) = rest
            .strip_prefix('"')
            .map_or((String::new(), rest), unquote);
        let bare = rest.split(ends_bare_path).next().unwrap_or_default();
        Self {
            bytes: start..text.len() - rest.len() + bare.len(),
            quoted,
            bare: bare.to_owned(),
        }
    }

    /// All of it, for one that is still being typed.
    pub(crate) fn query(&self) -> String {
        self.quoted.clone() + &self.bare
    }

    pub(crate) fn path(&self) -> String {
        self.quoted.clone() + without_ending(&self.bare)
    }
}

/// What is inside the quotes, and what follows. The end of the line closes them too.
fn unquote(text: &str) -> (String, &str) {
    let mut inside = String::new();
    let mut characters = text.char_indices().peekable();
    while let Some((place, character)) = characters.next() {
        match character {
            '"' => return (inside, &text[place + 1..]),
            '\n' => return (inside, &text[place..]),
            '\\' => {
                let escaped = characters.next_if(|(_, next)| matches!(next, '"' | '\\'));
                inside.push(escaped.map_or('\\', |(_, escaped)| escaped));
            }
            other => inside.push(other),
        }
    }
    (inside, "")
}

fn ends_bare_path(character: char) -> bool {
    character.is_whitespace() || "，。、；：！？）".contains(character)
}

/// Drops punctuation, and a place such as `:12:5`.
fn without_ending(path: &str) -> &str {
    let path = path.trim_end_matches(PUNCTUATION);
    let is_place = |text: &str| text.chars().all(|c| c.is_ascii_digit() || ":-".contains(c));
    match path.split_once(':') {
        Some((file, place)) if is_place(place) => file,
        _ => path,
    }
}

pub(crate) fn all(text: &str) -> impl Iterator<Item = Mention> {
    let mut searched = 0;
    iter::from_fn(move || {
        let mut starts = text[searched..]
            .match_indices('@')
            .map(|(at, _)| searched + at);
        // As in an address, or in a path that has an `@` of its own.
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || "_./\\@".contains(c);
        let start = starts.find(|&start| !text[..start].ends_with(is_in_word))?;
        let mention = Mention::read(text, start);
        searched = mention.bytes.end;
        Some(mention)
    })
}

pub(crate) fn paths(text: &str) -> Vec<String> {
    let paths = all(text).map(|mention| mention.path());
    paths.filter(|path| !path.is_empty()).collect()
}

/// The mention that ends at the caret. An open quote takes in nothing after the caret.
pub(crate) fn being_typed(text: &str, caret: usize) -> Option<Mention> {
    let (before, after) = text.split_at(caret);
    let mention = all(before).last()?;
    let is_last = after.is_empty() || after.starts_with(ends_bare_path);
    (mention.bytes.end == caret && is_last).then_some(mention)
}

pub(crate) fn write(path: &str) -> String {
    match path.contains(ends_bare_path) || path.starts_with('"') || without_ending(path) != path {
        true => format!("@\"{}\"", path.replace('\\', r"\\").replace('"', "\\\"")),
        false => format!("@{path}"),
    }
}

/// Mentions of the images that were dropped on the terminal, if that is all that `pasted` is.
///
/// Terminals paste a dropped file's path as a shell would read it, or as a URL, or as it is.
pub(crate) fn of_dropped_images(pasted: &str) -> Option<String> {
    let pasted = pasted.trim();
    let mentions = |words: Vec<String>| -> Option<String> {
        let paths = words.into_iter().map(image_path);
        paths.map(|path| Some(write(&path?) + " ")).collect()
    };
    let whole = || mentions(vec![pasted.to_owned()]).filter(|_| !pasted.contains('\n'));
    let mentions = shlex::split(pasted).and_then(mentions).or_else(whole);
    mentions.filter(|mentions| !mentions.is_empty())
}

fn image_path(word: String) -> Option<String> {
    let path = match word.starts_with("file://") {
        true => Url::parse(&word)
            .ok()?
            .to_file_path()
            .ok()?
            .to_str()?
            .to_owned(),
        false => word,
    };
    let is_whole = path.starts_with('/') || path.starts_with("~/");
    (is_whole && image::is_named_as_one(&path)).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_is_told_from_the_sentence_around_it() {
        let cases: [(&str, &[&str]); 7] = [
            ("@a.rs, (@b.rs) and `@src/`.", &["a.rs", "b.rs", "src/"]),
            ("ada@example.com @ @@ types/@node", &["@"]),
            ("@a.rs:12:5: @b.rs:3-9 @c:d", &["a.rs", "b.rs", "c:d"]),
            (
                "@\"my @notes.txt\"? @\"my dir/\"a.txt",
                &["my @notes.txt", "my dir/a.txt"],
            ),
            ("@\"never closed\nnext", &["never closed"]),
            ("请看@说明.md，然后", &["说明.md"]),
            ("@../a @.env", &["../a", ".env"]),
        ];
        for (text, expected) in cases {
            assert_eq!(paths(text), expected, "{text}");
        }
    }

    #[test]
    fn any_path_reads_back_as_it_was_written() {
        for path in [
            "a.rs",
            "a b",
            "a(1)",
            "\"a\"",
            r"a \",
            "a:1",
            "a\u{202f}b",
            "甲，乙",
        ] {
            assert_eq!(paths(&format!("see {}.", write(path))), [path]);
        }
    }

    #[test]
    fn dropped_images_are_known_however_the_terminal_quotes_them() {
        for (pasted, mentions) in [
            (r"/a/my\ shot.PNG ", Some("@\"/a/my shot.PNG\" ")),
            ("'/a/my shot.png'", Some("@\"/a/my shot.png\" ")),
            ("/a/Ada's shot.png", Some("@\"/a/Ada's shot.png\" ")),
            ("file:///a/my%20shot.png\n", Some("@\"/a/my shot.png\" ")),
            ("/a.png\n/b.jpg", Some("@/a.png @/b.jpg ")),
            ("/a/notes.txt", None),
            ("logo.png", None),
            ("see /a.png", None),
            (" ", None),
        ] {
            assert_eq!(of_dropped_images(pasted).as_deref(), mentions, "{pasted}");
        }
    }
}
