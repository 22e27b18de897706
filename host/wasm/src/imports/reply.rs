//! The pieces of the reply that a provider is giving.

use super::{Error, Imports, Purpose, invocation::Quota, wit::reply::Host};

/// What a piece costs besides its bytes, so that a flood of empty ones is bounded too.
const PIECE_BYTES: usize = 16;

impl Host for Imports {
    async fn send(&mut self, piece: String) -> Result<(), Error> {
        let call = self.invocation()?;
        let Purpose::Provider(pieces) = &call.purpose else {
            let why = "only a provider that was asked for a reply can send one";
            return Err(Error::Refused(why.to_owned()));
        };
        let pieces = pieces.clone();
        call.spend(Quota::ReplyBytes, piece.len().max(PIECE_BYTES))?;
        let sent = pieces.send(piece).await;
        call.clock.restart();
        sent.map_err(|_| Error::Failed("nobody waits for the reply any more".to_owned()))
    }
}
