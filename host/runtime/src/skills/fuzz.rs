//! Fuzzes the filling in of a skill's arguments.

use super::arguments::Arguments;

#[test]
fn what_was_typed_always_reaches_a_body_that_asks_for_all_of_it() {
    // The body, a bar, and what was typed.
    let samples = [r#"$0 $1 \$2 $ARGUMENTS[1] $file ${DIR} $5.00|a "b c" 'd' $1"#];
    agent_fuzz::text(&samples, |input| {
        let (body, typed) = input.split_once('|').unwrap_or((input, ""));
        let arguments = Arguments {
            typed,
            names: &["file".to_owned()],
            variables: &[("DIR", "/a".to_owned())],
        };
        assert!(
            arguments
                .fill(&format!("$ARGUMENTS {body}"))
                .starts_with(typed)
        );
    });
}
