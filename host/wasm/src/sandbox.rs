//! The one engine that all plugins run in, made when the first of them needs it.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use agent_packages::{Contributions, Package, Snapshot};
use agent_system::Home;
use wasmtime::{
    Config, Engine,
    component::{HasSelf, Linker},
};

use crate::{
    Fault, bindings, code::Code, exports, imports::State, instance::Instance, ticker::Ticker,
};

/// Address space for each memory. The default of 4 GiB fails under `ulimit -v`.
const MEMORY_RESERVATION: u64 = 16 << 20;

pub struct Sandbox {
    pub(crate) cache: PathBuf,
    machine: OnceLock<Result<Arc<Machine>, Fault>>,
}

pub(crate) struct Machine {
    pub(crate) engine: Engine,
    pub(crate) linker: Linker<State>,
    pub(crate) ticker: Ticker,
}

impl Sandbox {
    pub fn new(home: &Home) -> Arc<Self> {
        Arc::new(Self {
            cache: home.cache().join("compiled"),
            machine: OnceLock::new(),
        })
    }

    /// Compiles a plugin and asks what it adds. It runs with no capability, so it need not be
    /// trusted. `snapshot` is a copy of `package`.
    pub async fn inspect(
        self: &Arc<Self>,
        package: Arc<Package>,
        snapshot: &Snapshot,
    ) -> Result<Contributions, Fault> {
        if package.main().is_none() {
            return Ok(Contributions::default());
        }
        let limits = package.manifest().limits.without_increases();
        let sandbox = self.clone();
        let code = blocking(move || Code::load(&sandbox, &package)).await?;
        let mut instance = Instance::new(&code, snapshot.folder(), limits, None)?;
        instance
            .call(&code, None, async |store, exports| {
                exports::list(store, exports).await
            })
            .await?
    }

    pub(crate) fn machine(&self) -> Result<Arc<Machine>, Fault> {
        let start = || {
            Machine::start()
                .map(Arc::new)
                .map_err(|error| Fault(format!("the sandbox could not start: {error:#}")))
        };
        self.machine.get_or_init(start).clone()
    }
}

impl Machine {
    fn start() -> wasmtime::Result<Self> {
        let mut config = Config::new();
        config
            .epoch_interruption(true)
            .memory_reservation(MEMORY_RESERVATION)
            .memory_reservation_for_growth(MEMORY_RESERVATION);
        let engine = Engine::new(&config)?;
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        bindings::Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        Ok(Self {
            ticker: Ticker::start(engine.clone())?,
            engine,
            linker,
        })
    }
}

/// Keeps slow work, such as compiling, off the thread that serves the front end.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(Fault::new)?
}
