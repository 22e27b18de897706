//! The stored sessions: one JSONL file each, appended to as things happen.

mod export;
mod format;
pub mod rewind;
mod store;

use std::{
    cmp::Reverse,
    fs::{self, File, TryLockError},
    io::Read,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use agent_core::History;
use agent_protocol::{Message, Part, text};
use agent_system::files;
use jiff::Timestamp;
use serde::Serialize;

pub use self::export::Export;
use self::{
    format::{Contents, Header, VERSION},
    store::FileStore,
};
use crate::{Error, Place, SessionChoice};

#[derive(Debug, Serialize)]
pub struct Summary {
    pub id: String,
    /// The one that it was given, or else the start of its first message.
    pub title: String,
    pub workspace: String,
    pub created: Timestamp,
    pub updated: Timestamp,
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
        Ok(self.summaries()?.collect())
    }

    pub fn exists(&self, id: &str) -> bool {
        self.existing(id).is_ok()
    }

    pub fn export(&self, id: &str) -> Result<Export, Error> {
        let path = self.existing(id)?;
        let contents = parse(id, &fs::read(&path).map_err(Error::io("read", &path))?)?;
        let workspace = contents.header.map(|header| header.workspace);
        let history = History::restore(contents.entries, None);
        let messages = history.transcript().to_vec();
        Ok(Export::new(id, &workspace.unwrap_or_default(), messages))
    }

    pub(crate) fn require(&self, id: &str) -> Result<(), Error> {
        self.existing(id).map(drop)
    }

    /// Returns the copy's id.
    pub(crate) fn copy(&self, id: &str) -> Result<String, Error> {
        let (original, copy_id) = (self.existing(id)?, new_id());
        let bytes = fs::read(&original).map_err(Error::io("read", &original))?;
        let copy = self.path(&copy_id)?;
        files::write_private(&copy, &bytes).map_err(Error::io("write", &copy))?;
        Ok(copy_id)
    }

    /// The model that first answered in each of the latest sessions, as `provider:model`.
    pub(crate) fn recent_models(&self, sessions: usize) -> Vec<String> {
        let latest = self
            .by_date()
            .unwrap_or_default()
            .into_iter()
            .take(sessions);
        let models = latest.filter_map(|(id, _)| {
            let file = File::open(self.path(&id).ok()?).ok()?;
            format::first_message(file, |message| match message {
                Message::Assistant(reply) => Some(reply.origin.to_string()),
                _ => None,
            })
        });
        models.map(|(_, model)| model).collect()
    }

    pub fn delete(&self, id: &str) -> Result<(), Error> {
        let path = self.existing(id)?;
        let _lock = self.lock(id)?;
        let outputs = self.0.home.outputs(id);
        files::optional(fs::remove_dir_all(&outputs)).map_err(Error::io("delete", &outputs))?;
        _ = fs::remove_file(store::title_path(&path));
        fs::remove_file(&path).map_err(Error::io("delete", &path))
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
            SessionChoice::Latest => {
                let latest = self
                    .summaries()?
                    .find(|summary| summary.workspace == workspace);
                let none = || {
                    Error::Failed(format!(
                        "there is no session to continue in {workspace}. Start one without -c"
                    ))
                };
                latest.ok_or_else(none)?.id
            }
        };
        let path = self.path(&id)?;
        let mut file = self.lock(&id)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)
            .map_err(Error::io("read", &path))?;
        let contents = parse(&id, &bytes)?;
        let warnings = contents.warnings(&path, &workspace);
        let mut store =
            FileStore::resume(file, path.clone(), &bytes).map_err(Error::io("write", &path))?;
        if contents.header.is_none() {
            let header = Header {
                version: VERSION,
                workspace,
                created: Timestamp::now(),
            };
            store
                .write_line(&header)
                .map_err(Error::io("write", &path))?;
        }
        Ok(Opened {
            id,
            history: History::restore(contents.entries, Some(Box::new(store))),
            warnings,
        })
    }

    fn lock(&self, id: &str) -> Result<File, Error> {
        let path = self.path(id)?;
        let file = files::open_private(&path).map_err(Error::io("write", &path))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::Error(error)) => Err(Error::io("lock", &path)(error)),
            Err(TryLockError::WouldBlock) => Err(Error::Failed(format!(
                "the session `{id}` is open in another agent process. Close it there first"
            ))),
        }
    }

    pub(crate) fn path(&self, id: &str) -> Result<PathBuf, Error> {
        let fits = |c: char| c.is_alphanumeric() || "._-".contains(c);
        if id.len() > 128 || !id.starts_with(char::is_alphanumeric) || !id.chars().all(fits) {
            return Err(Error::Usage(format!(
                "`{id}` is not a session id. Use up to 128 letters, digits, `.`, `_` and `-`, \
                 with a letter or digit first"
            )));
        }
        Ok(self.0.home.sessions().join(format!("{id}.jsonl")))
    }

    fn existing(&self, id: &str) -> Result<PathBuf, Error> {
        let missing = || {
            Error::Failed(format!(
                "there is no session `{id}`. See `agent sessions list`"
            ))
        };
        Some(self.path(id)?)
            .filter(|path| path.exists())
            .ok_or_else(missing)
    }

    fn by_date(&self) -> Result<Vec<(String, SystemTime)>, Error> {
        let folder = self.0.home.sessions();
        let entries = files::optional(fs::read_dir(&folder)).map_err(Error::io("list", &folder))?;
        let sessions = entries.into_iter().flatten().flatten().filter_map(|entry| {
            let id = entry
                .file_name()
                .to_str()?
                .strip_suffix(".jsonl")?
                .to_owned();
            let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            Some((id, metadata.modified().ok()?))
        });
        let mut sessions: Vec<_> = sessions.collect();
        sessions.sort_by_key(|(_, changed)| Reverse(*changed));
        Ok(sessions)
    }

    /// Leaves out the sessions that have no message.
    fn summaries(&self) -> Result<impl Iterator<Item = Summary>, Error> {
        Ok(self.by_date()?.into_iter().filter_map(|(id, changed)| {
            let path = self.path(&id).ok()?;
            let (header, first) = format::first_message(File::open(&path).ok()?, opening_words)?;
            let updated = changed.try_into().ok()?;
            let (workspace, created) = header.map_or((String::new(), updated), |header| {
                (header.workspace, header.created)
            });
            let title = store::title(&path).unwrap_or_else(|| text::headline(&first));
            Some(Summary {
                id,
                title,
                workspace,
                created,
                updated,
            })
        }))
    }
}

/// What a message makes a title of.
pub(crate) fn opening_words(message: &Message) -> Option<String> {
    message.parts().iter().find_map(|part| match part {
        Part::Text { text } => Some(text.clone()),
        Part::Image { .. } => Some("[image]".to_owned()),
        Part::Context { .. } => part.as_shell().map(|(command, _)| format!("!{command}")),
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
