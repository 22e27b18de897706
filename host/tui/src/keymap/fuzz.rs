//! Fuzzes the names of keys.

use super::chord::Chord;

#[test]
fn a_chord_that_is_accepted_has_a_name_that_is_too() {
    agent_fuzz::text(
        &["ctrl+k", "Alt-Shift-Enter", "f5", "ctrl + -", "alt+ß"],
        |input| {
            if let Ok(chord) = input.parse::<Chord>() {
                assert_eq!(chord.to_string().parse(), Ok(chord));
            }
        },
    );
}
