//! The first process of a command, whether the agent started it or a sandbox did.

use std::{
    fs::File,
    io,
    os::{fd::OwnedFd, unix::process::ExitStatusExt},
    process::ExitStatus,
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::UnixStream,
    process::{Child, Command},
};

#[cfg(target_os = "linux")]
use super::launch;
use super::{Output, Watched, spawn_watched};

/// A program's input, output and errors.
pub(crate) struct Streams(pub(crate) [OwnedFd; 3]);

impl Streams {
    /// No input, and the other two in one pipe.
    pub(crate) fn merged() -> io::Result<(Output, Self)> {
        let (reader, writer) = io::pipe()?;
        let nothing = File::open("/dev/null")?;
        let streams = [nothing.into(), writer.try_clone()?.into(), writer.into()];
        Ok((Output::new(reader)?, Self(streams)))
    }
}

/// Dropping it kills all that it started.
pub(crate) enum Leader {
    Child(Box<Child>, Watched),
    #[cfg(target_os = "linux")]
    Launched(launch::Ending, Watched),
    /// A socket that gives the wait status, and takes a byte to leave the rest running.
    #[cfg_attr(
        not(target_os = "linux"),
        expect(dead_code, reason = "only Linux has a server in its sandbox")
    )]
    Remote(UnixStream),
}

impl Leader {
    pub(crate) fn spawn(mut command: Command, streams: Streams) -> io::Result<Self> {
        let [stdin, stdout, stderr] = streams.0;
        command.stdin(stdin).stdout(stdout).stderr(stderr);
        let (child, watched) = spawn_watched(command)?;
        Ok(Self::Child(Box::new(child), watched))
    }

    pub(super) fn spawn_exactly(command: Command, streams: Streams) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        if launch::is_possible() {
            let (ending, watched) = launch::launch(command.as_std(), &streams)?;
            return Ok(Self::Launched(ending, watched));
        }
        Self::spawn(command, streams)
    }

    pub(super) async fn wait(&mut self) -> io::Result<ExitStatus> {
        match self {
            Self::Child(child, _) => child.wait().await,
            #[cfg(target_os = "linux")]
            Self::Launched(ending, _) => ending.await?,
            Self::Remote(socket) => match socket.read_i32().await {
                Ok(status) => Ok(ExitStatus::from_raw(status)),
                Err(_) => Err(io::Error::other("its sandbox was ended")),
            },
        }
    }

    /// Lets what it started run on. Their output is discarded, so that they neither block nor die
    /// of a closed pipe.
    pub(super) async fn leave(self, mut output: Output) {
        let watched = match self {
            Self::Child(_, watched) => Some(watched),
            #[cfg(target_os = "linux")]
            Self::Launched(_, watched) => Some(watched),
            Self::Remote(mut socket) => {
                _ = socket.write_u8(0).await;
                None
            }
        };
        tokio::spawn(async move {
            // What waits for the command goes first.
            tokio::task::yield_now().await;
            _ = output.forward(|_| {}).await;
            // Once they are gone, their id may be given to a stranger.
            if let Some(watched) = watched {
                while watched.has_members().await {
                    tokio::time::sleep(Duration::from_secs(2)).await;
                }
                watched.release();
            }
        });
    }
}
