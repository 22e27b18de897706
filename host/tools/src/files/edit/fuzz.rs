//! Fuzzes the loose matching of an edit's text.

use agent_system::redaction::Redactor;
use bstr::ByteSlice;

use super::{Text, replace_loosely};

#[test]
fn a_loose_edit_changes_only_blanks_when_its_texts_are_the_same() {
    // The file, a bar, and the text to find.
    let samples = [
        "\u{feff}fn a() {\r\n\tb(\t1);\r\n}\r\n|    b(    1);\n}",
        "if a:\n        b\n    c\n|\t\tb\n\tc",
        "one\ntwo é three\nfour\n|two e three\nfour",
    ];
    let solid = |text: &[u8]| text.replace(" ", "").replace("\t", "");
    agent_fuzz::bytes(&samples, |input| {
        let Some((file, old)) = input.split_once_str("|").filter(|(_, old)| !old.is_empty()) else {
            return;
        };
        match replace_loosely(&Text::new(file), old, old, Redactor::for_logs()) {
            Ok((after, _)) => assert_eq!(solid(&after), solid(file)),
            Err(advice) => assert!(advice.contains("old_text")),
        }
    });
}
