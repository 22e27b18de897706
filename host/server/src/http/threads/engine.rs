//! A thread's open engine, and whether it is at work.

use std::sync::Arc;

use agent_protocol::{Mode, Request};
use agent_runtime::Requests;

use super::lease::Lease;

pub(super) struct Engine {
    pub(super) requests: Requests,
    pub(super) lease: Arc<Lease>,
    /// The id of the latest `Request::WhenIdle`. The answer to an earlier one is out of date.
    pub(super) ticket: u64,
    pub(super) is_idle: bool,
    /// Whether closing it would end a job in the background.
    pub(super) has_jobs: bool,
    /// Whether the model is being asked for a title.
    pub(super) is_naming: bool,
    pub(super) is_closing: bool,
    /// Whether a command such as `/fork` has taken it to another session.
    pub(super) has_moved: bool,
    pub(super) configured_mode: Option<Mode>,
}

impl Engine {
    pub(super) fn new(requests: Requests, lease: Arc<Lease>) -> Self {
        Self {
            requests,
            lease,
            ticket: 0,
            is_idle: false,
            has_jobs: false,
            is_naming: false,
            is_closing: false,
            has_moved: false,
            configured_mode: None,
        }
    }

    /// Counts it as working until it says otherwise.
    pub(super) fn await_idle(&mut self) {
        self.ticket += 1;
        self.is_idle = false;
        self.requests.send(Request::WhenIdle { id: self.ticket });
    }

    pub(super) fn is_usable(&self) -> bool {
        !self.is_closing && !self.has_moved
    }

    /// It finishes its work in the other session, and then closes.
    pub(super) fn move_to(&mut self, lease: Arc<Lease>) {
        std::mem::replace(&mut self.lease, lease).lend();
        self.has_moved = true;
        self.await_idle();
    }

    pub(super) fn close(&mut self) {
        self.is_closing = true;
        self.requests.send(Request::Close);
    }
}
