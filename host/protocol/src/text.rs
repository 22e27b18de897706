//! Text from users, models, tools and plugins, made fit to show.

use serde_json::Value;

/// The text as a terminal would leave it, with no control character but line breaks and tabs.
///
/// Escape sequences are dropped, and of a line that carriage returns rewrote, the last form stays.
pub fn printable(text: &str) -> String {
    if !text.contains(is_control) {
        return text.to_owned();
    }
    let lines = text.split('\n').map(|line| {
        let mut forms = line.rsplit('\r').map(without_controls);
        forms.find(|form| !form.is_empty()).unwrap_or_default()
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn without_controls(line: &str) -> String {
    // The stripper drops tabs too.
    let cells: Vec<_> = line
        .split('\t')
        .map(strip_ansi_escapes::strip_str)
        .collect();
    cells.join("\t").replace(is_control, "")
}

/// As [`printable`], with a space for each line break and tab.
pub fn flattened(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// The text with each control character spelled out, for where hiding one could mislead.
pub fn spelled_out(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_control(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Includes the marks that reorder text, and excludes line breaks and tabs.
fn is_control(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        other => other.is_control(),
    }
}

/// A Markdown code block that nothing in `text` can end.
pub fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!(
        "{fence}{language}\n{}\n{fence}",
        text.trim_end_matches('\n')
    )
}

/// The start of the first line, for a title.
pub fn headline(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    shortened(&printable(line), 60)
}

/// At most `most` characters, of which the last shows that some are missing.
pub fn shortened(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text
            .chars()
            .take(most.saturating_sub(1))
            .chain(['…'])
            .collect(),
        None => text.to_owned(),
    }
}

/// A number of tokens, in short.
pub fn count(tokens: u64) -> String {
    let short = match tokens {
        ..1_000 => tokens.to_string(),
        1_000..999_950 => format!("{:.1}k", tokens as f64 / 1e3),
        _ => format!("{:.1}M", tokens as f64 / 1e6),
    };
    short.replace(".0", "")
}

/// A cost, with the decimals that a small one needs.
pub fn dollars(cost: f64) -> String {
    let decimals = if cost > 0.0 && cost < 0.01 { 4 } else { 2 };
    format!("${cost:.decimals$}")
}

/// Rows in columns, each as wide as its widest cell.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let lines = rows.iter().map(|row| {
        let cells = row.iter().zip(widths);
        let cells = Vec::from_iter(cells.map(|(cell, width)| format!("{cell:width$}")));
        cells.join("  ").replace('\n', " ").trim_end().to_owned()
    });
    Vec::from_iter(lines).join("\n")
}

/// One short line that says what a tool call is about, from its arguments.
pub fn call_summary(input: &Value) -> String {
    const LIMIT: usize = 200;
    let telling = [
        "command", "pattern", "path", "url", "query", "question", "task",
    ];
    let telling: Vec<_> = telling
        .iter()
        .filter_map(|key| input[key].as_str())
        .collect();
    let whole = match input {
        _ if !telling.is_empty() => telling.join(" "),
        Value::Object(fields) if fields.is_empty() => String::new(),
        other => other.to_string(),
    };
    let whole = whole.trim();
    let line: String = whole
        .chars()
        .take_while(|&c| c != '\n')
        .take(LIMIT)
        .collect();
    let ellipsis = if line.len() < whole.len() { " …" } else { "" };
    spelled_out(&line) + ellipsis
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn control_characters_are_resolved_or_dropped() {
        for (raw, shown) in [
            ("a\tb\nc", "a\tb\nc"),
            ("\x1b[31mred\x1b[0m\tx", "red\tx"),
            ("10%\r100%\r\ndone\r\n", "100%\ndone\n"),
            ("\x1b]52;c;aGk=\x07kept", "kept"),
            ("\x1b]0;never ended\nnext", "\nnext"),
            ("a\u{9b}b\u{202e}c\x7f\x08", "abc"),
        ] {
            assert_eq!(printable(raw), shown, "{raw:?}");
        }
    }

    #[test]
    fn spelling_out_hides_nothing() {
        assert_eq!(spelled_out("rm x\rls\x1b[2K é"), r"rm x\rls\u{1b}[2K é");
    }

    #[test]
    fn a_summary_is_one_line() {
        assert_eq!(call_summary(&json!({"command": "ls\nrm x"})), "ls …");
        assert_eq!(
            call_summary(&json!({"path": "src", "pattern": "fn"})),
            "fn src"
        );
        assert_eq!(call_summary(&json!({"name": "Ada"})), r#"{"name":"Ada"}"#);
        assert_eq!(call_summary(&json!({})), "");
    }
}
