//! The log that `AGENT_LOG` asks for.

use std::{
    env,
    fs::{File, OpenOptions},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::PathBuf,
    process,
    sync::Mutex,
};

use agent_core::Redact;
use agent_protocol::text::printable;
use agent_system::{Home, files, redaction::Redactor};
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, layer::SubscriberExt};

use crate::Error;

const OFF: [&str; 5] = ["", "0", "false", "no", "off"];
/// People write a level here, as other programs want, and mean no file of that name.
const ON: [&str; 9] = [
    "1", "true", "yes", "on", "error", "warn", "info", "debug", "trace",
];

/// Starts the log if `AGENT_LOG` is set. Otherwise, a line of logging costs one comparison.
pub fn start_debug_log() -> Result<(), Error> {
    let asked = env::var_os("AGENT_LOG").unwrap_or_default();
    let word = asked.to_string_lossy().trim().to_lowercase();
    let path = match word.as_str() {
        word if OFF.contains(&word) => return Ok(()),
        word if ON.contains(&word) => usual_path(),
        _ => Ok(PathBuf::from(&asked)),
    };
    let mut options = OpenOptions::new();
    options.create(true).append(true).mode(0o600);
    let file = path.and_then(|path| options.open(path)).map_err(|error| {
        Error::Usage(format!(
            "cannot write the log for AGENT_LOG={}: {error}. Name a file in a folder that exists",
            asked.display()
        ))
    })?;
    let lines = fmt::layer().with_writer(Mutex::new(Redacted { file }));
    // Other crates log headers and bodies.
    let ours = Targets::new().with_target("agent", Level::DEBUG);
    let subscriber = tracing_subscriber::registry().with(lines).with(ours);
    tracing::subscriber::set_global_default(subscriber).map_err(Error::usage)?;
    let (version, os) = (env!("CARGO_PKG_VERSION"), env::consts::OS);
    tracing::info!(version, os, pid = process::id(), "started");
    Ok(())
}

fn usual_path() -> io::Result<PathBuf> {
    let home = Home::from_env()?;
    files::create_private_folder(home.root())?;
    Ok(home.root().join("debug.log"))
}

/// Takes each line in one write, so no secret is split between two.
struct Redacted {
    file: File,
}

impl Write for Redacted {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line);
        let text = Redactor::for_logs().redact(&text);
        let text = printable(text.trim_end()).replace('\n', " ") + "\n";
        // A full disk must not put a complaint in the middle of the screen.
        _ = self.file.write_all(text.as_bytes());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
