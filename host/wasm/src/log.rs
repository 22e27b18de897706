//! A plugin's log file.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use agent_core::Redact;
use agent_protocol::text::printable;
use agent_system::{Home, files, redaction::Redactor};

/// Past this, the file replaces the one older file that is kept.
const MAX_BYTES: u64 = 500_000;

pub struct Log(PathBuf);

impl Log {
    /// `plugin` must be a valid name.
    pub fn of(home: &Home, plugin: &str) -> Self {
        Self(home.logs().join(format!("{plugin}.log")))
    }

    pub fn read(&self) -> io::Result<String> {
        // The entry that fills a file may run past its size.
        let read = |path| files::optional(files::read_path(path, 100 * MAX_BYTES));
        let older = self.older();
        let mut bytes = read(&older)?.unwrap_or_default();
        bytes.extend(read(&self.0)?.unwrap_or_default());
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// A log that cannot be written must not fail the call that it is about.
    pub(crate) fn append(&self, text: &str) {
        _ = self.try_append(text);
    }

    fn try_append(&self, text: &str) -> io::Result<()> {
        let now = format!("{:.0}", jiff::Timestamp::now());
        let lines: String = Redactor::for_logs()
            .redact(&printable(text))
            .lines()
            .map(|line| format!("{now} {line}\n"))
            .collect();
        let mut file = files::open_private(&self.0)?;
        file.write_all(lines.as_bytes())?;
        if file.metadata()?.len() > MAX_BYTES {
            fs::rename(&self.0, self.older())?;
        }
        Ok(())
    }

    fn older(&self) -> PathBuf {
        self.0.with_extension("log.old")
    }
}
