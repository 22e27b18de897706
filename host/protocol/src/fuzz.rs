//! Fuzzes the cleaning of text, and the reading of keys and commands.

use crate::{Key, split_command, text};

#[test]
fn no_control_character_is_left_in_text_to_show() {
    let samples = [
        "\x1b[1;31mred\x1b[0m\tplain\r\n10%\r20%\n",
        "\x1b]52;c;aGk=\x07 \x1b]8;;https://a.example\x1b\\link \u{9b}2J \x1bPq\x1b\\",
        "a\u{202e}b\u{2066}c\x08\x7f ```sh",
    ];
    let is_unsafe = |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{202e}';
    agent_fuzz::text(&samples, |input| {
        let shown = text::printable(input);
        assert!(!shown.contains(is_unsafe));
        assert_eq!(shown.matches('\n').count(), input.matches('\n').count());
        assert_eq!(text::printable(&shown), shown);
        assert!(!text::spelled_out(input).contains(is_unsafe));
        assert!(text::headline(input).chars().count() <= 60);
    });
}

#[test]
fn a_key_or_a_command_is_read_or_refused() {
    agent_fuzz::text(&["ctrl+k", "Alt+X", "f12", "/model a:b c"], |input| {
        _ = split_command(input);
        if let Ok(key) = Key::try_from(input.to_owned()) {
            let stored = serde_json::to_value(key).unwrap();
            assert_eq!(serde_json::from_value::<Key>(stored).unwrap(), key);
        }
    });
}
