//! Front ends for other programs. Each is an adapter over the requests and events of a session.
