//! The HTTP requests that one instance has under way.

use std::sync::{Arc, Mutex};

use agent_core::lock;

use super::{Error, require_size};

const MAX_OPEN_REQUESTS: usize = 64;
/// A request's body is held whole, so that a redirect can send it again.
const MAX_HELD_BYTES: usize = 16_000_000;

#[derive(Default)]
pub(crate) struct Traffic(Arc<Mutex<Load>>);

#[derive(Default)]
struct Load {
    requests: usize,
    held_bytes: usize,
}

/// One request's part of the traffic, until its reply has been dropped.
pub(super) struct Exchange {
    load: Arc<Mutex<Load>>,
    held_bytes: usize,
}

impl Traffic {
    pub(crate) fn is_idle(&self) -> bool {
        lock(&self.0).requests == 0
    }

    pub(super) fn open(&self) -> Result<Exchange, Error> {
        let mut load = lock(&self.0);
        if load.requests == MAX_OPEN_REQUESTS {
            return Err(Error::Refused(format!(
                "at most {MAX_OPEN_REQUESTS} HTTP requests can be open at once"
            )));
        }
        load.requests += 1;
        Ok(Exchange {
            load: self.0.clone(),
            held_bytes: 0,
        })
    }
}

impl Exchange {
    pub(super) fn hold(&mut self, bytes: usize) -> Result<(), Error> {
        let mut load = lock(&self.load);
        let total = load.held_bytes + bytes;
        require_size("the bodies of the open requests", total, MAX_HELD_BYTES)?;
        load.held_bytes = total;
        self.held_bytes += bytes;
        Ok(())
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        let mut load = lock(&self.load);
        load.requests -= 1;
        load.held_bytes -= self.held_bytes;
    }
}
