//! When the files are saved for a rewind, and what a rewind needs of a running session.

use std::sync::Mutex;

use agent_protocol::{Event, Part};
use async_trait::async_trait;
use tokio::sync::oneshot;

use super::{Session, Work, lock};
use crate::Snapshot;

#[async_trait]
pub trait Snapshots: Send + Sync {
    /// It warns the session of a failure.
    async fn take(&self, session: &Session) -> Option<Snapshot>;
}

#[derive(Default)]
pub(crate) struct Checkpoints {
    need: Mutex<Need>,
    /// Held while one is taken, so that calls beside each other all wait for it.
    taking: tokio::sync::Mutex<()>,
    /// What hooks gave the model at the session's start, which belongs to no turn.
    opening: Mutex<Vec<Part>>,
}

/// Whether the next change needs a snapshot first.
#[derive(Clone, Copy, Default, PartialEq)]
enum Need {
    #[default]
    Due,
    /// For a prompt that hooks are still looking at.
    Early,
    Met,
}

impl Checkpoints {
    pub(crate) fn prompt_arrived(&self) {
        *lock(&self.need) = Need::Early;
    }

    pub(crate) fn prompt_screened(&self) {
        let mut need = lock(&self.need);
        if *need == Need::Early {
            *need = Need::Due;
        }
    }
}

/// Keeps turns from starting until it is dropped.
pub struct Hold {
    _release: oneshot::Sender<()>,
}

impl Session {
    /// Call it before anything that can change a file. Only a turn's first call does any work.
    pub async fn checkpoint(&self) {
        let session = self.root();
        let _taking = session.checkpoints.taking.lock().await;
        let need = *lock(&session.checkpoints.need);
        if need == Need::Met {
            return;
        }
        let snapshot = match session.setup().snapshots.clone() {
            Some(snapshots) => snapshots.take(session).await,
            None => None,
        };
        session.history().checkpoint(snapshot, need == Need::Early);
        *lock(&session.checkpoints.need) = Need::Met;
    }

    /// `None` while other work has the conversation.
    pub async fn hold(&self) -> Option<Hold> {
        if self.is_working() {
            return None;
        }
        let (grant, granted) = oneshot::channel();
        self.queue.add(Work::Hold(grant));
        granted.await.ok()
    }

    /// Has front ends draw the conversation anew.
    pub fn redraw(&self) {
        let history = self.history().transcript().to_vec();
        self.emit(Event::Session {
            session_id: self.id.clone(),
            history,
        });
        self.emit_status();
        self.emit_subagent_usage();
        let views = lock(&self.views).clone();
        self.emit(Event::Widgets { views });
    }

    pub(crate) async fn grant_hold(&self, grant: oneshot::Sender<Hold>) {
        let (release, released) = oneshot::channel();
        _ = grant.send(Hold { _release: release });
        _ = released.await;
        // Whoever held it may have replaced the files.
        *lock(&self.checkpoints.need) = Need::Due;
        self.restate_opening();
    }

    /// Gives the model `context` with the next request, and again if a rewind takes that away.
    pub(crate) fn open_with(&self, context: Vec<Part>) {
        lock(&self.checkpoints.opening).clone_from(&context);
        self.keep_for_next_request(context);
    }

    fn restate_opening(&self) {
        let mut opening = lock(&self.checkpoints.opening).clone();
        // Undoing a rewind can bring back what already waits to be said again.
        lock(&self.pending_context).retain(|part| !opening.contains(part));
        for message in self.history().messages() {
            opening.retain(|part| !message.parts().contains(part));
        }
        self.keep_for_next_request(opening);
    }
}
