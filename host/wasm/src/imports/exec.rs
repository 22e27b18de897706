//! The `exec` capability.

use std::{io, os::unix::process::ExitStatusExt};

use agent_core::permissions::Access;
use agent_system::{process, sandbox::Files};
use serde_json::json;
use tokio::process::Command;

use super::{
    Error, Imports, Invocation, failed, require_size, undeclared,
    wit::exec::{Host, Output},
};

const MAX_ARGUMENT_BYTES: usize = 256_000;
const MAX_OUTPUT_BYTES: usize = 4_000_000;

impl Host for Imports {
    async fn run(
        &mut self,
        arguments: Vec<String>,
        folder: Option<String>,
        stdin: Vec<u8>,
    ) -> Result<Output, Error> {
        let call = self.invocation()?;
        let (program, rest) = arguments
            .split_first()
            .ok_or_else(|| Error::Failed("no program was named".to_owned()))?;
        let line = arguments.join(" ");
        require_size("a program's arguments", line.len(), MAX_ARGUMENT_BYTES)?;
        let what = format!("run `{line:.200}`");
        call.permit_program(&what, program, &arguments)?;
        let folder = call.inside(folder.as_deref().unwrap_or("."))?;
        if !folder.path.is_dir() {
            return Err(Error::Failed(format!(
                "cannot {what}: {folder} is not a folder"
            )));
        }

        call.clock.paused(call.session.checkpoint()).await;
        let workspace = call.rights.workspace();
        let missing = || {
            Error::Failed(format!(
                "`{program}` is not on PATH outside the workspace. Install it"
            ))
        };
        let mut command =
            process::minimal_command(program, workspace.root()).ok_or_else(missing)?;
        command.args(rest).current_dir(&folder.path);
        let output = call
            .run_program(command, &arguments, stdin)
            .await
            .map_err(|error| failed(what, &error))?;
        let code = output
            .status
            .code()
            .unwrap_or_else(|| 128 + output.status.signal().unwrap_or(0));
        Ok(Output {
            code,
            stdout: output.stdout,
            stderr: output.stderr,
        })
    }
}

impl Invocation {
    /// In the sandbox, unless there is none or a grant says otherwise.
    async fn run_program(
        &self,
        command: Command,
        arguments: &[String],
        stdin: Vec<u8>,
    ) -> io::Result<std::process::Output> {
        let (granted, fence) = (self.rights.capabilities(), &self.rights.surroundings.fence);
        let mut grants = granted.exec.iter();
        if grants.any(|grant| !grant.is_sandboxed() && grant.matches(arguments)) {
            return process::run(command, stdin, MAX_OUTPUT_BYTES).await;
        }
        if let Err(why) = fence.probe().await {
            let plugin = self.rights.name();
            self.session.warn(format!(
                "The plugin `{plugin}` runs its programs with no sandbox. {why}"
            ));
            return process::run(command, stdin, MAX_OUTPUT_BYTES).await;
        }
        let files = match granted.write.is_empty() {
            true => Files::ReadOnly,
            false => Files::Writable,
        };
        let policy = self.session.setup().policy.clone();
        let running = fence.run(command, &policy, files, stdin, MAX_OUTPUT_BYTES);
        running.await
    }

    fn permit_program(&self, what: &str, program: &str, arguments: &[String]) -> Result<(), Error> {
        if program.contains('/') {
            return Err(Error::Refused(format!(
                "the plugin may not {what}: a program is found on PATH, by its name alone"
            )));
        }
        let mut grants = self.rights.capabilities().exec.iter();
        if !grants.any(|grant| grant.matches(arguments)) {
            let entry = json!([format!("{program} *")]);
            return Err(Error::Refused(undeclared(what, "exec", &entry)));
        }
        let line = (self.rights.surroundings.command_line)(arguments, self.rights.workspace())
            .map_err(|error| Error::Refused(error.0))?;
        self.obey_tool_rules(what, &arguments.join(" "))?;
        self.obey_rules(what, &Access::Run(line))
    }
}
