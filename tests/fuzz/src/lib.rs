//! A seeded mutation fuzzer for ordinary tests. It is not coverage-guided.
//!
//! Each parser's target is in a `fuzz` module beside it. A target gives samples of good input, and
//! a check that panics when the parser breaks a promise.

mod budget;
mod mutate;
mod shrink;
mod values;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use fastrand::Rng;
use serde_json::Value;

pub use crate::budget::cases;

/// How many inputs a target gets when no duration is set.
const INPUTS: usize = 300;

/// Checks damaged forms of `samples`, and reports the shortest failing input that it can find.
pub fn bytes(samples: &[impl AsRef<[u8]>], check: impl Fn(&[u8])) {
    let samples = Vec::from_iter(samples.iter().map(AsRef::as_ref));
    let fails = |input: &[u8]| panics(|| check(input));
    cases(INPUTS, |rng| {
        let input = mutate::mutant(&samples, rng);
        if fails(&input) {
            let input = shrink::shrunk(input, fails);
            panic!("it fails on b\"{}\"", input.escape_ascii());
        }
    });
}

/// As [`bytes`], for a parser of UTF-8.
pub fn text(samples: &[&str], check: impl Fn(&str)) {
    bytes(samples, |input| check(&String::from_utf8_lossy(input)));
}

/// Checks `samples` with parts swapped, dropped or of the wrong type. The syntax stays right, so
/// this reaches the code behind the JSON parser.
pub fn json(samples: &[Value], check: impl Fn(&Value)) {
    cases(INPUTS, |rng| {
        let input = values::mutant(samples, rng);
        assert!(!panics(|| check(&input)), "it fails on {input}");
    });
}

/// One of `choices`.
pub fn pick<'a, T>(choices: &'a [T], rng: &mut Rng) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

fn panics(work: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic(expected = "to repeat this")]
    fn a_fault_that_no_sample_shows_is_found() {
        super::text(&["f(a, b)"], |text| assert!(!text.contains("((")));
    }

    #[test]
    #[should_panic(expected = "to repeat this")]
    fn a_value_of_the_wrong_type_is_tried() {
        let samples = [serde_json::json!({ "index": 1 })];
        super::json(&samples, |value| assert!(!value["index"].is_string()));
    }
}
