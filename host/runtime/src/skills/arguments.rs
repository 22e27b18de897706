//! Puts what the user typed in the place of `$ARGUMENTS` and its kin.

pub(super) struct Arguments<'a> {
    pub(super) typed: &'a str,
    /// Those of the first words, for `$name`.
    pub(super) names: &'a [String],
    /// The values of `${NAME}`.
    pub(super) variables: &'a [(&'a str, String)],
}

impl<'a> Arguments<'a> {
    /// In one pass, so that no argument is itself filled in. If the body has no place for the
    /// arguments, they follow it.
    pub(super) fn fill(&self, body: &str) -> String {
        let words = words(self.typed);
        // Files are written both ways, and only those that count from 0 have a `$0`.
        let counts_from_zero = body.match_indices("$0").any(|(at, _)| {
            let is_escaped = body[..at].ends_with('\\');
            !is_escaped && position(&body[at + 1..]).is_some_and(|(number, _)| number == 0)
        });
        let first = usize::from(!counts_from_zero);
        let (mut text, mut rest, mut is_placed) = (String::new(), body, false);
        while let Some((before, after)) = rest.split_once('$') {
            text += before;
            rest = after;
            if let Some((value, after)) = self.variable(after) {
                text += value;
                rest = after;
            } else if let Some((value, after)) = self.argument(after, &words, first) {
                if before.ends_with('\\') {
                    text.pop();
                    text.push('$');
                } else {
                    text += value;
                    (rest, is_placed) = (after, true);
                }
            } else {
                text.push('$');
            }
        }
        text += rest;
        if !is_placed && !self.typed.is_empty() {
            text += &format!("\n\nARGUMENTS: {}", self.typed);
        }
        text
    }

    /// The value of the one that `text` starts with, and the text after it.
    fn variable<'t>(&self, text: &'t str) -> Option<(&'a str, &'t str)> {
        let (name, after) = text.strip_prefix('{')?.split_once('}')?;
        let (_, value) = self.variables.iter().find(|(known, _)| *known == name)?;
        Some((value.as_str(), after))
    }

    /// Likewise. A number with no word stays as it is, since it may be a price or a shell's.
    fn argument<'t>(
        &self,
        text: &'t str,
        words: &[&'a str],
        first: usize,
    ) -> Option<(&'a str, &'t str)> {
        let word = |index: usize| words.get(index).copied();
        if let Some((number, after)) = position(text) {
            return Some((word(number.checked_sub(first)?)?, after));
        }
        if let Some((index, after)) = text.strip_prefix("ARGUMENTS[").and_then(position) {
            return Some((word(index).unwrap_or_default(), after.strip_prefix(']')?));
        }
        let after = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let value = match &text[..text.len() - after.len()] {
            "ARGUMENTS" => self.typed,
            name => word(self.names.iter().position(|it| it == name)?).unwrap_or_default(),
        };
        Some((value, after))
    }
}

/// The whole number that `text` starts with, and the text after it. `1.50` has none.
fn position(text: &str) -> Option<(usize, &str)> {
    let after = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let decimals = after.strip_prefix(['.', ',']);
    let goes_on = decimals.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let number = text[..text.len() - after.len()].parse().ok()?;
    (!goes_on).then_some((number, after))
}

/// Quotes around words keep them together. Unlike a shell, this lets `don't` and `#12` be words.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let quoted = |quote: char| rest.strip_prefix(quote)?.split_once(quote);
        let (word, after) = (quoted('"').or_else(|| quoted('\'')))
            .or_else(|| rest.split_once(char::is_whitespace))
            .unwrap_or((rest, ""));
        words.push(word);
        rest = after.trim_start();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_placeholder_gets_its_part_of_what_was_typed() {
        for (body, typed, expected) in [
            ("Fix $ARGUMENTS.", "a 'b c'", "Fix a 'b c'."),
            ("Fix $ARGUMENTS.", "", "Fix ."),
            ("$2, $1.", "#12 \"b c\"", "b c, #12."),
            ("$0 $1", "don't stop", "don't stop"),
            ("$ARGUMENTS[1]|$ARGUMENTS[2]", "a b", "b|"),
            ("$issue on $branch $other", "7 main", "7 on main $other"),
            ("$1 $2", "$2 ${DIR}", "$2 ${DIR}"),
            ("$1: $1.50 $0.99 $3 \\$1 $", "a", "a: $1.50 $0.99 $3 $1 $"),
            ("In ${DIR} ${X}", "a", "In /here ${X}\n\nARGUMENTS: a"),
        ] {
            let arguments = Arguments {
                typed,
                names: &["issue".to_owned(), "branch".to_owned()],
                variables: &[("DIR", "/here".to_owned())],
            };
            assert_eq!(arguments.fill(body), expected, "{body}");
        }
    }
}
