//! Runs the programs that the manifest's `exec` names.
//!
//! There is no shell. A program is found on `PATH`, gets a minimal environment and no terminal,
//! and ends with the call.

use crate::{Error, host};

/// A program to run.
#[must_use]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Program {
    /// Its name, and then its arguments.
    pub arguments: Vec<String>,
    /// Where it starts, if not in the current directory.
    pub folder: Option<String>,
    /// What it reads.
    pub stdin: Vec<u8>,
}

impl Program {
    /// Takes the program's name, and then its arguments.
    pub fn new(arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            arguments: Vec::from_iter(arguments.into_iter().map(|it| it.as_ref().to_owned())),
            folder: None,
            stdin: Vec::new(),
        }
    }

    /// Starts it in this folder of the workspace.
    pub fn folder(mut self, folder: &str) -> Self {
        self.folder = Some(folder.to_owned());
        self
    }

    /// Gives it this to read.
    pub fn stdin(mut self, stdin: impl Into<Vec<u8>>) -> Self {
        self.stdin = stdin.into();
        self
    }

    /// Waits for it to end. A status other than 0 is no error here.
    pub fn run(&self) -> Result<Output, Error> {
        let output = host::exec::run(&self.arguments, self.folder.as_deref(), &self.stdin)?;
        Ok(Output::new(output.code, output.stdout, output.stderr))
    }

    /// Runs it and returns what it printed. A status other than 0 is an error with its message.
    pub fn read(&self) -> Result<String, Error> {
        let output = self.run()?;
        if output.code == 0 {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let name = self.arguments.first().map_or("", String::as_str);
        Err(Error::failed(
            format!("{name} exited with status {}", output.code),
            String::from_utf8_lossy(&output.stderr).trim(),
        ))
    }
}

/// What a program left.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// The exit status; or 128 plus the signal that ended it.
    pub code: i32,
    /// The first 4 MB.
    pub stdout: Vec<u8>,
    /// The first 4 MB.
    pub stderr: Vec<u8>,
}

impl Output {
    /// For a test to answer with.
    pub fn new(code: i32, stdout: impl Into<Vec<u8>>, stderr: impl Into<Vec<u8>>) -> Self {
        Self {
            code,
            stdout: stdout.into(),
            stderr: stderr.into(),
        }
    }
}
