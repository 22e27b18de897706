//! Child processes that have no terminal and do not outlive the agent.

mod output;
mod program;
mod reaper;
#[cfg(test)]
mod tests;

use std::{
    io,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use tokio::{
    io::AsyncWriteExt,
    process::{Child, Command},
};

use self::{
    output::Output,
    reaper::{Watched, spawn_watched},
};
pub use self::{
    program::{find_program, minimal_command},
    reaper::end_all,
};

/// A program in a session of its own, with its output and errors in one stream.
///
/// Dropping it before it exits kills all that it started. What it leaves running in the background
/// when it exits ends with the agent.
pub struct Process {
    child: Child,
    output: Output,
    watched: Watched,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        let output = Output::new(reader)?;
        let (child, watched) = spawn_watched(command)?;
        Ok(Self {
            child,
            output,
            watched,
        })
    }

    /// Passes on the output until the program itself exits, whoever else still holds the pipe.
    pub async fn finish(mut self, mut on_output: impl FnMut(&[u8])) -> io::Result<ExitStatus> {
        let status = tokio::select! {
            status = self.child.wait() => status?,
            Err(error) = self.output.forward(&mut on_output) => return Err(error),
        };
        self.output.drain(on_output);
        tokio::spawn(tend_background(self.output, self.watched));
        Ok(status)
    }
}

/// Runs a program in a session of its own, and keeps the first `limit` bytes of each stream.
///
/// All that it started is killed when it exits, or when the future is dropped.
pub async fn run(
    mut command: Command,
    stdin: Vec<u8>,
    limit: usize,
) -> io::Result<std::process::Output> {
    let ((out, out_writer), (err, err_writer)) = (io::pipe()?, io::pipe()?);
    let (mut out, mut err) = (Output::new(out)?, Output::new(err)?);
    command
        .stdin(Stdio::piped())
        .stdout(out_writer)
        .stderr(err_writer);
    let (mut child, watched) = spawn_watched(command)?;
    let input = child.stdin.take();
    let feed = async move {
        if let Some(mut input) = input {
            // A program need not read all of its input.
            _ = input.write_all(&stdin).await;
        }
        Ok(())
    };
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let streams = futures::future::try_join3(
        feed,
        out.forward(keep(&mut stdout, limit)),
        err.forward(keep(&mut stderr, limit)),
    );
    let status = tokio::select! {
        status = child.wait() => status?,
        Err(error) = streams => return Err(error),
    };
    drop(watched);
    out.drain(keep(&mut stdout, limit));
    err.drain(keep(&mut stderr, limit));
    Ok(std::process::Output {
        status,
        stdout,
        stderr,
    })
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

/// Discards what background processes write, so that they neither block nor die of a closed pipe,
/// and stops watching them once they are gone, since their id may then be given to a stranger.
async fn tend_background(mut output: Output, watched: Watched) {
    _ = output.forward(|_| {}).await;
    while watched.has_members().await {
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
    watched.release();
}
