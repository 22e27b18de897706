//! The `exec` capability.

use std::os::unix::process::ExitStatusExt;

use agent_core::permissions::Access;
use agent_system::process;
use serde_json::json;

use super::{
    Error, Imports, failed, undeclared,
    wit::exec::{Host, Output},
};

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
        let what = format!("run `{:.200}`", arguments.join(" "));
        if !call
            .rights
            .capabilities()
            .exec
            .iter()
            .any(|grant| grant.matches(&arguments))
        {
            return Err(Error::Refused(undeclared(
                what,
                "exec",
                &json!([format!("{program} *")]),
            )));
        }
        let workspace = call.rights.workspace();
        let line = (call.rights.surroundings.command_line)(&arguments, workspace)
            .map_err(|error| Error::Refused(error.0))?;
        call.obey_rules(&what, &Access::Run(line))?;
        let folder = call.inside(folder.as_deref().unwrap_or("."))?;

        let missing = || {
            Error::Failed(format!(
                "`{program}` is not on PATH outside the workspace. Install it"
            ))
        };
        let mut command =
            process::minimal_command(program, workspace.root()).ok_or_else(missing)?;
        command.args(rest).current_dir(&folder.path);
        let output = process::run(command, stdin, MAX_OUTPUT_BYTES)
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
