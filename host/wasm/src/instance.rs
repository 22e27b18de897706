//! One running copy of a plugin, which serves one call at a time.

use agent_packages::{Limits, Snapshot};
use agent_protocol::text::printable;
use wasmtime::{Store, UpdateDeadline};
use wasmtime_wasi::I32Exit;

use crate::{
    Fault,
    clock::Clock,
    code::Code,
    exports::Exports,
    handles::{self, MAX_HANDLES, MAX_IDLE_FILES},
    imports::{Invocation, State},
    script,
};

/// The most that a guest can hand the host at once, as a result or as an import's arguments.
const MAX_TRANSFER_BYTES: usize = 32_000_000;

pub(crate) struct Instance {
    store: Store<State>,
    limits: Limits,
    is_script: bool,
    /// Made by the first call, so that the guest's own start-up counts against that call's time.
    exports: Option<Exports>,
}

impl Instance {
    /// `script` is the file to run, if `code` is the script engine.
    pub(crate) fn new(
        code: &Code,
        snapshot: &Snapshot,
        script: Option<&str>,
        limits: Limits,
    ) -> Result<Self, Fault> {
        let state = State::new(snapshot.folder(), script, limits).map_err(Fault::new)?;
        let mut store = Store::new(&code.machine.engine, state);
        store.limiter(|state| &mut state.allowance);
        store.set_hostcall_fuel(MAX_TRANSFER_BYTES);
        store.set_max_component_handles(MAX_HANDLES);
        store.data_mut().table.set_max_capacity(MAX_HANDLES);
        store.epoch_deadline_callback(|mut store| {
            handles::check_open_files(&mut store.data_mut().table)?;
            // Tokio's own yield lets it poll its timers and sockets first; a plain one does not.
            Ok(UpdateDeadline::YieldCustom(
                1,
                Box::pin(tokio::task::yield_now()),
            ))
        });
        Ok(Self {
            store,
            limits,
            is_script: script.is_some(),
            exports: None,
        })
    }

    /// Without an `invocation`, every capability is refused.
    ///
    /// After an error, or if the future is dropped, the instance is dead and must be dropped.
    pub(crate) async fn call<T>(
        &mut self,
        code: &Code,
        invocation: Option<Invocation>,
        export: impl AsyncFnOnce(&mut Store<State>, &Exports) -> wasmtime::Result<T>,
    ) -> Result<T, Fault> {
        let Self {
            store,
            limits,
            is_script,
            exports,
        } = self;
        let _running = code.machine.ticker.running();
        store.set_epoch_deadline(1);
        let clock = invocation
            .as_ref()
            .map_or_else(Clock::started, |call| call.clock.clone());
        store.data_mut().imports.invocation = invocation;
        let work = async {
            let exports = match exports {
                Some(exports) => exports,
                None => {
                    let instance = code.linked.instantiate_async(&mut *store).await?;
                    if *is_script {
                        script::start(store, &instance).await?;
                    }
                    exports.insert(code.indices.load(store, &instance)?)
                }
            };
            export(store, exports).await
        };
        let timeout = limits.timeout();
        let result = tokio::select! {
            biased;
            result = work => result,
            () = clock.reaches(timeout) => {
                Err(wasmtime::format_err!(
                    "it went over its time limit of {timeout:?} (`limits.timeoutMs`)"
                ))
            }
        };
        let output = self.end_invocation();
        result.map_err(|error| fault(&error, &output, self.is_script))
    }

    /// Whether it is fit to keep. Only dropping it ends the requests and files that it left open.
    pub(crate) fn is_at_rest(&mut self) -> bool {
        let state = self.store.data_mut();
        state.imports.traffic.is_idle() && handles::open_files(&mut state.table) <= MAX_IDLE_FILES
    }

    /// Logs and returns what the guest wrote during the call.
    fn end_invocation(&mut self) -> String {
        let imports = &mut self.store.data_mut().imports;
        let output = imports.output.take();
        if let Some(invocation) = imports.invocation.take().filter(|_| !output.is_empty()) {
            let redactor = &invocation.session.setup().redactor;
            invocation.rights.log().append(&redactor.redact(&output));
        }
        output
    }
}

impl Drop for Instance {
    /// What a cancelled call wrote may be what tells why it hung.
    fn drop(&mut self) {
        self.end_invocation();
    }
}

/// The cause, with the guest's last words, which is where a panic's message is.
fn fault(error: &wasmtime::Error, output: &str, is_script: bool) -> Fault {
    const LAST_WORDS: usize = 1000;
    if let Some(mistake) = error.downcast_ref::<script::Mistake>() {
        return Fault::new(mistake);
    }
    let cause = match error.downcast_ref::<wasmtime::Trap>() {
        // QuickJS parses and prints nested data in frames that are too small for its own limit.
        Some(wasmtime::Trap::StackOverflow) if is_script => {
            "it ran out of stack. Look for data or code that is nested too deeply".to_owned()
        }
        Some(trap) => format!("it crashed ({trap})"),
        None if let Some(I32Exit(status)) = error.downcast_ref() => {
            format!("it exited with status {status}")
        }
        None if error.root_cause().to_string().contains("fuel") => {
            format!("it tried to pass the host more than {MAX_TRANSFER_BYTES} bytes at once")
        }
        None => error.root_cause().to_string(),
    };
    let output = printable(output);
    let lines = output
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.contains("RUST_BACKTRACE"));
    let output = lines.collect::<Vec<_>>().join("\n");
    match &output[output.ceil_char_boundary(output.len().saturating_sub(LAST_WORDS))..] {
        "" => Fault(cause),
        words => Fault(format!("{cause}. Its last output: {words}")),
    }
}
