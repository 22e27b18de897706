//! Keeps the start of a conversation as it was last encoded, so that a request encodes only what
//! is new.

use std::sync::{Arc, Weak};

use agent_protocol::Message;
use serde::Serialize;

/// For one model and one protocol.
#[derive(Default)]
pub(crate) struct Earlier {
    /// While these are held no other message gets their addresses, and one that is changed moves.
    messages: Vec<Weak<Message>>,
    /// The items that they became, each after a comma.
    items: Vec<u8>,
}

impl Earlier {
    /// The items of `messages`, each after a comma. `encode` is given those that are not known.
    pub(super) fn extend<'a, T: Serialize>(
        &mut self,
        messages: &'a [Arc<Message>],
        encode: impl FnOnce(&'a [Arc<Message>]) -> Vec<T>,
    ) -> serde_json::Result<&[u8]> {
        let given = messages.iter().take(self.messages.len()).map(Arc::as_ptr);
        if !given.eq(self.messages.iter().map(Weak::as_ptr)) {
            *self = Self::default();
        }
        let new = &messages[self.messages.len()..];
        self.items.append(&mut items(encode(new))?);
        self.messages.extend(new.iter().map(Arc::downgrade));
        Ok(&self.items)
    }
}

/// Part of a JSON list, in which each item comes after a comma.
pub(super) fn items(list: impl IntoIterator<Item: Serialize>) -> serde_json::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for item in list {
        bytes.push(b',');
        serde_json::to_writer(&mut bytes, &item)?;
    }
    Ok(bytes)
}
