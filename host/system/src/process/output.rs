//! Reads what a program writes, without waiting for others that hold the same pipe.

use std::io::{self, PipeReader};

use rustix::buffer::spare_capacity;
use tokio::{io::AsyncReadExt, net::unix::pipe::Receiver};

const CHUNK: usize = 64 * 1024;
/// The most that a pipe can hold on Linux without privilege.
const MAX_PIPE_BYTES: usize = 1024 * 1024;

pub(crate) struct Output {
    pipe: Receiver,
    chunk: Vec<u8>,
}

impl Output {
    pub(super) fn new(reader: PipeReader) -> io::Result<Self> {
        Ok(Self {
            pipe: Receiver::from_owned_fd(reader.into())?,
            chunk: Vec::with_capacity(CHUNK),
        })
    }

    /// Passes on the bytes until the pipe closes. Cancelling it loses none.
    pub(super) async fn forward(&mut self, mut sink: impl FnMut(&[u8])) -> io::Result<()> {
        loop {
            self.chunk.clear();
            match self.pipe.read_buf(&mut self.chunk).await? {
                0 => return Ok(()),
                _ => sink(&self.chunk),
            }
        }
    }

    /// Passes on what is in the pipe now.
    pub(super) fn drain(&mut self, mut sink: impl FnMut(&[u8])) {
        let mut drained = 0;
        self.chunk.clear();
        // Not `try_read`, which trusts a readiness that the runtime may not have seen yet.
        while drained < MAX_PIPE_BYTES
            && let Ok(count @ 1..) = rustix::io::read(&self.pipe, spare_capacity(&mut self.chunk))
        {
            sink(&self.chunk);
            self.chunk.clear();
            drained += count;
        }
    }
}
