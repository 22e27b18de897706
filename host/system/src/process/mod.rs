//! Child processes that have no terminal and do not outlive the agent.

#[cfg(target_os = "linux")]
mod launch;
mod leader;
mod output;
mod program;
mod reaper;
mod service;
#[cfg(test)]
mod tests;

use std::{
    io,
    process::{ExitStatus, Stdio},
};

use tokio::{io::AsyncWriteExt, net::unix::pipe::Sender, process::Command};

use self::output::Output;
#[cfg(target_os = "linux")]
pub(crate) use self::reaper::{end_session, session_lasts, spawn_in_session};
pub(crate) use self::{
    leader::{Leader, Streams},
    reaper::{Watched, spawn_watched},
};
pub use self::{
    program::{find_program, minimal_command},
    reaper::end_all,
    service::{Pipes, Service},
};

/// A program in a session of its own, with its output and errors in one stream.
///
/// Dropping it before it exits kills all that it started. What it leaves running in the background
/// when it exits ends with the agent.
pub struct Process {
    leader: Leader,
    output: Output,
}

impl Process {
    pub fn spawn(command: Command) -> io::Result<Self> {
        let (output, streams) = Streams::merged()?;
        Ok(Self::new(Leader::spawn(command, streams)?, output))
    }

    /// Quicker than [`Self::spawn`], for a command that has cleared its environment and names its
    /// program by a path.
    pub fn spawn_exactly(command: Command) -> io::Result<Self> {
        let (output, streams) = Streams::merged()?;
        Ok(Self::new(Leader::spawn_exactly(command, streams)?, output))
    }

    pub(crate) fn new(leader: Leader, output: Output) -> Self {
        Self { leader, output }
    }

    /// Passes on the output until the program itself exits, whoever else still holds the pipe.
    pub async fn finish(mut self, mut on_output: impl FnMut(&[u8])) -> io::Result<ExitStatus> {
        let status = tokio::select! {
            status = self.leader.wait() => status?,
            Err(error) = self.output.forward(&mut on_output) => return Err(error),
        };
        self.output.drain(on_output);
        self.leader.leave(self.output).await;
        Ok(status)
    }
}

/// Runs a program in a session of its own, and keeps the first `limit` bytes of each stream.
///
/// All that it started is killed when it exits, or when the future is dropped.
pub async fn run(
    command: Command,
    stdin: Vec<u8>,
    limit: usize,
) -> io::Result<std::process::Output> {
    let (captured, streams) = Captured::open()?;
    let leader = Leader::spawn(command, streams)?;
    captured.finish(leader, stdin, limit).await
}

/// Like [`run`], but what the program leaves in the background when it exits ends with the agent.
pub async fn run_and_leave(
    command: Command,
    stdin: Vec<u8>,
    limit: usize,
) -> io::Result<std::process::Output> {
    let (captured, streams) = Captured::open()?;
    let mut leader = Leader::spawn(command, streams)?;
    let (output, [out, mut err]) = captured.collect(&mut leader, stdin, limit).await?;
    tokio::spawn(async move { err.forward(|_| {}).await });
    leader.leave(out).await;
    Ok(output)
}

/// Our ends of a program's three streams.
pub(crate) struct Captured {
    input: Sender,
    out: Output,
    err: Output,
}

impl Captured {
    pub(crate) fn open() -> io::Result<(Self, Streams)> {
        let (stdin, input) = io::pipe()?;
        let ((out, stdout), (err, stderr)) = (io::pipe()?, io::pipe()?);
        let captured = Self {
            input: Sender::from_owned_fd(input.into())?,
            out: Output::new(out)?,
            err: Output::new(err)?,
        };
        let streams = Streams([stdin.into(), stdout.into(), stderr.into()]);
        Ok((captured, streams))
    }

    pub(crate) async fn finish(
        self,
        mut leader: Leader,
        stdin: Vec<u8>,
        limit: usize,
    ) -> io::Result<std::process::Output> {
        Ok(self.collect(&mut leader, stdin, limit).await?.0)
    }

    /// Also returns the two pipes, which others may still hold.
    async fn collect(
        self,
        leader: &mut Leader,
        stdin: Vec<u8>,
        limit: usize,
    ) -> io::Result<(std::process::Output, [Output; 2])> {
        let (mut input, mut out, mut err) = (self.input, self.out, self.err);
        let feed = async move {
            // A program need not read all of its input.
            _ = input.write_all(&stdin).await;
            Ok(())
        };
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let streams = futures::future::try_join3(
            feed,
            out.forward(keep(&mut stdout, limit)),
            err.forward(keep(&mut stderr, limit)),
        );
        let status = tokio::select! {
            status = leader.wait() => status?,
            Err(error) = streams => return Err(error),
        };
        out.drain(keep(&mut stdout, limit));
        err.drain(keep(&mut stderr, limit));
        let output = std::process::Output {
            status,
            stdout,
            stderr,
        };
        Ok((output, [out, err]))
    }
}

/// Runs a program that may ask the user for a password on the terminal, and passes on its output
/// and its errors. It is killed when the future is dropped.
pub async fn run_on_terminal(
    mut command: Command,
    mut on_output: impl FnMut(&[u8]),
) -> io::Result<ExitStatus> {
    let (reader, writer) = io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    let mut output = Output::new(reader)?;
    let mut child = command.kill_on_drop(true).spawn()?;
    let status = tokio::select! {
        status = child.wait() => status?,
        Err(error) = output.forward(&mut on_output) => return Err(error),
    };
    output.drain(on_output);
    Ok(status)
}

fn keep(kept: &mut Vec<u8>, limit: usize) -> impl FnMut(&[u8]) {
    move |chunk| kept.extend_from_slice(&chunk[..chunk.len().min(limit - kept.len())])
}
