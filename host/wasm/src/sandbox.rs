//! The one engine that all plugins run in, made when the first of them needs it.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use agent_packages::{Contributions, Entry, Package, Snapshot};
use agent_system::Home;
use wasmtime::{
    Config, Engine,
    component::{HasSelf, Linker},
};

use crate::{Fault, bindings, code::Code, imports::State, instance::Instance, ticker::Ticker};

/// Address space for each memory. The default of 4 GiB fails under `ulimit -v`.
const MEMORY_RESERVATION: u64 = 16 << 20;

/// The machine's stack for a guest. The script engine bounds recursion by the stack in its own
/// memory, and this must outlast that one, so that the script gets an error instead of a trap.
const GUEST_STACK: usize = 16 << 20;
/// For the host's functions, on top of the guest's frames.
const HOST_STACK: usize = 2 << 20;

pub struct Sandbox {
    pub(crate) cache: PathBuf,
    /// All script plugins share this code, though never an instance of it.
    pub(crate) script_engine: OnceLock<Result<Arc<Code>, Fault>>,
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
            script_engine: OnceLock::new(),
            machine: OnceLock::new(),
        })
    }

    /// Compiles a plugin and asks what it adds. It runs with no capability, so it need not be
    /// trusted. `snapshot` is a copy of `package`. Each error is a clause that says what to mend.
    pub async fn inspect(
        self: &Arc<Self>,
        package: &Arc<Package>,
        snapshot: &Snapshot,
    ) -> Result<Contributions, Vec<String>> {
        let entries = match package.main() {
            Some(_) => self
                .list(package.clone(), snapshot)
                .await
                .map_err(|fault| vec![fault.0])?,
            None => Vec::new(),
        };
        Contributions::new(package, entries)
    }

    async fn list(
        self: &Arc<Self>,
        package: Arc<Package>,
        snapshot: &Snapshot,
    ) -> Result<Vec<Entry>, Fault> {
        let limits = package.manifest().limits.without_increases();
        let script = package.manifest().script();
        let (sandbox, loaded) = (self.clone(), package.clone());
        let code = blocking(move || Code::load(&sandbox, &loaded)).await?;
        let mut instance = Instance::new(&code, snapshot, script, limits)?;
        let listed = instance
            .call(&code, None, async |store, exports| {
                exports.list(store).await
            })
            .await;
        listed.map_err(|fault| match script {
            Some(_) => Fault(format!("its script does not load: {fault}")),
            None => Fault(format!(
                "it must start and list what it adds with no capability, but {fault}"
            )),
        })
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
            .max_wasm_stack(GUEST_STACK)
            .async_stack_size(GUEST_STACK + HOST_STACK)
            .memory_reservation(MEMORY_RESERVATION)
            .memory_reservation_for_growth(MEMORY_RESERVATION);
        let engine = Engine::new(&config)?;
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker)?;
        bindings::Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state: &mut State| {
            &mut state.imports
        })?;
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
