//! Keeps the tools and the start of a conversation as they were last encoded, so that a request
//! encodes only what is new.

use std::sync::{Arc, Weak};

use agent_core::ToolSpec;
use agent_protocol::Message;
use serde::Serialize;

/// For one model and one protocol.
#[derive(Default)]
pub(crate) struct Earlier {
    /// While these are held no other message gets their addresses, and one that is changed moves.
    messages: Vec<Weak<Message>>,
    /// The items that they became, each after a comma.
    items: Vec<u8>,
    tools: Vec<Arc<ToolSpec>>,
    tool_items: Vec<u8>,
}

impl Earlier {
    /// The items of `tools`, each after a comma.
    pub(super) fn tools<'a, T: Serialize>(
        &mut self,
        tools: &'a [Arc<ToolSpec>],
        encode: impl Fn(&'a ToolSpec) -> T,
    ) -> serde_json::Result<&[u8]> {
        if !tools
            .iter()
            .map(Arc::as_ptr)
            .eq(self.tools.iter().map(Arc::as_ptr))
        {
            self.tool_items = items(tools.iter().map(|tool| encode(tool)))?;
            self.tools = tools.to_vec();
        }
        Ok(&self.tool_items)
    }

    /// The items of `messages`, each after a comma. `encode` is given those that are not known.
    pub(super) fn messages<'a, T: Serialize>(
        &mut self,
        messages: &'a [Arc<Message>],
        encode: impl FnOnce(&'a [Arc<Message>]) -> Vec<T>,
    ) -> serde_json::Result<&[u8]> {
        let given = messages.iter().take(self.messages.len()).map(Arc::as_ptr);
        if !given.eq(self.messages.iter().map(Weak::as_ptr)) {
            self.messages.clear();
            self.items = Vec::new();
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
