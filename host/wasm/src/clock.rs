//! The one wall clock around a call. Epochs alone would not stop a guest that sleeps.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use agent_core::lock;

/// So that a call which is nearly out of time and paused does not spin.
const MIN_SLEEP: Duration = Duration::from_millis(10);

#[derive(Clone, Default)]
pub(crate) struct Clock(Arc<Mutex<Reading>>);

#[derive(Default)]
struct Reading {
    spent: Duration,
    running_since: Option<Instant>,
}

impl Clock {
    pub(crate) fn started() -> Self {
        let clock = Self::default();
        clock.resume();
        clock
    }

    /// The time that `wait` takes is the user's or the model's, and does not count.
    pub(crate) async fn paused<T>(&self, wait: impl Future<Output = T>) -> T {
        let spent = self.spent();
        *lock(&self.0) = Reading {
            spent,
            running_since: None,
        };
        let result = wait.await;
        self.resume();
        result
    }

    /// For a call whose limit is on its silences.
    pub(crate) fn restart(&self) {
        *lock(&self.0) = Reading::default();
        self.resume();
    }

    pub(crate) async fn reaches(&self, limit: Duration) {
        while let Some(left) = limit.checked_sub(self.spent()) {
            tokio::time::sleep(left.max(MIN_SLEEP)).await;
        }
    }

    fn resume(&self) {
        lock(&self.0).running_since = Some(Instant::now());
    }

    pub(crate) fn spent(&self) -> Duration {
        let reading = lock(&self.0);
        reading.spent
            + reading
                .running_since
                .map_or(Duration::ZERO, |since| since.elapsed())
    }
}
