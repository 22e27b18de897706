//! A session file: a header line, then one entry a line.

use std::io::{self, BufRead, BufReader, Read};

use agent_core::{Entry, Record};
use agent_protocol::Message;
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

/// The header, and what `pick` makes of the first message that it takes. It reads no further.
pub(super) fn first_message<T>(
    file: impl Read,
    pick: impl Fn(&Message) -> Option<T>,
) -> io::Result<(Option<Header>, Option<T>)> {
    let (mut header, mut first) = (None, None);
    for line in BufReader::new(file).split(b'\n') {
        let mut contents = Contents::parse(&line?);
        header = header.or(contents.header);
        if let Some(Entry {
            record: Record::Message { message },
            ..
        }) = contents.entries.pop()
        {
            first = first.or_else(|| pick(&message));
        }
        if header.is_some() && first.is_some() {
            break;
        }
    }
    Ok((header, first))
}

impl Contents {
    /// What someone who resumes it in `workspace` should know.
    pub(super) fn warnings(&self, id: &str, workspace: &str) -> Vec<String> {
        let damage = self.damaged.first().map(|first| {
            let count = self.damaged.len();
            format!(
                "Session {id}: skipped {count} torn or damaged line(s), first line {first}. The \
                 rest is intact."
            )
        });
        let elsewhere = self
            .header
            .as_ref()
            .filter(|header| header.workspace != workspace)
            .map(|header| {
                format!(
                    "This session began in another workspace, {}. Its paths may be of that one.",
                    header.workspace
                )
            });
        damage.into_iter().chain(elsewhere).collect()
    }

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
