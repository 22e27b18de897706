//! Notices a model that goes round in circles.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    mem,
    path::Path,
};

use agent_protocol::{Part, ToolCall, ToolResult};

/// The calls of one turn, each with its result.
#[derive(Default)]
pub(super) struct Repeats {
    /// In how many rounds each has come since the last that brought something new. So running the
    /// tests again after an edit is no repeat, even if they fail as before.
    counts: HashMap<u64, u32>,
    round: HashSet<u64>,
}

pub(super) enum Progress {
    Made,
    /// A call came a second time.
    Repeated,
    /// It came again after that.
    Stuck,
}

impl Repeats {
    /// `spill` is the folder of long outputs, where each file has a new name.
    pub(super) fn note(&mut self, call: &ToolCall, result: &ToolResult, spill: &Path) {
        let mut hasher = DefaultHasher::new();
        let mut input = call.input.clone();
        input.sort_all_objects();
        (&call.name, input.to_string()).hash(&mut hasher);
        let spill = spill.to_string_lossy();
        for part in &result.content {
            match part {
                Part::Text { text } => text
                    .lines()
                    .filter(|line| !line.contains(&*spill))
                    .for_each(|line| line.hash(&mut hasher)),
                Part::Image { data, .. } => data.hash(&mut hasher),
                Part::Context { .. } => {}
            }
        }
        self.round.insert(hasher.finish());
    }

    pub(super) fn is_stuck(&self) -> bool {
        self.counts.values().any(|&count| count > 2)
    }

    /// Judges the calls of one reply together, since none was made knowing another's result.
    pub(super) fn end_round(&mut self) -> Progress {
        let round = mem::take(&mut self.round);
        if round.iter().any(|call| !self.counts.contains_key(call)) {
            self.counts.values_mut().for_each(|count| *count = 0);
        }
        for &call in &round {
            *self.counts.entry(call).or_default() += 1;
        }
        if self.is_stuck() {
            Progress::Stuck
        } else if round.iter().any(|call| self.counts[call] > 1) {
            Progress::Repeated
        } else {
            Progress::Made
        }
    }
}
