//! What a session says and does, live or from its history, as updates for an editor.

use std::{mem::take, sync::Arc};

use agent_client_protocol::v1::schema::{self as acp, CompactionStatus, SessionUpdate};
use agent_protocol::{Block, Event, Level, Message, Part, text::fenced};

use super::{
    calls::{self, Calls},
    editor::Editor,
};

pub(super) struct Transcript {
    pub(super) editor: Editor,
    pub(super) calls: Calls,
    /// Whether any text of the reply that is coming has been shown.
    has_streamed: bool,
    compaction: String,
    /// In dollars, where prices are known.
    cost: Option<f64>,
    subagents_cost: f64,
}

impl Transcript {
    pub(super) fn new(editor: Editor, calls: Calls, history: &[Arc<Message>]) -> Self {
        let costs = history.iter().filter_map(|message| match &**message {
            Message::Assistant(reply) => reply.usage.cost_usd,
            Message::User { .. } | Message::Tool(_) => None,
        });
        Self {
            editor,
            calls,
            has_streamed: false,
            compaction: String::new(),
            cost: costs.reduce(|sum, cost| sum + cost),
            subagents_cost: 0.0,
        }
    }

    pub(super) fn replay(&mut self, history: &[Arc<Message>]) {
        for message in history {
            match &**message {
                Message::User { content } => content.iter().for_each(|it| self.replay_part(it)),
                Message::Assistant(reply) => {
                    reply.content.iter().for_each(|it| self.replay_block(it))
                }
                Message::Tool(result) => {
                    let updates = self.calls.finish(None, result);
                    self.send_all(updates);
                }
            }
        }
        let updates = self.calls.abandon(None);
        self.send_all(updates);
    }

    fn replay_part(&mut self, part: &Part) {
        let block: acp::ContentBlock = match (part, part.as_shell()) {
            (Part::Text { text }, _) => text.as_str().into(),
            (Part::Image { media_type, data }, _) => calls::image(media_type, data),
            (_, Some((command, output))) => {
                format!("{}\n", fenced("", &format!("$ {command}\n{output}"))).into()
            }
            _ => return,
        };
        let chunk = acp::ContentChunk::new(block);
        self.editor.send(SessionUpdate::UserMessageChunk(chunk));
    }

    fn replay_block(&mut self, block: &Block) {
        match block {
            Block::Text { text } => {
                self.editor.stream(text);
                self.editor.end_paragraph();
            }
            Block::Reasoning { text, .. } if text.is_empty() => {}
            Block::Reasoning { text, .. } => self.editor.think(text),
            Block::ToolCall(call) => {
                let key = (None, call.id.clone());
                let update = self.calls.start(key, call.name.clone(), call.input.clone());
                self.editor.send(update);
            }
            _ => {}
        }
    }

    pub(super) fn show(&mut self, event: Event) {
        match event {
            Event::TextDelta { text } => {
                self.has_streamed = true;
                self.editor.stream(&text);
            }
            Event::ReasoningDelta { text } => self.editor.think(&text),
            Event::Reply(reply) => {
                let text = reply.text();
                if !take(&mut self.has_streamed) && !text.is_empty() {
                    self.editor.stream(&text);
                }
                self.editor.end_paragraph();
                if let Some(cost) = reply.usage.cost_usd {
                    *self.cost.get_or_insert(0.0) += cost;
                }
            }
            Event::Retry { wait_ms, error, .. } => {
                let seconds = wait_ms.div_ceil(1000);
                let warning = format!("{error} Retrying in {seconds} s.");
                self.editor.notify(Level::Warning, &warning);
                // No update takes text back.
                if take(&mut self.has_streamed) {
                    self.editor.say("The reply broke off, and starts again.");
                }
            }
            Event::SubagentEvent { id, event } => self.show_call(Some(id), *event),
            Event::SubagentEnded { id, .. } => {
                let updates = self.calls.abandon(Some(id));
                self.send_all(updates);
            }
            Event::SubagentUsage { total } => self.subagents_cost = total.cost_usd.unwrap_or(0.0),
            Event::Window { used, size } => {
                let cost = self
                    .cost
                    .map(|own| acp::Cost::new(own + self.subagents_cost, "USD"));
                let usage = acp::UsageUpdate::new(used, size).cost(cost);
                self.editor.send(SessionUpdate::UsageUpdate(usage));
            }
            Event::Notice { level, text } => self.editor.notify(level, &text),
            Event::Draft { text } => self.editor.say(&format!("Draft: {text}")),
            Event::CompactionStarted => {
                self.compaction = self.calls.new_id();
                self.show_compaction(CompactionStatus::InProgress);
            }
            Event::CompactionEnded {
                tokens_after: None, ..
            } => self.show_compaction(CompactionStatus::Failed),
            Event::CompactionEnded {
                tokens_before: before,
                tokens_after: Some(after),
            } => {
                self.show_compaction(CompactionStatus::Completed);
                let news = format!("Compacted from about {before} tokens to {after}.");
                self.editor.notify(Level::Info, &news);
            }
            event => self.show_call(None, event),
        }
    }

    pub(super) fn end_turn(&mut self) {
        self.has_streamed = false;
        self.editor.end_paragraph();
    }

    fn show_call(&mut self, subagent: Option<u32>, event: Event) {
        let updates = match event {
            Event::ToolStarted {
                call_id,
                name,
                input,
                ..
            } => vec![self.calls.start((subagent, call_id), name, input)],
            Event::ToolRewritten { call_id, input, .. } => {
                Vec::from_iter(self.calls.rewrite(&(subagent, call_id), input))
            }
            Event::ToolProgress { call_id, text } => {
                Vec::from_iter(self.calls.progress(&(subagent, call_id), &text))
            }
            Event::ToolFinished(result) => self.calls.finish(subagent, &result),
            _ => return,
        };
        self.send_all(updates);
    }

    fn show_compaction(&mut self, status: CompactionStatus) {
        if self.editor.abilities.compaction {
            let update = acp::CompactionUpdate::new(self.compaction.clone(), status);
            self.editor.send(SessionUpdate::CompactionUpdate(update));
        }
    }

    pub(super) fn send_all(&mut self, updates: Vec<SessionUpdate>) {
        for update in updates {
            self.editor.send(update);
        }
    }
}
