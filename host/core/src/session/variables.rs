//! The environment variables that hooks have set for a session's commands.

use std::{collections::BTreeMap, ffi::OsString};

use super::{Session, lock};

/// How an environment differs from the agent's. `None` removes a variable.
pub type Variables = BTreeMap<OsString, Option<OsString>>;

impl Session {
    /// A subagent has those of the user's session.
    pub fn variables(&self) -> Variables {
        lock(&self.root().variables).clone()
    }

    pub fn set_variables(&self, variables: Variables) {
        lock(&self.root().variables).extend(variables);
    }
}
