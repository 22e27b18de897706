//! The sandbox of Linux.
//!
//! Starting bubblewrap costs several shells, so it starts a *cell*: a copy of the agent that stays
//! inside and starts each command. Mounts are fixed when a cell opens, so a change to what they
//! cover opens a new one. The old one lasts while anything runs in it.

mod cell;
mod filter;
mod ground;
mod links;
mod mounts;
mod placeholders;
mod server;
mod wire;

use std::{
    io,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use agent_core::permissions::Policy;
use tokio::{process::Command, sync::Mutex};

pub use self::server::serve_if_asked;
use self::{
    cell::{Cell, Transient},
    ground::Ground,
};
use super::{Unavailable, layout::Layout, survey::Survey};
use crate::{
    Workspace,
    process::{Leader, Streams, find_program},
};

const INSTALL: &str = "Install the package `bubblewrap`, as with `sudo apt install bubblewrap`.";
const NAMESPACES: &str = "It needs Linux 5.9, bubblewrap 0.5 and user namespaces, which a \
    container or the sysctl `kernel.apparmor_restrict_unprivileged_userns` may forbid.";
/// A survey finds the files that were made outside since the last. It stands for this many times
/// as long as it took, so that a huge workspace is not searched before every command.
const SURVEY_LIFE: u32 = 20;
const SHORTEST_SURVEY_LIFE: Duration = Duration::from_secs(1);

pub(super) struct Backend {
    ground: Arc<Ground>,
    current: Mutex<Option<Current>>,
}

/// The cell that takes new commands.
struct Current {
    cell: Cell,
    /// What the cell's layout was last found right for, and until when that is believed.
    policy: Arc<Policy>,
    fresh_until: Instant,
}

impl Backend {
    pub(super) async fn probe(workspace: &Workspace) -> Result<Self, Unavailable> {
        if !server::is_offered() {
            let problem = "This program has no sandbox: its `main` must first call \
                `serve_sandbox_if_asked`.";
            return Err(Unavailable(problem.to_owned()));
        }
        let project = Some(workspace.root()).filter(|root| root.parent().is_some());
        let bwrap = find_program("bwrap", project)
            .ok_or_else(|| Unavailable(format!("`bwrap` is not on PATH. {INSTALL}")))?;
        let failed = |error| Unavailable(format!("`bwrap` does not work: {error}. {NAMESPACES}"));
        let ground = Ground::prepare(bwrap, super::scratch_folder()?).await;
        let ground = Arc::new(ground.map_err(failed)?);
        let trial = Cell::open(&ground, Layout::default()).await;
        drop(trial.map_err(failed)?);
        Ok(Self {
            ground,
            current: Mutex::default(),
        })
    }

    pub(super) fn temporary(&self) -> &Path {
        Path::new(mounts::TEMPORARY)
    }

    pub(super) async fn start(
        &self,
        command: Command,
        streams: Streams,
        survey: Survey,
    ) -> io::Result<Leader> {
        let mut slot = self.current.lock().await;
        let current = self.brought_up_to_date(slot.take(), &survey).await?;
        let current = slot.insert(current);
        if let Ok(leader) = current.cell.start(&command, &streams).await {
            return Ok(leader);
        }
        // It closed before it took the command.
        let current = slot.insert(self.brought_up_to_date(None, &survey).await?);
        current.cell.start(&command, &streams).await
    }

    /// In a cell of its own.
    pub(super) async fn run_apart<T, F: Future<Output = io::Result<T>>>(
        &self,
        command: Command,
        streams: Streams,
        survey: Survey,
        finish: impl FnOnce(Leader) -> F,
    ) -> io::Result<T> {
        let mut cell = Transient(Cell::open(&self.ground, survey.layout().await?).await?);
        let leader = cell.0.start(&command, &streams).await?;
        drop(streams);
        let finished = finish(leader).await;
        cell.0.rest().await;
        finished
    }

    pub(super) async fn rest(&self) {
        if let Some(current) = &mut *self.current.lock().await {
            current.fresh_until = Instant::now();
            current.cell.rest().await;
        }
    }

    async fn brought_up_to_date(
        &self,
        current: Option<Current>,
        survey: &Survey,
    ) -> io::Result<Current> {
        let started = Instant::now();
        let current = match current.filter(|current| current.cell.is_intact()) {
            Some(it) if started < it.fresh_until && Arc::ptr_eq(&it.policy, &survey.policy) => {
                return Ok(it);
            }
            stale => stale,
        };
        let layout = survey.layout().await?;
        let life = SHORTEST_SURVEY_LIFE.max(started.elapsed() * SURVEY_LIFE);
        let cell = match current {
            Some(Current { cell, .. }) if cell.layout == layout => cell,
            _ => Cell::open(&self.ground, layout).await?,
        };
        Ok(Current {
            cell,
            policy: survey.policy.clone(),
            fresh_until: Instant::now() + life,
        })
    }
}
