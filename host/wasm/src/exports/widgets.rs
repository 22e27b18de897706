//! A plugin's widgets.

use std::sync::Arc;

use agent_core::{Session, Widget, WidgetSpec};
use agent_protocol::{Span, text::flattened};
use async_trait::async_trait;

use super::{exported, wit};
use crate::{
    Plugin,
    imports::{Purpose, session_owner},
};

const MAX_LINES: usize = 50;
const MAX_LINE_CHARACTERS: usize = 500;

impl Plugin {
    pub fn widgets(self: &Arc<Self>) -> impl Iterator<Item = Arc<dyn Widget>> {
        let specs = self.contributions().widgets.iter().cloned();
        specs.map(|spec| {
            Arc::new(PluginWidget {
                plugin: self.clone(),
                spec,
            }) as _
        })
    }
}

struct PluginWidget {
    plugin: Arc<Plugin>,
    spec: WidgetSpec,
}

#[async_trait]
impl Widget for PluginWidget {
    fn plugin(&self) -> &str {
        self.plugin.name()
    }

    fn spec(&self) -> &WidgetSpec {
        &self.spec
    }

    fn has_data(&self, session: &Session) -> bool {
        session
            .history()
            .all_data(&session_owner(&self.plugin.rights))
            .next()
            .is_some()
    }

    async fn render(&self, session: &Arc<Session>) -> Result<Vec<Vec<Span>>, String> {
        let result = self
            .plugin
            .call(session, Purpose::Widget, async |store, exports| {
                exported(&exports.widgets)?
                    .call_render(store, &self.spec.name)
                    .await
            });
        let lines = result.await?.map_err(|error| self.plugin.blame(error))?;
        Ok(lines.into_iter().take(MAX_LINES).map(line).collect())
    }
}

fn line(spans: Vec<wit::widgets::Span>) -> Vec<Span> {
    let mut room = MAX_LINE_CHARACTERS;
    let spans = spans.into_iter().filter_map(|span| {
        let text: String = span.text.chars().take(room).collect();
        room -= text.chars().count();
        let text = flattened(&text);
        (!text.is_empty()).then(|| Span {
            text,
            paint: span.color.and_then(|color| color.parse().ok()),
            bold: span.bold,
            dim: span.dim,
            italic: span.italic,
            strikethrough: span.strikethrough,
        })
    });
    spans.collect()
}
