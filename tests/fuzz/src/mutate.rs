//! Damages bytes.

use std::ops::Range;

use fastrand::Rng;

use crate::pick;

/// Past the sizes at which text is cut into pieces and messages.
const MAX_BYTES: usize = 20_000;
const MARKS: &[u8] = b" \t\n\r\0\\\"'`()[]{}<>*?$#@&|;:,.=+-/~!%019";
/// Wide, invisible and case-shifting characters, escapes, and the ends of the integers.
const ODDITIES: [&str; 20] = [
    "é",
    "語",
    "😀",
    "İ",
    "ß",
    "\u{301}",
    "\u{200d}",
    "\u{a0}",
    "\u{85}",
    "\u{202e}",
    "\u{3000}",
    "\u{feff}",
    "\r\n",
    "\x1b[",
    "\x1b]0;",
    "..",
    "-1",
    "4294967295",
    "9223372036854775807",
    "18446744073709551615",
];

pub(crate) fn mutant(samples: &[&[u8]], rng: &mut Rng) -> Vec<u8> {
    let mut input = pick(samples, rng).to_vec();
    for _ in 0..*pick(&[1, 1, 2, 3, 5, 12], rng) {
        let place = span(&input, rng);
        let new = match rng.u8(..12) {
            0 | 1 => Vec::new(),
            2 => vec![rng.u8(..)],
            3..=5 => vec![*pick(MARKS, rng)],
            6 | 7 => pick(&ODDITIES, rng).as_bytes().to_vec(),
            8 | 9 => {
                let other = pick(samples, rng);
                other[span(other, rng)].to_vec()
            }
            10 => input[place.clone()].repeat(*pick(&[2, 2, 3, 20, 300, 5000], rng)),
            _ => {
                input.truncate(place.end);
                continue;
            }
        };
        input.splice(place, new);
        input.truncate(MAX_BYTES);
    }
    input
}

/// Mostly short, and often empty, which makes a replacement an insertion.
fn span(bytes: &[u8], rng: &mut Rng) -> Range<usize> {
    let start = rng.usize(..=bytes.len());
    let longest = *pick(&[0, 1, 3, 12, 100], rng);
    start..bytes.len().min(start + rng.usize(..=longest))
}
