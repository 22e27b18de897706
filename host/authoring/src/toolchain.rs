//! Finds and runs a language's own programs.

use std::{
    env, io,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use crate::project::Project;

/// A program that a build needs.
pub(crate) struct Toolchain {
    /// The names that it goes by, the usual one first.
    pub(crate) names: &'static [&'static str],
    /// What follows "Install it", such as "with `pip install ziglang`".
    pub(crate) install: &'static str,
}

impl Toolchain {
    /// The program, set to start in the plugin's folder. It is looked for on `PATH`, and then in
    /// that folder's Python environment, since several toolchains come from `pip`.
    pub(crate) fn command(&self, project: &Project) -> Result<Command> {
        let path = env::var_os("PATH").unwrap_or_default();
        let mut folders: Vec<_> = env::split_paths(&path)
            .filter(|folder| folder.is_absolute())
            .collect();
        folders.push(project.folder.join(".venv/bin"));
        let program = (self.names.iter())
            .flat_map(|name| folders.iter().map(move |folder| folder.join(name)))
            .find(|program| program.is_file())
            .with_context(|| {
                let (name, install) = (self.names[0], self.install);
                format!("the build needs `{name}`, which is not on PATH. Install it {install}")
            })?;
        let mut command = Command::new(program);
        command.current_dir(&project.folder).stdin(Stdio::null());
        Ok(command)
    }
}

/// Runs a program to its end. All that it prints goes to standard error as it comes.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    read(command.stdout(io::stderr())).map(drop)
}

/// Like [`run`], but returns the program's standard output.
pub(crate) fn read(command: &mut Command) -> Result<String> {
    let program = Path::new(command.get_program()).to_owned();
    let output = (command.stderr(Stdio::inherit()).output())
        .with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(
        output.status.success(),
        "`{}` failed ({}). Mend what it reports above, and build again",
        program.file_name().unwrap_or_default().display(),
        output.status
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
