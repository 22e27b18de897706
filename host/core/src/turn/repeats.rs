//! Notices a model that goes round in circles.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    mem,
    path::Path,
};

use agent_protocol::{Part, ToolCall, ToolResult};

/// How many rounds of waiting may pass with nothing new before they count as repeats.
const MAX_WAITS: u32 = 30;

/// The calls of one turn, each with its result.
#[derive(Default)]
pub(super) struct Repeats {
    /// In how many rounds each has come since the last that brought something new. So running the
    /// tests again after an edit is no repeat, even if they fail as before.
    counts: HashMap<u64, u32>,
    round: HashSet<u64>,
    /// Whether a call of this round let time pass, after which a result may differ.
    has_waited: bool,
    waits: u32,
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
        (&call.name, &call.input).hash(&mut hasher);
        let spill = spill.to_string_lossy();
        for part in &result.content {
            match part {
                Part::Text { text } => text
                    .lines()
                    .filter(|line| !line.contains(&*spill))
                    .for_each(|line| line.hash(&mut hasher)),
                Part::Image { data, .. } => data.hash(&mut hasher),
                _ => {}
            }
        }
        self.round.insert(hasher.finish());
        self.has_waited |= waits(call);
    }

    pub(super) fn is_stuck(&self) -> bool {
        self.counts.values().any(|&count| count > 2)
    }

    /// Judges the calls of one reply together, since none was made knowing another's result.
    pub(super) fn end_round(&mut self) -> Progress {
        let round = mem::take(&mut self.round);
        let is_new = round.iter().any(|call| !self.counts.contains_key(call));
        let has_waited = mem::take(&mut self.has_waited);
        self.waits = match is_new {
            true => 0,
            false => self.waits + u32::from(has_waited),
        };
        if is_new || (has_waited && self.waits < MAX_WAITS) {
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

fn waits(call: &ToolCall) -> bool {
    let argument = |name: &str| call.input[name].as_str().unwrap_or_default();
    let mut words = argument("command").split([' ', '\n', ';', '&', '|', '(']);
    match call.name.as_str() {
        "bash" => words.any(|word| word == "sleep"),
        "job" => argument("action") == "wait",
        _ => false,
    }
}
