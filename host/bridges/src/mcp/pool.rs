//! The running servers, which sessions share.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
};

use agent_core::lock;

use super::{Definition, Server, sign_in::SignIns};

/// A server runs while a session holds it, or while it is among those last asked for.
#[derive(Default)]
pub struct Pool {
    running: Mutex<HashMap<Definition, Weak<Server>>>,
    latest: Mutex<Vec<Arc<Server>>>,
}

impl Pool {
    /// Starts those that do not run yet.
    pub fn servers(&self, wanted: Vec<Definition>, sign_ins: &SignIns) -> Vec<Arc<Server>> {
        let mut running = lock(&self.running);
        running.retain(|_, server| server.strong_count() > 0);
        let servers = Vec::from_iter(wanted.into_iter().map(|definition| {
            let found = running.get(&definition).and_then(Weak::upgrade);
            found.unwrap_or_else(|| {
                let server = Server::start(definition.clone(), sign_ins.clone());
                running.insert(definition, Arc::downgrade(&server));
                server
            })
        }));
        lock(&self.latest).clone_from(&servers);
        servers
    }
}
