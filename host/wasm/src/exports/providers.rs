//! A plugin's providers.

use std::{ops::ControlFlow, pin::pin, sync::Arc};

use agent_core::Session;
use tokio::sync::mpsc;

use super::exported;
use crate::{Plugin, imports::Purpose};

/// How far a guest can run ahead of whoever reads its pieces.
const BACKLOG: usize = 16;

impl Plugin {
    /// Asks one of its providers for a reply. `on_piece` can end the call early, and its error is a
    /// clause on what is wrong with the piece. This one's error is a sentence.
    pub async fn complete(
        &self,
        session: &Arc<Session>,
        provider: &str,
        request: &str,
        mut on_piece: impl FnMut(&str) -> Result<ControlFlow<()>, String>,
    ) -> Result<(), String> {
        let (sender, mut pieces) = mpsc::channel(BACKLOG);
        let (purpose, request) = (Purpose::Provider(sender), request.to_owned());
        let mut call = pin!(self.call(session, purpose, async |store, exports| {
            exported(&exports.providers)?
                .call_complete(store, provider, &request)
                .await
        }));
        let mut ended = None;
        loop {
            let piece = tokio::select! {
                biased;
                piece = pieces.recv() => piece,
                result = &mut call, if ended.is_none() => {
                    ended = Some(result);
                    pieces.close();
                    continue;
                }
            };
            let Some(piece) = piece else { break };
            if on_piece(&piece).map_err(|why| self.blame(why))?.is_break() {
                return Ok(());
            }
        }
        let result = match ended {
            Some(result) => result,
            None => call.await,
        };
        result?.map_err(|error| self.blame(error))
    }
}
