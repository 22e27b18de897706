//! A trusted plugin in one session: its code, loaded on first use, and its instances.

use std::{
    sync::{Arc, Mutex},
    time::Instant,
};

use agent_core::{Session, lock};
use agent_packages::{Contributions, Granted};
use tokio::sync::{OnceCell, Semaphore};
use wasmtime::Store;

use crate::{
    Fault, Secrets, Surroundings,
    code::Code,
    exports::Exports,
    imports::{Invocation, Purpose, State},
    instance::Instance,
    rights::Rights,
    sandbox::blocking,
};

/// A call that finds every instance busy gets a new one, up to this many.
const MAX_INSTANCES: usize = 8;

pub struct Plugin {
    pub(crate) rights: Arc<Rights>,
    contributions: Contributions,
    code: OnceCell<Arc<Code>>,
    idle: Mutex<Vec<Instance>>,
    slots: Semaphore,
}

impl Plugin {
    /// Touches neither the disk nor the engine. `identity` says whose stored data it gets.
    pub fn new(
        granted: Granted,
        contributions: Contributions,
        identity: String,
        secrets: Secrets,
        surroundings: Surroundings,
    ) -> Arc<Self> {
        Arc::new(Self {
            rights: Arc::new(Rights::new(granted, identity, secrets, surroundings)),
            contributions,
            code: OnceCell::new(),
            idle: Mutex::default(),
            slots: Semaphore::new(MAX_INSTANCES),
        })
    }

    /// Whether one made from these would be this one over again.
    pub fn is_same(&self, granted: &Granted, identity: &str, secrets: &Secrets) -> bool {
        self.rights.identity == identity
            && self.granted() == granted
            && self.rights.secrets == *secrets
    }

    pub fn name(&self) -> &str {
        self.rights.name()
    }

    pub fn granted(&self) -> &Granted {
        &self.rights.granted
    }

    pub fn contributions(&self) -> &Contributions {
        &self.contributions
    }

    /// Calls an export. An error is a sentence that names the plugin.
    pub(crate) async fn call<T>(
        &self,
        session: &Arc<Session>,
        purpose: Purpose,
        export: impl AsyncFnOnce(&mut Store<State>, &Exports) -> wasmtime::Result<T>,
    ) -> Result<T, String> {
        let redraws = session.attended() && !purpose.is_passive();
        let kind = purpose.kind();
        let call = async {
            let code = self.code.get_or_try_init(|| self.load()).await?;
            let _slot = self.slots.acquire().await.map_err(Fault::new)?;
            let idle = lock(&self.idle).pop();
            let mut instance = idle.map_or_else(|| self.instantiate(code), Ok)?;
            let invocation = Invocation::new(self.rights.clone(), session.clone(), purpose);
            let result = instance.call(code, Some(invocation), export).await?;
            if instance.is_at_rest() {
                lock(&self.idle).push(instance);
            }
            Ok(result)
        };
        let started = Instant::now();
        let result = call.await.map_err(|fault: Fault| self.blame(fault));
        let (plugin, took, crashed) = (self.name(), started.elapsed(), result.is_err());
        tracing::debug!(plugin, kind, ?took, crashed, "plugin called");
        if redraws {
            session.plugin_ran(self.name());
        }
        result
    }

    /// Logs what the plugin did wrong, and makes a sentence of it.
    pub(crate) fn blame(&self, problem: impl std::fmt::Display) -> String {
        const MAX_BYTES: usize = 4000;
        let mut sentence = format!("The plugin `{}` failed: {problem}", self.name());
        sentence.truncate(sentence.floor_char_boundary(MAX_BYTES));
        self.rights.log().append(&sentence);
        sentence
    }

    async fn load(&self) -> Result<Arc<Code>, Fault> {
        let rights = self.rights.clone();
        blocking(move || {
            Code::load(
                &rights.surroundings.sandbox,
                &rights.granted.package().map_err(Fault)?,
            )
        })
        .await
    }

    fn instantiate(&self, code: &Code) -> Result<Instance, Fault> {
        let (snapshot, manifest) = (self.granted().snapshot(), self.granted().manifest());
        Instance::new(code, snapshot, manifest.script(), manifest.limits)
    }
}
