//! The `read` capability.

use agent_core::permissions::{Access, Target};
use agent_system::files;
use serde_json::json;

use super::{Error, State, undeclared};
use crate::bindings::agent::plugin::workspace::Host;

const MAX_FILE_BYTES: u64 = 16_000_000;

impl Host for State {
    async fn read(&mut self, path: String) -> Result<Vec<u8>, Error> {
        let target = self.readable(&path)?;
        files::read(&target, MAX_FILE_BYTES)
            .map_err(|error| Error::Failed(format!("cannot read {path}: {error}")))
    }
}

impl State {
    fn readable(&self, path: &str) -> Result<Target, Error> {
        let (rights, caller) = self.granted()?;
        let target = rights.surroundings.workspace.target(path);
        let target =
            target.map_err(|error| Error::Failed(format!("cannot resolve {path}: {error}")))?;
        let Some(relative) = &target.relative else {
            return Err(Error::Refused(format!(
                "{path} leads outside the workspace, where no plugin may go"
            )));
        };
        if !rights
            .manifest
            .capabilities
            .read
            .iter()
            .any(|glob| glob.matches(relative))
        {
            return Err(undeclared(
                format_args!("read {target}"),
                "read",
                &json!([target.to_string()]),
            ));
        }
        let session = &caller.session;
        match session.setup().policy.refusal(
            session.mode(),
            &caller.tool,
            &Access::Read(target.clone()),
        ) {
            Some(reason) => Err(Error::Refused(format!(
                "the plugin may not read {target}: {reason}"
            ))),
            None => Ok(target),
        }
    }
}
