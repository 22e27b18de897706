//! Front ends for other programs. Each is an adapter over the requests and events of a session.

pub mod acp;
pub mod http;
pub mod telegram;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks state that is valid between any two statements, so a panic elsewhere cannot spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
