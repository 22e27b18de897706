//! The last lines that a server wrote about itself.

use std::{collections::VecDeque, sync::Mutex};

use agent_core::{Redact, lock};
use agent_protocol::text::{printable, shortened};
use agent_system::redaction::Redactor;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

const MAX_LINES: usize = 500;
const MAX_LINE_BYTES: usize = 4000;

pub(super) struct Log {
    lines: Mutex<VecDeque<String>>,
    redactor: Redactor,
}

impl Log {
    pub(super) fn hiding(secrets: Vec<String>) -> Self {
        Self {
            lines: Mutex::default(),
            redactor: Redactor::new(Vec::new(), move || secrets.clone()),
        }
    }

    /// For the server's words, since one that refuses a key often quotes it.
    pub(super) fn mask(&self, text: &str) -> String {
        self.redactor.redact(text).into_owned()
    }

    pub(super) fn add(&self, text: &str) {
        let mut lines = lock(&self.lines);
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            if lines.len() == MAX_LINES {
                lines.pop_front();
            }
            lines.push_back(shortened(&printable(line), MAX_LINE_BYTES));
        }
    }

    /// Reads to the end, so that the writer never blocks.
    pub(super) async fn follow(&self, errors: impl AsyncRead + Unpin) {
        let (mut errors, mut line) = (BufReader::new(errors), Vec::new());
        loop {
            let mut bounded = (&mut errors).take(MAX_LINE_BYTES as u64);
            if !matches!(bounded.read_until(b'\n', &mut line).await, Ok(1..)) {
                return;
            }
            self.add(&String::from_utf8_lossy(&line));
            line.clear();
        }
    }

    pub(super) fn lines(&self) -> Vec<String> {
        lock(&self.lines).iter().map(|it| self.mask(it)).collect()
    }

    /// The line that best says why it ended. Node.js ends its report with a trace and a version.
    pub(super) fn last_words(&self) -> Option<String> {
        let lines = self.lines();
        let mut last = lines.iter().rev().take(30);
        let names_an_error = |line: &&String| {
            !line.starts_with(char::is_whitespace) && line.to_lowercase().contains("error")
        };
        let line = last.find(names_an_error).or(lines.last())?;
        Some(shortened(line.trim(), 300))
    }
}
