//! How long a run lasts, and from which seed.

use std::{
    env, iter,
    time::{Duration, Instant},
};

use fastrand::Rng;

const SECONDS: &str = "AGENT_FUZZ_SECONDS";
const SEED: &str = "AGENT_FUZZ_SEED";
/// Only a timed run holds a case to this, since a loaded machine must not fail an ordinary one.
const SLOW: Duration = Duration::from_secs(20);

/// Runs `case` with the same `count` seeds every time, or, when `AGENT_FUZZ_SECONDS` is set, with
/// new ones for that long. `AGENT_FUZZ_SEED` gives the first seed.
pub fn cases(count: usize, mut case: impl FnMut(&mut Rng)) {
    let duration = number(SECONDS).map(Duration::from_secs);
    let first = number(SEED).or(duration.map(|_| fastrand::u64(..)));
    let seeds = iter::successors(first.or(Some(0)), |seed| Some(seed.wrapping_add(1)));
    let start = Instant::now();
    let goes_on = |done| duration.map_or(done < count, |duration| start.elapsed() < duration);
    for (_, seed) in seeds.enumerate().take_while(|&(done, _)| goes_on(done)) {
        let began = Instant::now();
        let failed = crate::panics(|| case(&mut Rng::with_seed(seed)));
        assert!(!failed, "to repeat this, set {SEED}={seed}");
        let is_slow = duration.is_some() && began.elapsed() > SLOW;
        assert!(!is_slow, "{SEED}={seed} took {:?}", began.elapsed());
    }
}

fn number(variable: &str) -> Option<u64> {
    let number = env::var(variable).ok()?.parse();
    Some(number.unwrap_or_else(|_| panic!("{variable} must be a whole number")))
}
