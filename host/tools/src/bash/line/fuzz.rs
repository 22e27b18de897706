//! Fuzzes the reading of shell lines. None of these lines is run.

use super::{
    parse,
    tests::{HIDING_PLACES, in_workspace},
};

#[test]
fn a_line_is_refused_or_opaque_or_has_commands() {
    let plain = [
        "A=1 a 'b c' \"$(d)\" 2>&1 >e <<<f | g && (h; { i; }) # j",
        "cd a; sudo -u b env -S 'c d' timeout 5 sh -ec 'e > ~/f' <<-'E'\n\tg\nE",
        r"find . -exec xargs -I {} eval 'a' \; $'\x41\u00e9\101'",
    ];
    in_workspace(|workspace| {
        agent_fuzz::text(&[&HIDING_PLACES[..], &plain, &plain].concat(), |input| {
            if let Ok(line) = parse(input, workspace) {
                assert_eq!(line.text, input);
                assert!(line.opaque || !line.commands.is_empty());
            }
        });
    });
}
