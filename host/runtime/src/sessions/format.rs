//! A session file: a header line, then one entry a line.

use agent_core::Entry;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) version: u32,
    #[serde(default)]
    pub(super) workspace: String,
    #[serde(default)]
    pub(super) created: Timestamp,
}

#[derive(Serialize)]
pub(super) struct Timed<'a> {
    #[serde(flatten)]
    pub(super) entry: &'a Entry,
    pub(super) time: Timestamp,
}

#[derive(Default)]
pub(super) struct Contents {
    pub(super) header: Option<Header>,
    pub(super) entries: Vec<Entry>,
    /// The numbers of the lines that could not be read.
    pub(super) damaged: Vec<usize>,
}

impl Contents {
    /// A line that is torn or damaged costs only itself.
    pub(super) fn parse(bytes: &[u8]) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut contents = Self::default();
        let lines = bytes.split(|&byte| byte == b'\n').zip(1..);
        for (line, number) in lines.filter(|(line, _)| !line.trim_ascii().is_empty()) {
            match serde_json::from_slice(line) {
                Ok(entry) => contents.entries.push(entry),
                Err(_) => match serde_json::from_slice(line) {
                    Ok(header) if contents.header.is_none() => contents.header = Some(header),
                    _ => contents.damaged.push(number),
                },
            }
        }
        contents
    }
}
