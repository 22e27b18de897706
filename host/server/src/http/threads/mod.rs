//! The threads that are in use, and what the server may spend on them.

mod engine;
mod events;
mod lease;
mod log;
mod opening;
mod question;
mod state;
mod thread;

use std::{
    cmp::Reverse,
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use agent_runtime::{Agent, Builder, Error, sessions::Sessions};
use futures::future::join_all;
use tokio::{
    sync::{Notify, OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use self::{lease::Leases, thread::Shared};
pub(super) use self::{
    log::{Extent, Subscription},
    state::Snapshot,
    thread::Thread,
};
use super::error::{Failure, Kind};
use crate::lock;

/// How many idle threads keep their engines, and so their plugins' instances.
const WARM: usize = 16;
/// How long a thread without an engine keeps its events.
const MEMORY: Duration = Duration::from_secs(600);
const UPKEEP: Duration = Duration::from_secs(1);

pub(super) struct Threads {
    pub(super) agent: Agent,
    leases: Arc<Leases>,
    known: Mutex<HashMap<String, Arc<Shared>>>,
    max_runs: u16,
    /// A permit for each run.
    slots: Arc<Semaphore>,
    is_stopping: AtomicBool,
    /// A thread has become idle.
    rested: Notify,
}

impl Threads {
    pub(super) fn new(agent: Builder, max_runs: u16) -> Result<Arc<Self>, Error> {
        let leases = Arc::new(Leases::new(agent.clone().build()?.store()));
        Ok(Arc::new(Self {
            agent: agent.attended().store(leases.clone()).build()?,
            leases,
            known: Mutex::default(),
            max_runs,
            slots: Arc::new(Semaphore::new(max_runs.into())),
            is_stopping: AtomicBool::new(false),
            rested: Notify::new(),
        }))
    }

    pub(super) fn sessions(&self) -> Sessions<'_> {
        Sessions(self.agent.place())
    }

    pub(super) fn find(self: &Arc<Self>, id: &str) -> Result<Thread, Failure> {
        if !self.sessions().exists(id) {
            return Err(Failure::no_thread(id));
        }
        let shared = lock(&self.known).entry(id.to_owned()).or_default().clone();
        Ok(Thread {
            id: id.to_owned(),
            threads: self.clone(),
            shared,
        })
    }

    pub(super) fn is_running(&self, id: &str) -> bool {
        let shared = lock(&self.known).get(id).cloned();
        shared.is_some_and(|shared| shared.state().is_running())
    }

    pub(super) fn runs(&self) -> usize {
        usize::from(self.max_runs) - self.slots.available_permits()
    }

    pub(super) fn check_open(&self) -> Result<(), Failure> {
        match self.is_stopping.load(Ordering::SeqCst) {
            true => Err(Failure::stopping()),
            false => Ok(()),
        }
    }

    fn slot(&self) -> Result<OwnedSemaphorePermit, Failure> {
        self.check_open()?;
        self.slots.clone().try_acquire_owned().map_err(|_| {
            let message = format!(
                "The server is at its limit of runs at once, {}. Try again, or raise --max-runs.",
                self.max_runs
            );
            Failure::new(Kind::TooManyRuns, message)
        })
    }

    fn all(&self) -> Vec<Arc<Shared>> {
        lock(&self.known).values().cloned().collect()
    }

    /// Declines the questions that nobody will answer, and frees what idle threads hold.
    pub(super) async fn keep_up(self: Arc<Self>) {
        loop {
            _ = timeout(UPKEEP, self.rested.notified()).await;
            let mut idle = Vec::new();
            for shared in self.all() {
                shared.change(|state| state.decline_if_unattended());
                let since = shared.state().dispensable_since();
                idle.extend(since.map(|since| (since, shared)));
            }
            idle.sort_by_key(|(since, _)| Reverse(*since));
            for (_, shared) in idle.into_iter().skip(WARM) {
                shared.change(|state| state.close_if_dispensable());
            }
            // A request that holds a thread must find the same one as the next request.
            lock(&self.known).retain(|_, shared| {
                Arc::strong_count(shared) > 1 || !shared.state().forget_after(MEMORY)
            });
        }
    }

    pub(super) fn refuse_work(&self) {
        self.is_stopping.store(true, Ordering::SeqCst);
    }

    pub(super) async fn runs_end(&self) {
        _ = self.slots.acquire_many(self.max_runs.into()).await;
    }

    /// Cancels what runs, closes every session, and ends every stream.
    pub(super) async fn close_all(&self) {
        let closing = self.all().into_iter().map(|shared| async move {
            shared.change(|state| state.cancel());
            shared.close().await;
            shared.state().log.end_streams();
        });
        join_all(closing).await;
    }
}
