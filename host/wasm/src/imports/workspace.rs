//! The `read` and `write` capabilities.

use std::{fs, path::Path};

use agent_core::permissions::{Access, Target};
use agent_packages::WorkspaceGlob;
use agent_system::{files, is_under};
use serde_json::json;

use super::{
    Error, Imports, Invocation, failed, invocation::Quota, require_size, undeclared,
    wit::workspace::Host,
};

const MAX_FILE_BYTES: u64 = 16_000_000;
const MAX_PATH_BYTES: usize = 4096;
/// What a file costs on disk however small it is.
const BLOCK_BYTES: usize = 4096;

impl Host for Imports {
    async fn read(&mut self, path: String) -> Result<Vec<u8>, Error> {
        let target = self.invocation()?.readable(&path)?;
        files::read(&target, MAX_FILE_BYTES)
            .map_err(|error| failed(format_args!("read {path}"), &error))
    }

    async fn write(&mut self, path: String, content: Vec<u8>) -> Result<(), Error> {
        let call = self.invocation()?;
        let target = call.declared(&path, "write", &call.rights.capabilities().write)?;
        if target.protected {
            return Err(Error::Refused(format!(
                "{target} is a protected path, which no plugin may write"
            )));
        }
        call.obey_rules(
            format_args!("write {target}"),
            &Access::Write(target.clone()),
        )?;
        call.spend(Quota::WrittenBytes, content.len().max(BLOCK_BYTES))?;
        call.clock.paused(call.session.checkpoint()).await;
        files::write(&target, &content)
            .map_err(|error| failed(format_args!("write {path}"), &error))
    }

    async fn list(&mut self, folder: String) -> Result<Vec<String>, Error> {
        let call = self.invocation()?;
        let listed = call.listable(&folder)?;
        let entries = fs::read_dir(&listed.path)
            .map_err(|error| failed(format_args!("list {folder}"), &error))?;
        let mut names = Vec::new();
        for entry in entries.flatten() {
            names.extend(call.visible_name(&entry));
            // A folder can be of any size, and the call must stay open to being ended.
            tokio::task::coop::consume_budget().await;
        }
        names.sort();
        Ok(names)
    }
}

impl Invocation {
    fn visible_name(&self, entry: &fs::DirEntry) -> Option<String> {
        let (name, path) = (entry.file_name().into_string().ok()?, entry.path());
        if path.is_dir() {
            self.listable(path.to_str()?).ok().map(|_| name + "/")
        } else {
            self.readable(path.to_str()?).ok().map(|_| name)
        }
    }

    fn readable(&self, path: &str) -> Result<Target, Error> {
        let target = self.declared(path, "read", &self.rights.capabilities().read)?;
        self.obey_rules(format_args!("read {target}"), &Access::Read(target.clone()))?;
        Ok(target)
    }

    fn listable(&self, path: &str) -> Result<Target, Error> {
        let target = self.inside(path)?;
        let folder = target.relative.as_deref().unwrap_or(Path::new(""));
        if !self
            .rights
            .capabilities()
            .read
            .iter()
            .any(|glob| glob.reaches_into(folder))
        {
            let glob = json!([folder.join("*").display().to_string()]);
            return Err(Error::Refused(undeclared(
                format_args!("list {target}"),
                "read",
                &glob,
            )));
        }
        self.obey_rules(format_args!("list {target}"), &Access::Read(target.clone()))?;
        Ok(target)
    }

    /// The file that `path` really leads to, if the capability's globs cover that.
    fn declared(
        &self,
        path: &str,
        capability: &str,
        globs: &[WorkspaceGlob],
    ) -> Result<Target, Error> {
        let target = self.inside(path)?;
        if globs.iter().any(|glob| glob.matches(target.shown())) {
            self.obey_tool_rules(format_args!("{capability} {target}"), &target.to_string())?;
            return Ok(target);
        }
        Err(Error::Refused(undeclared(
            format_args!("{capability} {target}"),
            capability,
            &json!([target.to_string()]),
        )))
    }

    pub(super) fn inside(&self, path: &str) -> Result<Target, Error> {
        require_size("a path", path.len(), MAX_PATH_BYTES)?;
        match self.rights.workspace().target(path) {
            Ok(target) if self.is_agents_own(&target.path) => Err(Error::Refused(format!(
                "the plugin may not use {path}, which is among the agent's own files"
            ))),
            Ok(target) if target.relative.is_some() => Ok(target),
            _ => Err(Error::Refused(format!(
                "the plugin may not use {path}, which leads outside the workspace"
            ))),
        }
    }

    /// A workspace that holds `$AGENT_HOME` must not expose settings, sessions and other plugins'
    /// logs. One that lies within it, such as a plugin's folder, is the user's work.
    fn is_agents_own(&self, path: &Path) -> bool {
        let home = self.rights.surroundings.home.root();
        is_under(home, self.rights.workspace().root()) && is_under(path, home)
    }
}
