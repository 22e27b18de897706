//! Ends a stream at a line that is too long.
//!
//! The library drops such a line in silence, so whoever waits for that message would never learn
//! why it does not come.

use std::{
    io,
    pin::Pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll, ready},
};

use tokio::io::{AsyncRead, ReadBuf};

/// Why the stream was ended, as a clause.
pub(super) type Overrun = Arc<OnceLock<String>>;

pub(super) struct ShortLines<R> {
    inner: R,
    limit: usize,
    /// Of the line that has yet to end.
    length: usize,
    overrun: Overrun,
}

impl<R> ShortLines<R> {
    pub(super) fn new(inner: R, limit: usize, overrun: &Overrun) -> Self {
        Self {
            inner,
            limit,
            length: 0,
            overrun: overrun.clone(),
        }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for ShortLines<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        ready!(Pin::new(&mut self.inner).poll_read(context, buffer))?;
        let mut lengths = buffer.filled()[start..]
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::len);
        let first = self.length + lengths.next().unwrap_or_default();
        self.length = lengths.next_back().unwrap_or(first);
        if first <= self.limit {
            return Poll::Ready(Ok(()));
        }
        buffer.set_filled(start);
        let problem = format!("it sent a message of over {} MiB", self.limit >> 20);
        _ = self.overrun.set(problem);
        Poll::Ready(Err(io::ErrorKind::FileTooLarge.into()))
    }
}
