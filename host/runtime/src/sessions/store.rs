//! Where sessions are kept, and how a running one is written there.

use std::{
    io::{self, Read},
    time::SystemTime,
};

use agent_core::{Entry, Record, Recorder};
use jiff::Timestamp;

use super::format::{Header, Timed};

/// Keeps sessions, each as lines of JSON that are only ever added to. The first line carries the
/// format's version; a store need not look into any. An id is at most 128 bytes of letters, digits,
/// `.`, `_` and `-`.
///
/// # Threads
///
/// No call is moved to a thread that may block. [`Agent::sessions`](crate::Agent::sessions) and
/// [`Agent::delete`](crate::Agent::delete) call the store on their caller's thread. Every other
/// call, and the drop of a [`Journal`], comes from within a task of the Tokio runtime, on any of
/// its threads, and that thread waits. Calls may come at the same time, but for those to one
/// journal.
///
/// So a store that waits for a database needs a multi-threaded runtime, and must put each wait in
/// `tokio::task::block_in_place`. There it may use a blocking client, or run an async one with
/// `Handle::block_on`; outside, both can panic. On a current-thread runtime, hand the work to a
/// thread of the store's own and wait for the answer, which holds up every session meanwhile.
pub trait SessionStore: Send + Sync {
    /// The id of every session, and when it was last added to.
    fn list(&self) -> io::Result<Vec<(String, SystemTime)>>;

    /// A session's lines, each ended by a line break, or `None` if there is no such session. It is
    /// also called while a journal is open, and must give all that was appended.
    fn read(&self, id: &str) -> io::Result<Option<Box<dyn Read>>>;

    /// What [`Journal::set_title`] was last given, so that a list need not read whole sessions.
    fn title(&self, id: &str) -> io::Result<Option<String>>;

    /// Takes the sole right to add to a session, which need not exist yet. It fails with
    /// `ErrorKind::WouldBlock` while anyone else, in any process, has that right.
    fn open(&self, id: &str) -> io::Result<Box<dyn Journal>>;

    /// Removes a session. It is called while its journal is held.
    fn delete(&self, id: &str) -> io::Result<()>;
}

/// The right to add to one session. Dropping it gives the right up.
pub trait Journal: Send {
    /// Adds the whole line or, on an error, none of it. It comes without a line break.
    fn append(&mut self, line: &str) -> io::Result<()>;

    /// Makes what was appended survive a power cut.
    fn sync(&mut self) -> io::Result<()>;

    /// Notes the session's title for [`SessionStore::title`].
    fn set_title(&mut self, title: &str) -> io::Result<()>;
}

/// Turns the history's entries into a journal's lines.
pub(super) struct Lines {
    pub(super) journal: Box<dyn Journal>,
    /// Written before the first entry, so that a session that is never used leaves nothing.
    pub(super) header: Option<Header>,
}

impl Recorder for Lines {
    fn append(&mut self, entry: &Entry) -> io::Result<()> {
        if let Some(header) = &self.header {
            self.journal.append(&serde_json::to_string(header)?)?;
            self.header = None;
        }
        let time = Timestamp::now();
        self.journal
            .append(&serde_json::to_string(&Timed { entry, time })?)?;
        if let Record::Title { title } = &entry.record {
            // Only lists go by the copy, and the entry must not be added twice.
            _ = self.journal.set_title(title);
        }
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        self.journal.sync()
    }
}
