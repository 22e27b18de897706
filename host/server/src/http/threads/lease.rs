//! A store whose open sessions can be lent to other processes.
//!
//! An idle thread keeps its engine, with its background jobs and its plugins' state, but not the
//! right to write. It gets that back only while the session is as it was left.

use std::{
    collections::HashMap,
    io::{self, Read},
    sync::{Arc, Mutex, Weak},
    time::SystemTime,
};

use agent_runtime::{Journal, SessionStore};

use crate::lock;

pub(super) struct Leases {
    store: Arc<dyn SessionStore>,
    latest: Mutex<HashMap<String, Weak<Lease>>>,
}

pub(super) struct Lease {
    store: Arc<dyn SessionStore>,
    id: String,
    hold: Mutex<Hold>,
}

enum Hold {
    Held(Box<dyn Journal>),
    /// Sessions only grow, so the length tells whether anyone wrote. `None` if it was unreadable.
    Lent {
        length: Option<u64>,
    },
}

impl Leases {
    pub(super) fn new(store: Arc<dyn SessionStore>) -> Self {
        let latest = Mutex::default();
        Self { store, latest }
    }

    /// That of whoever opened the session last.
    pub(super) fn of(&self, id: &str) -> Option<Arc<Lease>> {
        lock(&self.latest).get(id)?.upgrade()
    }
}

impl SessionStore for Leases {
    fn list(&self) -> io::Result<Vec<(String, SystemTime)>> {
        self.store.list()
    }

    fn read(&self, id: &str) -> io::Result<Option<Box<dyn Read>>> {
        self.store.read(id)
    }

    fn title(&self, id: &str) -> io::Result<Option<String>> {
        self.store.title(id)
    }

    fn open(&self, id: &str) -> io::Result<Box<dyn Journal>> {
        let lease = Arc::new(Lease {
            store: self.store.clone(),
            id: id.to_owned(),
            hold: Mutex::new(Hold::Held(self.store.open(id)?)),
        });
        let mut latest = lock(&self.latest);
        latest.retain(|_, lease| lease.strong_count() > 0);
        latest.insert(id.to_owned(), Arc::downgrade(&lease));
        Ok(Box::new(Leased(lease)))
    }

    fn delete(&self, id: &str) -> io::Result<()> {
        self.store.delete(id)
    }
}

impl Lease {
    pub(super) fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn lend(&self) {
        let mut hold = lock(&self.hold);
        if let Hold::Held(_) = *hold {
            let length = self.length().ok();
            *hold = Hold::Lent { length };
        }
    }

    /// Fails with `WouldBlock` while another has the session, and otherwise if it has changed.
    pub(super) fn take_back(&self) -> io::Result<()> {
        let mut hold = lock(&self.hold);
        if let Hold::Lent { length } = *hold {
            *hold = Hold::Held(self.reopen(length)?);
        }
        Ok(())
    }

    /// One that is lent is taken back for just this write, such as that of a late title.
    fn write(&self, write: impl FnOnce(&mut dyn Journal) -> io::Result<()>) -> io::Result<()> {
        match &mut *lock(&self.hold) {
            Hold::Held(journal) => write(&mut **journal),
            Hold::Lent { length } => {
                let mut journal = self.reopen(*length)?;
                let written = write(&mut *journal);
                *length = self.length().ok();
                written
            }
        }
    }

    fn reopen(&self, length: Option<u64>) -> io::Result<Box<dyn Journal>> {
        let journal = self.store.open(&self.id)?;
        match Some(self.length()?) == length {
            true => Ok(journal),
            false => Err(io::Error::other("another process has changed it")),
        }
    }

    fn length(&self) -> io::Result<u64> {
        let lines = self.store.read(&self.id)?;
        lines.map_or(Ok(0), |mut lines| io::copy(&mut lines, &mut io::sink()))
    }
}

struct Leased(Arc<Lease>);

impl Journal for Leased {
    fn append(&mut self, line: &str) -> io::Result<()> {
        self.0.write(|journal| journal.append(line))
    }

    fn sync(&mut self) -> io::Result<()> {
        match &mut *lock(&self.0.hold) {
            Hold::Held(journal) => journal.sync(),
            // No client was promised what is written between runs, and others may be waiting.
            Hold::Lent { .. } => Ok(()),
        }
    }

    fn set_title(&mut self, title: &str) -> io::Result<()> {
        self.0.write(|journal| journal.set_title(title))
    }
}
