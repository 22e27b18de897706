//! Advances the engine's epoch, which makes running guests yield. It sleeps while none runs.

use std::{
    io,
    sync::{Arc, Weak},
    thread::{self, Thread},
    time::Duration,
};

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(2);

pub(crate) struct Ticker {
    /// Each running call holds a clone.
    calls: Option<Arc<()>>,
    thread: Thread,
}

impl Ticker {
    pub(crate) fn start(engine: Engine) -> io::Result<Self> {
        let calls = Arc::new(());
        let count = Arc::downgrade(&calls);
        let thread = thread::Builder::new()
            .name("epoch".to_owned())
            .spawn(move || tick(&engine, &count))?;
        Ok(Self {
            calls: Some(calls),
            thread: thread.thread().clone(),
        })
    }

    /// Keeps the epoch moving until the result is dropped.
    pub(crate) fn running(&self) -> impl Send + use<> {
        let running = self.calls.clone();
        self.thread.unpark();
        running
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.calls = None;
        self.thread.unpark();
    }
}

fn tick(engine: &Engine, count: &Weak<()>) {
    loop {
        match count.strong_count() {
            0 => return,
            1 => thread::park(),
            _ => {}
        }
        thread::sleep(TICK);
        engine.increment_epoch();
    }
}
