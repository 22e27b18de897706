//! What the prompt needs beside its editor.

pub(crate) mod clipboard;
pub(crate) mod external;
pub(crate) mod history;
pub(crate) mod mention;
pub(crate) mod queue;
pub(crate) mod search;
pub(crate) mod tags;

use agent_protocol::text::printable;

/// Text of many lines, for a row of a list.
pub(crate) fn one_line(text: &str) -> String {
    const MAX_CHARS: usize = 1_000;
    let start: String = text.trim().chars().take(MAX_CHARS).collect();
    printable(&start).replace('\n', " ↵ ").replace('\t', " ")
}
