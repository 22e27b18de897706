//! Disk work on a thread of its own, which stops when its call is dropped.

use std::io::{self, Read};

use agent_core::ToolError;
use tokio_util::sync::CancellationToken;

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce(&CancellationToken) -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    let stop = CancellationToken::new();
    let _stop_on_drop = stop.clone().drop_guard();
    let done = tokio::task::spawn_blocking(move || work(&stop)).await;
    done.map_err(|error| ToolError(format!("The tool broke down ({error}). Tell the user.")))?
}

/// A reader that fails once it is told to stop, however much of a huge file is left.
pub(crate) struct Stoppable<'a, R>(pub(crate) R, pub(crate) &'a CancellationToken);

impl<R: Read> Read for Stoppable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_cancelled() {
            return Err(io::Error::other("the call was cancelled"));
        }
        self.0.read(buffer)
    }
}
