//! The stored sessions: lines of JSON, appended to as things happen.

mod export;
mod files;
mod format;
#[cfg(test)]
mod fuzz;
pub mod rewind;
mod store;

use std::{
    fs,
    io::{self, Read},
    sync::Arc,
    time::{Duration, SystemTime},
};

use agent_core::{History, Record};
use agent_protocol::{Message, Part, text};
use jiff::Timestamp;
use serde::{Serialize, Serializer, ser};

pub(crate) use self::files::FileStore;
pub use self::{
    export::Export,
    store::{Journal, SessionStore},
};
use self::{
    format::{Contents, Header, VERSION},
    store::Lines,
};
use crate::{Error, Place, SessionChoice};

/// A stored session, as a list shows it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// For [`SessionChoice::Id`].
    pub id: String,
    /// The one that it was given, or else the start of its first message.
    pub title: String,
    /// The root of the workspace that it began in.
    pub workspace: String,
    #[serde(serialize_with = "rfc_3339")]
    pub created: SystemTime,
    /// When it was last added to.
    #[serde(serialize_with = "rfc_3339")]
    pub updated: SystemTime,
}

fn rfc_3339<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    let time = Timestamp::try_from(*time).map_err(ser::Error::custom)?;
    time.serialize(serializer)
}

pub(crate) struct Opened {
    pub(crate) id: String,
    pub(crate) history: History,
    pub(crate) warnings: Vec<String>,
}

pub struct Sessions<'a>(pub &'a Place);

impl Sessions<'_> {
    /// Those of every workspace, the latest first.
    pub fn list(&self) -> Result<Vec<Summary>, Error> {
        self.summaries()?.collect()
    }

    pub fn exists(&self, id: &str) -> bool {
        self.require(id).is_ok()
    }

    pub fn export(&self, id: &str) -> Result<Export, Error> {
        self.require(id)?;
        let contents = parse(id, &self.bytes(id)?)?;
        let workspace = contents.header.map(|header| header.workspace);
        let history = History::restore(contents.entries, None);
        let messages = history.transcript().to_vec();
        Ok(Export::new(id, &workspace.unwrap_or_default(), messages))
    }

    /// The conversation as it is stored, in which a call that is still running has no result.
    pub fn messages(&self, id: &str) -> Result<Vec<Arc<Message>>, Error> {
        let entries = parse(id, &self.bytes(id)?)?.entries;
        let stored = entries.iter().filter_map(|entry| match &entry.record {
            Record::Message { message } => Some(message.clone()),
            _ => None,
        });
        let stored = Vec::from_iter(stored);
        let mut messages = History::restore(entries, None).transcript().to_vec();
        let is_made_up = |last: &mut Arc<Message>| !stored.iter().any(|it| Arc::ptr_eq(it, last));
        while messages.pop_if(is_made_up).is_some() {}
        Ok(messages)
    }

    /// Stores a session that has no message yet, with the given id or a new one.
    pub fn create(&self, id: Option<&str>) -> Result<String, Error> {
        let id = id.map_or_else(new_id, str::to_owned);
        let mut journal = self.lock(&id)?;
        if self.bytes(&id)?.is_empty() {
            let header = serde_json::to_string(&self.header()).map_err(Error::failed)?;
            let written = journal.append(&header).and_then(|()| journal.sync());
            written.map_err(failed("write"))?;
        }
        Ok(id)
    }

    fn header(&self) -> Header {
        Header {
            version: VERSION,
            workspace: self.0.root().to_string_lossy().into_owned(),
            created: Timestamp::now(),
        }
    }

    pub(crate) fn require(&self, id: &str) -> Result<(), Error> {
        let missing = || {
            Error::Failed(format!(
                "there is no session `{id}`. See `agent sessions list`"
            ))
        };
        self.reader(id)?.map(drop).ok_or_else(missing)
    }

    /// Returns the copy's id.
    pub(crate) fn copy(&self, id: &str) -> Result<String, Error> {
        self.require(id)?;
        let (bytes, copy_id) = (self.bytes(id)?, new_id());
        let mut copy = self.lock(&copy_id)?;
        let text = String::from_utf8_lossy(&bytes);
        let copied = text.lines().try_for_each(|line| copy.append(line));
        copied.and_then(|()| copy.sync()).map_err(failed("copy"))?;
        Ok(copy_id)
    }

    /// The model that first answered in each of the latest sessions, as `provider:model`.
    pub(crate) fn recent_models(&self, sessions: usize) -> Vec<String> {
        let model = |message: &Message| match message {
            Message::Assistant(reply) => Some(reply.origin.to_string()),
            _ => None,
        };
        let first_model = |id: &str| format::first_message(self.reader(id).ok()??, model).ok()?.1;
        let all = self.by_date().unwrap_or_default();
        Vec::from_iter(
            all.iter()
                .take(sessions)
                .filter_map(|it| first_model(&it.0)),
        )
    }

    pub fn delete(&self, id: &str) -> Result<(), Error> {
        self.require(id)?;
        let _lock = self.lock(id)?;
        let outputs = self.0.home.outputs(id);
        agent_system::files::optional(fs::remove_dir_all(&outputs))
            .map_err(Error::io("delete", &outputs))?;
        self.0.store.delete(id).map_err(failed("delete"))
    }

    /// The sessions that have not changed for `age`.
    pub fn older_than(&self, age: Duration) -> Result<Vec<String>, Error> {
        let old = self
            .by_date()?
            .into_iter()
            .filter(|(_, changed)| changed.elapsed().is_ok_and(|idle| idle >= age));
        Ok(old.map(|(id, _)| id).collect())
    }

    pub(crate) fn open(&self, choice: &SessionChoice) -> Result<Opened, Error> {
        let workspace = self.0.root().to_string_lossy().into_owned();
        let id = match choice {
            SessionChoice::New => new_id(),
            SessionChoice::Unsaved => {
                return Ok(Opened {
                    id: "unsaved".to_owned(),
                    history: History::default(),
                    warnings: Vec::new(),
                });
            }
            SessionChoice::Id(id) => id.clone(),
            SessionChoice::Latest => self.latest_in(&workspace)?,
        };
        let journal = self.lock(&id)?;
        let contents = parse(&id, &self.bytes(&id)?)?;
        let warnings = contents.warnings(&id, &workspace);
        let header = contents.header.is_none().then(|| self.header());
        let lines = Box::new(Lines { journal, header });
        Ok(Opened {
            id,
            history: History::restore(contents.entries, Some(lines)),
            warnings,
        })
    }

    fn latest_in(&self, workspace: &str) -> Result<String, Error> {
        for summary in self.summaries()? {
            let summary = summary?;
            if summary.workspace == workspace {
                return Ok(summary.id);
            }
        }
        Err(Error::Failed(format!(
            "there is no session to continue in {workspace}. Start one without -c"
        )))
    }

    fn lock(&self, id: &str) -> Result<Box<dyn Journal>, Error> {
        let journal = self.0.store.open(checked(id)?);
        journal.map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock => Error::Busy(format!(
                "the session `{id}` is open in another agent process. Close it there first"
            )),
            _ => failed("write")(error),
        })
    }

    fn reader(&self, id: &str) -> Result<Option<Box<dyn Read>>, Error> {
        self.0.store.read(checked(id)?).map_err(failed("read"))
    }

    /// None, for a session that does not exist.
    fn bytes(&self, id: &str) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        if let Some(mut reader) = self.reader(id)? {
            reader.read_to_end(&mut bytes).map_err(failed("read"))?;
        }
        Ok(bytes)
    }

    /// The ids, the latest first. Those of the same moment keep one order, so that lists can page.
    pub fn by_date(&self) -> Result<Vec<(String, SystemTime)>, Error> {
        let mut sessions = self.0.store.list().map_err(failed("list"))?;
        sessions.sort_by(|(a, then), (b, now)| (now, b).cmp(&(then, a)));
        Ok(sessions)
    }

    /// Leaves out the sessions that have no message.
    fn summaries(&self) -> Result<impl Iterator<Item = Result<Summary, Error>>, Error> {
        Ok(self.by_date()?.into_iter().filter_map(|(id, changed)| {
            match self.describe(id, changed).transpose()? {
                Ok((summary, has_message)) => has_message.then_some(Ok(summary)),
                Err(error) => Some(Err(error)),
            }
        }))
    }

    /// For one of [`by_date`](Self::by_date), whether or not it has a message.
    pub fn summary(&self, id: String, changed: SystemTime) -> Result<Option<Summary>, Error> {
        Ok(self.describe(id, changed)?.map(|(summary, _)| summary))
    }

    /// Also says whether it has a message. One session that cannot be read hides no other, but a
    /// store that fails must not pass for an empty one.
    fn describe(&self, id: String, updated: SystemTime) -> Result<Option<(Summary, bool)>, Error> {
        use io::ErrorKind::{FileTooLarge, PermissionDenied};
        let lines = match checked(&id).map_or(Ok(None), |id| self.0.store.read(id)) {
            Err(error) if matches!(error.kind(), FileTooLarge | PermissionDenied) => None,
            lines => lines.map_err(failed("list"))?,
        };
        let Some(lines) = lines else {
            return Ok(None);
        };
        let (header, first) =
            format::first_message(lines, opening_words).map_err(failed("list"))?;
        let (workspace, created) = header.map_or((String::new(), updated), |header| {
            (
                header.workspace,
                header.created.try_into().unwrap_or(updated),
            )
        });
        let title = self.0.store.title(&id).map_err(failed("list"))?;
        let title = title.or_else(|| first.as_deref().map(text::headline));
        let summary = Summary {
            id,
            title: title.unwrap_or_default(),
            workspace,
            created,
            updated,
        };
        Ok(Some((summary, first.is_some())))
    }
}

fn checked(id: &str) -> Result<&str, Error> {
    let fits = |c: char| c.is_alphanumeric() || "._-".contains(c);
    if id.len() > 128 || !id.starts_with(char::is_alphanumeric) || !id.chars().all(fits) {
        return Err(Error::Usage(format!(
            "`{id}` is not a session id. Use up to 128 letters, digits, `.`, `_` and `-`, \
             with a letter or digit first"
        )));
    }
    Ok(id)
}

/// For `map_err`, with a `doing` such as "read".
fn failed(doing: &str) -> impl FnOnce(io::Error) -> Error {
    move |error| {
        Error::Failed(format!(
            "cannot {doing} the stored session: {error}. \
             Check its permissions and the disk's free space, or set AGENT_HOME to another folder"
        ))
    }
}

/// What a message makes a title of.
pub(crate) fn opening_words(message: &Message) -> Option<String> {
    message.parts().iter().find_map(|part| match part {
        Part::Text { text } => Some(text.clone()),
        Part::Image { .. } => Some("[image]".to_owned()),
        _ => part.as_shell().map(|(command, _)| format!("!{command}")),
    })
}

fn parse(id: &str, bytes: &[u8]) -> Result<Contents, Error> {
    let contents = Contents::parse(bytes);
    match &contents.header {
        Some(Header { version, .. }) if *version > VERSION => Err(Error::Failed(format!(
            "the session `{id}` was written by a newer agent (format {version}). Upgrade \
             agent to open it"
        ))),
        _ => Ok(contents),
    }
}

fn new_id() -> String {
    std::iter::repeat_with(|| fastrand::digit(36))
        .take(10)
        .collect()
}
