//! A trusted plugin in one session: its code, loaded on first use, and its instances.

use std::sync::{Arc, Mutex};

use agent_core::lock;
use agent_packages::{Contributions, Manifest, Trusted};
use agent_system::Workspace;
use tokio::sync::{OnceCell, Semaphore};
use wasmtime::Store;

use crate::{
    Fault, Sandbox,
    code::Code,
    exports::Exports,
    imports::{Caller, Rights, State},
    instance::Instance,
    sandbox::blocking,
};

/// A call that finds every instance busy gets a new one, up to this many.
const MAX_INSTANCES: usize = 8;

/// What a plugin's capabilities act on.
#[derive(Clone)]
pub struct Surroundings {
    pub sandbox: Arc<Sandbox>,
    pub workspace: Arc<Workspace>,
}

pub struct Plugin {
    trusted: Trusted,
    pub(crate) rights: Arc<Rights>,
    pub(crate) contributions: Contributions,
    code: OnceCell<Code>,
    idle: Mutex<Vec<Instance>>,
    slots: Semaphore,
}

impl Plugin {
    /// Touches neither the disk nor the engine. `manifest` and `contributions` may therefore come
    /// from a cache, and the manifest is compared with the approved one before any code runs.
    pub fn new(
        trusted: Trusted,
        manifest: Manifest,
        contributions: Contributions,
        surroundings: Surroundings,
    ) -> Arc<Self> {
        Arc::new(Self {
            trusted,
            rights: Arc::new(Rights {
                manifest,
                surroundings,
            }),
            contributions,
            code: OnceCell::new(),
            idle: Mutex::default(),
            slots: Semaphore::new(MAX_INSTANCES),
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.rights.manifest
    }

    /// Calls an export. A fault names the plugin.
    pub(crate) async fn call<T>(
        &self,
        caller: Caller,
        export: impl AsyncFnOnce(&mut Store<State>, &Exports) -> wasmtime::Result<T>,
    ) -> Result<T, Fault> {
        let call = async {
            let code = self.code.get_or_try_init(|| self.load()).await?;
            let _slot = self.slots.acquire().await.map_err(Fault::new)?;
            let idle = lock(&self.idle).pop();
            let mut instance = idle.map_or_else(|| self.instantiate(code), Ok)?;
            let result = instance.call(code, Some(caller), export).await?;
            lock(&self.idle).push(instance);
            Ok(result)
        };
        call.await.map_err(|fault| self.blame(&fault))
    }

    pub(crate) fn blame(&self, fault: &Fault) -> Fault {
        Fault(format!(
            "The plugin `{}` failed: {fault}",
            self.manifest().name
        ))
    }

    async fn load(&self) -> Result<Code, Fault> {
        let (trusted, rights) = (self.trusted.clone(), self.rights.clone());
        blocking(move || {
            let package = trusted.snapshot().package().map_err(Fault::new)?;
            if *package.manifest() != rights.manifest {
                return Err(Fault::new(
                    "the cache is damaged. Delete `cache` in agent's home",
                ));
            }
            Code::load(&rights.surroundings.sandbox, &package)
        })
        .await
    }

    fn instantiate(&self, code: &Code) -> Result<Instance, Fault> {
        Instance::new(
            code,
            self.trusted.snapshot().folder(),
            self.manifest().limits,
            Some(self.rights.clone()),
        )
    }
}
