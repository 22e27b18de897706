//! Finds the plugins that are there, and works out which of them may run.

mod index;
mod review;
mod shelf;

use std::sync::Arc;

use agent_wasm::Sandbox;

pub use self::{
    review::Review,
    shelf::{Installed, State},
};
use crate::{Error, Place};

/// The plugins of one user and workspace.
pub struct Plugins {
    place: Place,
    pub(crate) sandbox: Arc<Sandbox>,
}

impl Plugins {
    pub fn new(place: &Place) -> Self {
        Self {
            place: place.clone(),
            sandbox: Sandbox::new(&place.home),
        }
    }

    /// Withdraws every approval of a plugin. Returns whether there was any.
    pub fn untrust(&self, name: &str) -> Result<bool, Error> {
        Ok(self
            .place
            .trust()
            .revoke(&agent_packages::Scope::User, name)?)
    }
}
