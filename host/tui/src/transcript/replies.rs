//! Adds a reply to the transcript as it streams, and takes back one that is tried again.

use agent_protocol::{self as protocol, Level, Reply};

use super::{Block, Entry, Transcript, Voice, prose::Prose};

impl Transcript {
    pub(crate) fn last_reply(&self) -> &str {
        &self.last_reply
    }

    /// Adds to the reply that is streaming, above any notices and commands since it began.
    pub(crate) fn stream(&mut self, voice: Voice, text: &str) {
        if self.streaming.is_empty() {
            self.streamed_letters = 0;
        }
        if voice == Voice::Answer {
            self.streamed_letters += letters(text);
        }
        let is_same = |&entry: &usize| self.entries[entry].block.voice() == Some(voice);
        let index = self.streaming.last().copied().filter(is_same);
        let index = index.unwrap_or_else(|| {
            self.finish_prose();
            let index = self.push(Block::Prose(Prose::new(voice)));
            self.streaming.push(index);
            index
        });
        let entry = &mut self.entries[index];
        entry.laid_out.remove(&(entry.parts() - 1));
        if let Block::Prose(prose) = &mut entry.block {
            prose.extend(text);
        }
    }

    fn finish_prose(&mut self) {
        let last = self.streaming.last().map(|&last| &mut self.entries[last]);
        if let Some(Block::Prose(prose)) = last.map(Entry::block_mut) {
            prose.finish();
        }
    }

    fn void_reply(&mut self) {
        for entry in self.streaming.drain(..) {
            *self.entries[entry].block_mut() = Block::Void;
        }
    }

    /// Takes back what has streamed of this reply, and says why, unless it has just said so.
    pub(crate) fn retry_reply(&mut self, error: &str) {
        self.void_reply();
        let mut blocks = self.entries.iter().map(|entry| &entry.block);
        let last = blocks.rfind(|block| !matches!(block, Block::Void));
        if !matches!(last, Some(Block::Notice(_, told)) if told == error) {
            self.add_notice(Level::Warning, error.to_owned());
        }
    }

    /// Shows the reply's text, unless it has streamed. Its calls appear as they start.
    pub(crate) fn finish_reply(&mut self, reply: &Reply) {
        let text = reply.text();
        // Some of what a small model wrote has turned out to be a call, or reasoning.
        if letters(&text) < self.streamed_letters {
            self.void_reply();
        }
        if self.streaming.is_empty() {
            for block in &reply.content {
                match block {
                    protocol::Block::Text { text } => self.stream(Voice::Answer, text),
                    protocol::Block::Reasoning { text, .. } => self.stream(Voice::Reasoning, text),
                    _ => {}
                }
            }
        }
        self.end_reply();
        if !text.trim().is_empty() {
            self.last_reply = text;
        }
    }

    /// A reply that failed half way stays on show, and the next does not join it.
    pub(crate) fn end_reply(&mut self) {
        self.finish_prose();
        self.streaming.clear();
    }
}

fn letters(text: &str) -> usize {
    text.split_whitespace().map(str::len).sum()
}
