//! A plugin's compaction strategies.

use std::sync::Arc;

use agent_core::{CompactionRequest, Compactor, Session};
use agent_protocol::Message;
use async_trait::async_trait;

use super::exported;
use crate::{Plugin, imports::Purpose};

impl Plugin {
    pub fn strategy(self: &Arc<Self>, name: &str) -> Option<Arc<dyn Compactor>> {
        let name = self
            .contributions()
            .compaction
            .iter()
            .find(|listed| listed.eq_ignore_ascii_case(name))?
            .clone();
        self.rights.capabilities().compaction.then(|| {
            Arc::new(Strategy {
                plugin: self.clone(),
                name,
            }) as _
        })
    }
}

struct Strategy {
    plugin: Arc<Plugin>,
    name: String,
}

#[async_trait]
impl Compactor for Strategy {
    fn name(&self) -> &str {
        &self.name
    }

    async fn compact(
        &self,
        request: &CompactionRequest,
        session: &Arc<Session>,
    ) -> Result<Vec<Arc<Message>>, String> {
        let request = serde_json::to_string(request).map_err(|error| error.to_string())?;
        let result = self
            .plugin
            .call(session, Purpose::Compaction, async |store, exports| {
                exported(&exports.compaction)?
                    .call_compact(store, &self.name, &request)
                    .await
            });
        let messages = result.await?.map_err(|error| self.plugin.blame(error))?;
        serde_json::from_str(&messages).map_err(|error| {
            self.plugin.blame(format_args!(
                "its result is not a list of messages: {error}"
            ))
        })
    }
}
