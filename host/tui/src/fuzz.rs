//! Fuzzes the reading of diffs and mentions, and the wrapping of text.

use agent_protocol::text::printable;

use crate::{diff, prompt::mention, theme::Theme, wrap};

#[test]
fn a_diff_fits_its_width() {
    let samples = ["@@ -1,2 +1,3 @@\n a\n-b c.d\t語\n+b e.d\t語\n+\n@@ -9 +10 @@\n-e\n\\ End\n"];
    let theme = Theme::terminal();
    agent_fuzz::text(&samples, |input| {
        let input = printable(input);
        diff::rows(&input, 1, &theme).for_each(drop);
        assert!(diff::rows(&input, 40, &theme).all(|row| wrap::width(&row.to_string()) <= 40));
    });
}

#[test]
fn wrapping_loses_nothing_but_blanks() {
    let solid = |text: &str| text.replace(char::is_whitespace, "");
    agent_fuzz::text(
        &["  one two 語語語\tthree-four e\u{301}\n- 👩‍👩‍👧 five"],
        |input| {
            let input = printable(input);
            for width in [1, 7] {
                assert_eq!(solid(&wrap::prose(&input, width).concat()), solid(&input));
            }
        },
    );
}

#[test]
fn a_mention_lies_within_its_draft() {
    let samples = [
        r#"See @a/b.rs, (@"c \"d\".png"). e@f"#,
        r"'/a/b c.png' file:///d%20e.png f\ g.gif",
    ];
    agent_fuzz::text(&samples, |input| {
        assert!(mention::all(input).all(|found| input[found.bytes].starts_with('@')));
        _ = (mention::paths(input), mention::of_dropped_images(input));
        _ = mention::being_typed(input, input.floor_char_boundary(input.len() / 2));
    });
}
