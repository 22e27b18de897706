//! Ends a connection at an error that names no request.
//!
//! A remote server that has restarted answers so. Left alone, the request would wait for its whole
//! timeout, and so would each after it.

use std::sync::{Arc, OnceLock};

use rmcp::{
    RoleClient,
    model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage},
    transport::Transport,
};

/// The message of the error that ended a connection.
pub(super) type Stray = Arc<OnceLock<String>>;

pub(super) struct EndsAtStray<T> {
    inner: T,
    stray: Stray,
    /// An error in the handshake is reported as it is.
    has_answered: bool,
}

impl<T> EndsAtStray<T> {
    pub(super) fn new(inner: T, stray: &Stray) -> Self {
        Self {
            inner,
            stray: stray.clone(),
            has_answered: false,
        }
    }
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for EndsAtStray<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        item: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        self.inner.send(item)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        match self.inner.receive().await? {
            JsonRpcMessage::Error(error) if error.id.is_none() && self.has_answered => {
                _ = self.stray.set(error.error.message.to_string());
                None
            }
            message => {
                self.has_answered = true;
                Some(message)
            }
        }
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        self.inner.close().await
    }
}
