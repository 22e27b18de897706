//! Markdown as it shows, whole and in pieces.

use super::*;
use crate::{
    theme::Theme,
    transcript::{highlight::Highlighter, page::Part},
};

pub(super) fn show(pieces: &[Piece], width: usize) -> String {
    let theme = Theme::terminal();
    let mut look = Look {
        width,
        theme: &theme,
        part: Part::default(),
        is_open: false,
        expand_key: "",
        highlighter: &mut Highlighter::default(),
    };
    let lines = pieces
        .iter()
        .flat_map(|piece| lines(piece, theme.text, width, &mut look));
    line::shown(&Vec::from_iter(lines)).join("\n")
}

fn whole(text: &str, width: usize) -> String {
    let text = text.to_owned();
    show(
        &[Piece {
            text,
            ..Piece::default()
        }],
        width,
    )
}

#[test]
fn each_construct_shows_without_its_markup() {
    for (text, expected) in [
        (
            "# Title\r\nSome **bold** `code`.\r\n",
            "Title\n\nSome bold code.",
        ),
        ("- a\n  - b\n- [x] c\n\nd", "• a\n  ◦ b\n• [x] c\n\nd"),
        ("9. a\n\n9. b", "9. a\n\n10. b"),
        (
            "- one two three four five six seven",
            "• one two three four five six\n  seven",
        ),
        ("> a\n>\n> b", "▎ a\n▎\n▎ b"),
        (
            "[docs](http://a.b) <http://c.d>",
            "docs (http://a.b) http://c.d",
        ),
        ("Vec<String> in ~a~ ~~b~~", "Vec<String> in ~a~ b"),
        ("```\n a\n\nb\n``", "│  a\n│\n│ b"),
        ("a&#27;[2Jb&#10;c [d](&#7;)", "a[2Jb c d ()"),
        ("|a|bb|\n|-|-:|\n|語語|1|", "a     bb\n────  ──\n語語   1"),
    ] {
        let shown = whole(text, 30);
        assert!(!shown.contains(['\x1b', '\x07']), "{shown:?}");
        assert_eq!(shown, expected, "{text:?}");
    }
}

#[test]
fn names_sums_and_globs_keep_their_marks() {
    for text in [
        "pkg/__init__.py and __main__",
        "2*3*4",
        "a*b + c*d",
        "2**8 or 2**16",
        "src/*.rs and lib/*.rs",
        "a/**/b and c/**/d",
    ] {
        assert_eq!(whole(text, 60), text);
    }
    let styled = "*a* **b**/**c** **/help** __two words__ **un**do 語*語*語";
    assert_eq!(whole(styled, 60), "a b/c /help two words undo 語語語");
}

#[test]
fn a_table_wraps_its_cells_and_then_becomes_records() {
    let table = "|Name|Use|\n|-|-|\n|read|Shows the lines of a file|\n|bash|Runs|";
    let wrapped =
        "Name  Use\n────  ───────────────\nread  Shows the lines\n      of a file\n\nbash  Runs";
    assert_eq!(whole(table, 21), wrapped);
    let records = "Name: read\nUse: Shows the\nlines of a\nfile\n\nName: bash\nUse: Runs";
    assert_eq!(whole(table, 14), records);
}

#[test]
fn the_cuts_between_pieces_do_not_show() {
    let many = |line: &str| String::from_iter((1..900).map(|n| line.replace('N', &n.to_string())));
    for text in [
        many("A line, été N.\n"),
        many("## Part N\n\nText.\n\n- a\n- b\n\n```\ncode\n\n```\n"),
        many("N. item\n"),
        many("- item N\n\n"),
        many("> quoted N\n"),
        format!("- outer\n{}- last", many("  - inner N\n")),
        format!("Before.\n````\n{}````\nAfter.", many("# N\n\n```\n")),
        format!(
            "1. a\n   - b\n     ```\n{}     ```\n2. c",
            many("     *N*\n")
        ),
    ] {
        let (mut at_once, mut streamed) = (Vec::new(), Vec::new());
        pieces::extend(&mut at_once, &text);
        text.split_inclusive(' ')
            .for_each(|word| pieces::extend(&mut streamed, word));
        assert!(at_once.len() > 1);
        let expected = whole(&text, 60);
        for pieces in [at_once, streamed] {
            let shown = show(&pieces, 60);
            let mut rows = shown.lines().zip(expected.lines()).enumerate();
            assert_eq!(rows.find(|(_, (a, b))| a != b), None, "{:?}", &text[..30]);
            assert_eq!(shown.len(), expected.len());
        }
    }
}

#[test]
fn a_long_table_repeats_its_head_and_keeps_every_row() {
    let mut pieces = Vec::new();
    pieces::extend(
        &mut pieces,
        &format!("|a|b|\n|-|-|\n{}", "|one|two|\n".repeat(1000)),
    );
    let shown = show(&pieces, 60);
    assert_eq!(shown.matches("one  two").count(), 1000);
    assert_eq!(shown.matches("a    b").count(), pieces.len());
}

#[test]
fn markup_that_never_ends_loses_no_text() {
    for unit in [
        "> ",
        "- ",
        "```",
        "| ",
        "*[",
        "1. \n   ",
        "\t",
        "> - ```\n",
        "語",
    ] {
        let mut pieces = Vec::new();
        pieces::extend(&mut pieces, &unit.repeat(3000));
        let own = pieces.iter().map(|piece| &piece.text[piece.reopening..]);
        assert_eq!(own.collect::<String>(), unit.repeat(3000));
        show(&pieces, 40);
    }
}
