//! A thread's latest events, numbered, so that a client can attach again and miss none.

use std::{collections::VecDeque, sync::Arc, time::SystemTime};

use agent_protocol::Event;
use tokio::sync::mpsc;

use crate::http::error::{Failure, Kind};

/// Of one thread. Past it, the oldest events go.
const MAX_BYTES: usize = 64 << 20;
/// How much stays of what came before a run.
const EARLIER_BYTES: usize = 256 << 10;
/// A client that falls this many events behind is cut off, and can attach again.
const MAX_LAG: usize = 1 << 16;

pub(in crate::http) struct Entry {
    pub(in crate::http) id: u64,
    pub(in crate::http) json: String,
    ends_run: bool,
}

/// How far a subscription goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::http) enum Extent {
    /// To the next result.
    Run,
    Thread,
}

pub(in crate::http) struct Subscription {
    backlog: VecDeque<Arc<Entry>>,
    live: Option<mpsc::Receiver<Arc<Entry>>>,
    extent: Extent,
}

impl Subscription {
    pub(in crate::http) async fn next(&mut self) -> Option<Arc<Entry>> {
        let entry = match self.backlog.pop_front() {
            Some(entry) => entry,
            None => self.live.as_mut()?.recv().await?,
        };
        if entry.ends_run && self.extent == Extent::Run {
            self.backlog.clear();
            self.live = None;
        }
        Some(entry)
    }

    /// Ends it with the events that there are now.
    pub(super) fn only_backlog(self) -> Self {
        Self { live: None, ..self }
    }
}

pub(super) struct Log {
    entries: VecDeque<Arc<Entry>>,
    bytes: usize,
    last_id: u64,
    streams: Vec<mpsc::Sender<Arc<Entry>>>,
}

impl Default for Log {
    /// Ids start at the time in microseconds, so none from before a restart passes for a new one.
    /// They stay exact as JavaScript's numbers.
    fn default() -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self {
            entries: VecDeque::new(),
            bytes: 0,
            last_id: now.as_micros() as u64,
            streams: Vec::new(),
        }
    }
}

impl Log {
    pub(super) fn last_id(&self) -> u64 {
        self.last_id
    }

    pub(super) fn publish(&mut self, event: &Event) {
        let Ok(json) = serde_json::to_string(event) else {
            return;
        };
        self.last_id += 1;
        self.bytes += json.len();
        let entry = Arc::new(Entry {
            id: self.last_id,
            json,
            ends_run: matches!(event, Event::TurnEnded(_)),
        });
        self.streams
            .retain(|stream| stream.try_send(entry.clone()).is_ok());
        self.entries.push_back(entry);
        self.trim(MAX_BYTES, self.last_id);
    }

    /// Keeps every event after `id`, and few of the others.
    pub(super) fn make_room(&mut self, id: u64) {
        self.trim(EARLIER_BYTES, id);
    }

    pub(super) fn clear(&mut self) {
        (self.entries, self.bytes) = (VecDeque::new(), 0);
    }

    fn trim(&mut self, bytes: usize, up_to: u64) {
        while self.bytes > bytes
            && let Some(oldest) = self.entries.pop_front_if(|oldest| oldest.id <= up_to)
        {
            self.bytes -= oldest.json.len();
        }
    }

    /// An `after` of 0 stands for the id before the oldest that is kept.
    pub(super) fn subscribe(
        &mut self,
        after: u64,
        extent: Extent,
    ) -> Result<Subscription, Failure> {
        let before_oldest = self.last_id - self.entries.len() as u64;
        if after != 0 && !(before_oldest..=self.last_id).contains(&after) {
            let message = "The events after that id are no longer kept. Read the thread's \
                messages, then attach after its `replay.after`.";
            return Err(Failure::new(Kind::Gone, message));
        }
        let (sender, live) = mpsc::channel(MAX_LAG);
        self.streams.retain(|stream| !stream.is_closed());
        self.streams.push(sender);
        let backlog = self.entries.iter().filter(|entry| entry.id > after);
        Ok(Subscription {
            backlog: backlog.cloned().collect(),
            live: Some(live),
            extent,
        })
    }

    pub(super) fn is_watched(&self) -> bool {
        self.streams.iter().any(|stream| !stream.is_closed())
    }

    pub(super) fn end_streams(&mut self) {
        self.streams.clear();
    }
}
