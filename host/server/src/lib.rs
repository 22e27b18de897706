//! Front ends for other programs. Each is an adapter over the requests and events of a session.

pub mod acp;
pub mod http;
pub mod telegram;
