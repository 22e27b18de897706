//! Reads JSON as small models write it. It never adds an ending: what was cut short is no value.

use serde_json::{Map, Value};

/// The one object that `text` is, apart from a code fence, stray closers or a second encoding.
pub(super) fn object(text: &str) -> Option<Map<String, Value>> {
    if let Ok(inner) = serde_json::from_str::<String>(text) {
        return object(&inner);
    }
    let (Value::Object(fields), rest) = leading(unfenced(text))? else {
        return None;
    };
    after_closers(rest).is_empty().then_some(fields)
}

/// What a code fence around all of `text` holds, or else `text`.
pub(super) fn unfenced(text: &str) -> &str {
    let text = text.trim();
    let inside = text
        .strip_prefix("```")
        .and_then(|it| it.strip_suffix("```"));
    let is_label = |character: char| character.is_ascii_alphabetic() || character == '_';
    inside.map_or(text, |inside| inside.trim_start_matches(is_label).trim())
}

pub(super) fn after_closers(text: &str) -> &str {
    text.trim_start_matches(|it: char| it.is_whitespace() || "}],;".contains(it))
}

/// The object or array that `text` starts with, and the text after it.
pub(super) fn leading(text: &str) -> Option<(Value, &str)> {
    let mut rest = Some(text.trim_start()).filter(|rest| rest.starts_with(['{', '[']))?;
    let (mut strict, mut depth) = (String::new(), 0);
    loop {
        let (token, after) = token(rest)?;
        match token.as_str() {
            "{" | "[" => depth += 1,
            "}" | "]" => {
                depth -= 1;
                strict.truncate(strict.trim_end_matches([',', ' ']).len());
            }
            _ => {}
        }
        // The space keeps two numbers from becoming one.
        strict.extend([&token, " "]);
        if depth == 0 {
            return Some((serde_json::from_str(&strict).ok()?, after));
        }
        rest = after.trim_start();
    }
}

/// The first token as JSON would write it, and the text after it.
fn token(text: &str) -> Option<(String, &str)> {
    let first = text.chars().next()?;
    if let Some(comment) = text.strip_prefix("//") {
        return Some((String::new(), comment.split_once('\n')?.1));
    }
    if "{}[]:,".contains(first) {
        return Some((first.to_string(), &text[1..]));
    }
    if matches!(first, '"' | '\'') {
        let (string, rest) = string(&text[1..], first)?;
        return Some((string, rest));
    }
    let end = text.find(|it: char| !it.is_alphanumeric() && !"_-+.".contains(it))?;
    let (word, rest) = text.split_at(end);
    let token = match word {
        "" => return None,
        _ if rest.trim_start().starts_with(':') => format!("\"{word}\""),
        "True" | "False" => word.to_lowercase(),
        "None" => "null".to_owned(),
        _ => word.to_owned(),
    };
    Some((token, rest))
}

/// `text` follows the opening `quote`.
fn string(text: &str, quote: char) -> Option<(String, &str)> {
    let mut characters = text.chars();
    // Each with whether a backslash came before it.
    let mut read = Vec::new();
    loop {
        match characters.next()? {
            '\\' => read.push((true, characters.next()?)),
            character if character == quote => break,
            character => read.push((false, character)),
        }
    }
    // Beside `\d`, a `\b` belongs to a regex too, and is no backspace.
    let is_odd = |&(escaped, it): &(bool, char)| escaped && !"\"'\\/bfnrtu".contains(it);
    let escapes = if read.iter().any(is_odd) {
        "\\/nrtu"
    } else {
        "\\/bfnrtu"
    };
    let mut strict = String::from('"');
    for (escaped, character) in read {
        match character {
            '"' => strict += "\\",
            '\'' => {}
            _ if escaped && escapes.contains(character) => strict += "\\",
            _ if escaped => strict += "\\\\",
            _ => {}
        }
        if character < ' ' {
            strict += &format!("\\u{:04x}", u32::from(character));
        } else {
            strict.push(character);
        }
    }
    Some((strict + "\"", characters.as_str()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cases() -> [(&'static str, Value); 9] {
        [
            (
                r#"{"a": [1, 2,], "b": "x,",}"#,
                json!({ "a": [1, 2], "b": "x," }),
            ),
            (r#"{'a': 'it\'s "x"'}"#, json!({ "a": "it's \"x\"" })),
            ("{a: True, b_c: None}", json!({ "a": true, "b_c": null })),
            ("{\"a\": \"x\n\ty}\"}", json!({ "a": "x\n\ty}" })),
            (r#"{"a": "\bx\d+\.\n"}"#, json!({ "a": "\\bx\\d+\\.\n" })),
            (r#"{"a": "é\u00e9\\", }"#, json!({ "a": "éé\\" })),
            ("{\"a\": -1.5e3 // Why.\n}", json!({ "a": -1500.0 })),
            ("```json\r\n{\"a\": {}}\r\n```", json!({ "a": {} })),
            (r#""{\"a\": 1}""#, json!({ "a": 1 })),
        ]
    }

    #[test]
    fn malformed_json_that_is_complete_is_read() {
        for (text, expected) in cases() {
            assert_eq!(object(text).map(Value::Object), Some(expected), "{text}");
        }
        assert_eq!(object("{}}\n"), Some(Map::new()));
    }

    #[test]
    fn json_that_is_cut_short_anywhere_is_never_completed() {
        for (text, _) in cases() {
            for (end, _) in text.char_indices() {
                assert_eq!(object(&text[..end]), None, "{}", &text[..end]);
            }
        }
    }

    #[test]
    fn json_with_two_readings_is_not_guessed_at() {
        for text in [
            r#"{"command": "echo "}" && ls"}"#,
            r#"{"command": "echo "a""}"#,
            r#"{"a": 1}{"a": 2}"#,
            r#"{"a": 1 2}"#,
            r#"{"a": rm}"#,
            r#"{"a": [1}}"#,
            "[1]",
        ] {
            assert_eq!(object(text), None, "{text}");
        }
    }
}
