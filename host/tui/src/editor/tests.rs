use super::*;

const TAG: &str = "[a tag]";

/// `|` marks the caret. Keys are written as in Emacs, with spaces between them.
fn after(start: &str, keys: &str) -> String {
    let mut editor = Editor::new("");
    editor.set_tags(vec![TAG.to_owned()]);
    editor.paste(&start.replace('|', ""));
    editor.text.move_to(start.find('|').unwrap());
    editor.fit(13);
    for key in keys.split(' ') {
        let (modifiers, name) = match key.split_once('-') {
            Some(("C", name)) => (CTRL, name),
            Some(("M", name)) => (ALT, name),
            _ => (KeyModifiers::NONE, key),
        };
        let code = match name {
            "DEL" => KeyCode::Backspace,
            "SPC" => KeyCode::Char(' '),
            letter => KeyCode::Char(letter.parse().unwrap()),
        };
        editor.on_key(KeyEvent::new(code, modifiers));
    }
    let mut text = editor.text();
    text.insert(editor.caret(), '|');
    text
}

#[test]
fn keys_do_what_they_do_in_a_shell() {
    for (start, keys, end) in [
        ("a\nb c|d\ne", "C-a", "a\n|b cd\ne"),
        ("a\nb |cd\ne", "C-e", "a\nb cd|\ne"),
        ("a\nb|", "M-<", "|a\nb"),
        ("src/main.rs |", "M-b M-b", "src/|main.rs "),
        ("|  one, two", "M-f M-d", "  one|"),
        ("see src/a.rs |", "C-w", "see |"),
        ("see src/a.rs|", "M-DEL", "see src/a.|"),
        ("a|b\nc", "C-k C-k", "a|c"),
        ("a\nb|c", "C-u C-u", "a|c"),
        ("one two three|", "C-w C-w C-a C-y", "two three|one "),
        ("a b|", "C-w C-k C-y", "a b|"),
        ("|", "DEL C-d C-w C-k C-u C-y C-p C-n", "|"),
    ] {
        assert_eq!(after(start, keys), end, "{keys} in {start:?}");
    }
}

#[test]
fn undo_goes_a_word_or_a_run_of_erasing_at_a_time() {
    for (start, keys, end) in [
        ("|", "a b SPC c d C-_", "ab |"),
        ("|", "a b SPC c d C-_ C-_ M-_", "ab |"),
        ("abc|", "DEL DEL C-_", "abc|"),
        ("|", "a C-_ b M-_", "b|"),
    ] {
        assert_eq!(after(start, keys), end, "{keys} in {start:?}");
    }
}

#[test]
fn a_grapheme_or_a_tag_is_never_split() {
    for (start, keys, end) in [
        ("a👩‍💻|", "DEL", "a|"),
        ("|e\u{301}x", "C-f", "e\u{301}|x"),
        ("x[a tag]|", "DEL", "x|"),
        ("x [a tag]|", "C-w C-y C-y", "x [a tag][a tag]|"),
        ("|[a tag]x", "C-d", "|x"),
        ("|[a tag]x", "M-f", "[a tag]|x"),
        ("[a tag]\nabc|", "C-p", "|[a tag]\nabc"),
    ] {
        assert_eq!(after(start, keys), end, "{keys} in {start:?}");
    }
}

#[test]
fn up_and_down_follow_the_rows_on_screen_and_keep_their_column() {
    for (start, keys, end) in [
        ("abc|d\n\nefgh", "C-n C-n", "abcd\n\nefg|h"),
        ("one two three|", "C-p", "one t|wo three"),
        ("one abcdefghi|", "C-p", "one| abcdefghi"),
        ("日本語\nabc|", "C-p", "日|本語\nabc"),
    ] {
        assert_eq!(after(start, keys), end, "{keys} in {start:?}");
    }
}

#[test]
fn rows_break_between_words_and_lose_nothing() {
    let cases: [(&str, &[&str]); 6] = [
        ("one two three", &["one two ", "three"]),
        ("abcdefghijklm", &["abcdefghij", "klm"]),
        ("abcdefghij ", &["abcdefghij ", ""]),
        ("a 日本語のテキスト", &["a 日本語の", "テキスト"]),
        ("123456789👩‍💻x", &["123456789", "👩‍💻x"]),
        ("\t\t\ta\n", &["\t\t", "\ta", ""]),
    ];
    for (text, expected) in cases {
        let rows = Rows::new(text, 10);
        let rows = Vec::from_iter(rows.all().iter().map(|row| &text[row.clone()]));
        assert_eq!(rows, expected, "{text:?}");
    }
}
