//! Keeps the head and the tail of a command's output in memory, and more of it in a file.

use std::io;

use agent_protocol::text::printable;
use agent_system::{SpillFile, SpillFolder};

use crate::sizes::Sizes;

const NEWS_LINES: usize = 10;
const NEWS_BYTES: usize = 2000;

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
        let text = shown(&self.kept[self.kept.len().saturating_sub(NEWS_BYTES)..]);
        let lines: Vec<_> = text.lines().collect();
        Some(lines[lines.len().saturating_sub(NEWS_LINES)..].join("\n"))
    }

    pub(super) fn text(&self) -> String {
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
        let omitted = self.total - self.kept.len() as u64;
        format!(
            "{}\n[{omitted} bytes left out. {rest}]\n{}",
            shown(head),
            shown(tail)
        )
    }
}

fn shown(bytes: &[u8]) -> String {
    printable(&String::from_utf8_lossy(bytes))
        .trim_end_matches('\n')
        .to_owned()
}
