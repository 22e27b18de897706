//! Times work, and compares the times.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::time::{Duration, Instant};

pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let outcome = work();
    (start.elapsed(), outcome)
}

pub(crate) fn median(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times = Vec::from_iter(times);
    times.sort();
    times[times.len() / 2]
}

/// The median time of each case. A round has them all, so that a busy machine slows them alike.
pub(crate) fn in_turns<const CASES: usize>(
    rounds: usize,
    round: impl FnMut(usize) -> [Duration; CASES],
) -> [Duration; CASES] {
    let rounds = Vec::from_iter((0..rounds).map(round));
    std::array::from_fn(|case| median(rounds.iter().map(|times| times[case])))
}

/// Such as `1.05 times (goal: at most 1.2, met)`.
pub(crate) fn verdict(time: Duration, against: Duration, goal: f64) -> String {
    let ratio = time.div_duration_f64(against);
    let word = if ratio <= goal { "met" } else { "missed" };
    format!("{ratio:.2} times (goal: at most {goal}, {word})")
}
