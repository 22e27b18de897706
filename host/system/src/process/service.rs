//! A program that stays running and is spoken to through its streams.

use std::{io, process::ExitStatus};

use tokio::{
    net::unix::pipe::{Receiver, Sender},
    process::Command,
};

use super::{Leader, Streams};

/// It runs in a session of its own. Dropping it kills all that it started.
pub struct Service(Leader);

/// Our ends of a service's streams. It blocks once either of the last two is left unread.
pub struct Pipes {
    pub input: Sender,
    pub output: Receiver,
    pub errors: Receiver,
}

impl Service {
    pub fn spawn(command: Command) -> io::Result<(Self, Pipes)> {
        let (stdin, input) = io::pipe()?;
        let ((output, stdout), (errors, stderr)) = (io::pipe()?, io::pipe()?);
        let pipes = Pipes {
            input: Sender::from_owned_fd(input.into())?,
            output: Receiver::from_owned_fd(output.into())?,
            errors: Receiver::from_owned_fd(errors.into())?,
        };
        let streams = Streams([stdin.into(), stdout.into(), stderr.into()]);
        Ok((Self(Leader::spawn(command, streams)?), pipes))
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.wait().await
    }
}
