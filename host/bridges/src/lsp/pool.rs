//! The servers that run, shared by all sessions in a workspace.

use std::{
    path::Path,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use agent_core::lock;

use super::{
    catalogue::{Catalogue, Launch, Unserved},
    server::Server,
};

const MAX_SERVERS: usize = 16;
/// One that has started this often within `REST` is left alone until that has passed.
const MAX_STARTS: usize = 3;
const REST: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Pool(Mutex<State>);

#[derive(Default)]
struct State {
    catalogue: Catalogue,
    is_trusted: bool,
    was_missed: bool,
    /// The one that was used last comes last.
    slots: Vec<Slot>,
}

struct Slot {
    server: Arc<Server>,
    starts: Vec<Instant>,
}

impl Pool {
    /// Starts nothing, and ends the servers that may no longer run.
    pub fn configure(&self, catalogue: Catalogue, is_trusted: bool) {
        let mut state = lock(&self.0);
        state.slots.retain(|slot| {
            let stays = is_trusted && catalogue.still_has(&slot.server.launch);
            if !stays {
                slot.server.stop();
            }
            stays
        });
        (state.catalogue, state.is_trusted) = (catalogue, is_trusted);
    }

    pub fn is_trusted(&self) -> bool {
        lock(&self.0).is_trusted
    }

    /// Whether a server would have started but for trust.
    pub fn was_missed(&self) -> bool {
        lock(&self.0).was_missed
    }

    pub(super) fn launch_for(&self, file: &Path) -> Result<Launch, Unserved> {
        lock(&self.0).catalogue.launch_for(file)
    }

    /// Starts it if it does not run. One that keeps ending is returned as it ended.
    pub(super) fn server(&self, launch: Launch) -> Option<Arc<Server>> {
        let mut state = lock(&self.0);
        if !state.is_trusted {
            state.was_missed = true;
            return None;
        }
        let slots = &mut state.slots;
        let known = slots.iter().position(|it| it.server.launch == launch);
        let mut slot = match known {
            Some(index) => slots.remove(index),
            None => Slot {
                server: Arc::new(Server::start(launch.clone())),
                starts: vec![Instant::now()],
            },
        };
        slot.starts.retain(|start| start.elapsed() < REST);
        if slot.server.ending().is_some() && slot.starts.len() < MAX_STARTS {
            slot.server = Arc::new(Server::start(launch));
            slot.starts.push(Instant::now());
        }
        let server = slot.server.clone();
        slots.push(slot);
        if slots.len() > MAX_SERVERS {
            slots.remove(0);
        }
        Some(server)
    }
}
