//! What must hold for any input, tried on seeded ones. Streams are tried beside their decoders.

mod edits;
mod history;
mod paths;
mod shell;

use agent_fuzz::{Rng, pick};

/// From one to `most` of `pieces`.
fn some<'a>(pieces: &[&'a str], most: usize, rng: &mut Rng) -> Vec<&'a str> {
    (0..rng.usize(1..=most))
        .map(|_| *pick(pieces, rng))
        .collect()
}
