//! Keeps the head and the tail of a command's output in memory, and more of it in a file.

use std::io;

use agent_protocol::text::printable;
use agent_system::{SpillFile, SpillFolder};

use crate::sizes::Sizes;

const NEWS_LINES: usize = 10;
const NEWS_BYTES: usize = 2000;
const LONGEST_WORD: usize = 1000;

pub(super) struct Capture {
    /// The head, and straight after it the tail.
    kept: Vec<u8>,
    total: u64,
    /// The total when news was last given.
    reported: u64,
    folder: SpillFolder,
    sizes: Sizes,
    /// Present once something was left out.
    spill: Option<io::Result<SpillFile>>,
}

impl Capture {
    pub(super) fn new(folder: SpillFolder, sizes: Sizes) -> Self {
        Self {
            kept: Vec::new(),
            total: 0,
            reported: 0,
            folder,
            sizes,
            spill: None,
        }
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        self.kept.extend_from_slice(bytes);
        let (head, tail) = (self.sizes.command_head, self.sizes.command_tail);
        if self.kept.len() <= head + tail {
            return;
        }
        let (file, unsaved) = match self.spill.take() {
            Some(file) => (file, bytes),
            None => (self.folder.create(), &self.kept[..]),
        };
        self.spill = Some(file.and_then(|mut file| file.append(unsaved).map(|()| file)));
        self.kept.drain(head..self.kept.len() - tail);
    }

    /// The last lines, if there has been output since the last call.
    pub(super) fn news(&mut self) -> Option<String> {
        if std::mem::replace(&mut self.reported, self.total) == self.total {
            return None;
        }
        let text = shown(match self.kept.len().saturating_sub(NEWS_BYTES) {
            0 => &self.kept,
            start => less_first_word(&self.kept[start..]),
        });
        let lines: Vec<_> = text.lines().collect();
        Some(lines[lines.len().saturating_sub(NEWS_LINES)..].join("\n"))
    }

    /// The text, after which it starts afresh.
    pub(super) fn take(&mut self) -> String {
        let fresh = Self::new(self.folder.clone(), self.sizes);
        std::mem::replace(self, fresh).text()
    }

    fn text(&self) -> String {
        let rest = match &self.spill {
            None => return shown(&self.kept),
            Some(Err(error)) => format!("They could not be saved ({error}); filter the output."),
            Some(Ok(file)) if self.total > SpillFile::MAX_BYTES as u64 => format!(
                "Use read or grep on {} for the first {} bytes.",
                file.path().display(),
                SpillFile::MAX_BYTES
            ),
            Some(Ok(file)) => format!(
                "Use read or grep on {} for the rest.",
                file.path().display()
            ),
        };
        let (head, tail) = self.kept.split_at(self.sizes.command_head);
        let (head, tail) = (less_last_word(head), less_first_word(tail));
        let omitted = self.total - (head.len() + tail.len()) as u64;
        format!(
            "{}\n[{omitted} bytes left out. {rest}]\n{}",
            shown(head),
            shown(tail)
        )
    }
}

/// A secret that is cut in two would not be masked, so a cut goes between words if it can.
fn less_first_word(bytes: &[u8]) -> &[u8] {
    let mut start = bytes.iter().take(LONGEST_WORD);
    &bytes[start
        .position(u8::is_ascii_whitespace)
        .map_or(0, |at| at + 1)..]
}

fn less_last_word(bytes: &[u8]) -> &[u8] {
    let mut end = bytes.iter().rev().take(LONGEST_WORD);
    &bytes[..bytes.len() - end.position(u8::is_ascii_whitespace).unwrap_or(0)]
}

fn shown(bytes: &[u8]) -> String {
    printable(&String::from_utf8_lossy(bytes))
        .trim_end_matches('\n')
        .to_owned()
}
