//! How much output each tool shows a model.

use agent_core::{Call, Tier};

/// All but the lines are in bytes. With its notes, each output stays under the gate's own limit.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    /// Unless the call asks for more.
    pub(crate) page_lines: usize,
    pub(crate) page: usize,
    /// For a line that is asked for alone.
    pub(crate) lone_line: usize,
    pub(crate) command_head: usize,
    /// Builds and tests end with what matters most.
    pub(crate) command_tail: usize,
    pub(crate) finding_lines: usize,
    pub(crate) findings: usize,
}

impl Sizes {
    pub(crate) fn of(call: &Call) -> Self {
        match call.session.setup().tier() {
            Tier::Small => Self {
                page_lines: 400,
                page: 11_000,
                lone_line: 10_000,
                command_head: 2000,
                command_tail: 4000,
                finding_lines: 80,
                findings: 6000,
            },
            _ => Self {
                page_lines: 2000,
                page: 48_000,
                lone_line: 40_000,
                command_head: 12_000,
                command_tail: 20_000,
                finding_lines: 300,
                findings: 30_000,
            },
        }
    }
}
