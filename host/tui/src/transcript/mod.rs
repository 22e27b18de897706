//! The conversation as a list of blocks, built from events or from a saved history.

mod arguments;
mod block;
mod call;
mod card;
pub(crate) mod clipboard;
mod command;
mod farewell;
mod highlight;
mod line;
mod markdown;
mod page;
mod prose;
mod search;
mod selection;
mod view;
mod welcome;

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use agent_protocol::{self as protocol, Level, Message, Part, Reply, Status, ToolResult};
use serde_json::{Value, json};

use self::{
    block::Block,
    call::{Call, State},
    command::Command,
    highlight::Highlighter,
    page::Entry,
    prose::Prose,
    welcome::Welcome,
};
pub(crate) use self::{block::counted, prose::Voice, search::Direction, view::View};

/// With more of them below a command, its result could be out of sight.
const NOTICES_WITHIN_COMMAND: usize = 3;
/// How soon to look again for highlighting that is under way.
const HIGHLIGHT_POLL: Duration = Duration::from_millis(16);

#[derive(Default)]
pub(crate) struct Transcript {
    /// The first is always the welcome. None is ever moved or removed.
    entries: Vec<Entry>,
    /// The entries of the reply that is streaming.
    streaming: Vec<usize>,
    /// How much of its answer has streamed, blanks aside.
    streamed_letters: usize,
    /// The entries of the calls that have no result yet, by id.
    open_calls: HashMap<String, usize>,
    /// The entries that hold the cards of the subagents at work, by their ids.
    cards: HashMap<u32, usize>,
    /// The Markdown of the last reply that had any.
    last_reply: String,
    /// Whether new blocks start unfolded.
    is_unfolded: bool,
    expand_key: String,
    /// What the entries are laid out for.
    width: usize,
    highlighter: Highlighter,
}

fn letters(text: &str) -> usize {
    text.split_whitespace().map(str::len).sum()
}

impl Transcript {
    pub(crate) fn new() -> Self {
        let mut transcript = Self::default();
        transcript.push(Block::Welcome(Welcome::default()));
        transcript
    }

    /// Returns the block's entry.
    fn push(&mut self, block: Block) -> usize {
        self.entries.push(Entry {
            block,
            is_open: self.is_unfolded,
            laid_out: BTreeMap::new(),
        });
        self.entries.len() - 1
    }

    pub(crate) fn set_status(&mut self, status: &Status, hints: Vec<String>, expand_key: String) {
        *self.entries[0].block_mut() = Block::Welcome(Welcome::new(status, hints));
        if self.expand_key != expand_key {
            self.expand_key = expand_key;
            self.restyle();
        }
    }

    /// For when the theme has changed.
    pub(crate) fn restyle(&mut self) {
        for entry in &mut self.entries {
            entry.laid_out.clear();
        }
    }

    /// When the clock of a running call next moves.
    pub(crate) fn next_tick(&self) -> Option<Instant> {
        let ticks =
            self.open_calls
                .values()
                .filter_map(|&entry| match &self.entries[entry].block {
                    Block::Call(call) => call.next_tick(),
                    _ => None,
                });
        ticks.min()
    }

    pub(crate) fn next_highlight(&self, now: Instant) -> Option<Instant> {
        self.highlighter.is_busy().then(|| now + HIGHLIGHT_POLL)
    }

    pub(crate) fn last_reply(&self) -> &str {
        &self.last_reply
    }

    pub(crate) fn replay(&mut self, message: &Message) {
        match message {
            Message::User { content } => {
                for (command, output) in content.iter().filter_map(Part::as_shell) {
                    let mut call = Call::new("bash", &json!({ "command": command }), true);
                    call.set_state(State::Done(output.to_owned()));
                    self.push(Block::Call(call));
                }
                self.add_prompt(content);
            }
            Message::Assistant(reply) => {
                self.finish_reply(reply);
                for call in reply.calls() {
                    self.start_call(&call.id, &call.name, &call.input, false);
                }
            }
            Message::Tool(result) => self.finish_call(result),
        }
    }

    /// A session that was cut off can hold calls that will never end.
    pub(crate) fn end_replay(&mut self) {
        for id in Vec::from_iter(self.open_calls.keys().cloned()) {
            self.finish_call(&ToolResult::error(
                id,
                "The session ended before this call did.",
            ));
        }
    }

    pub(crate) fn add_prompt(&mut self, content: &[Part]) {
        let text = match Part::join(content) {
            // The prompt's own tags already stand for the images.
            text if text.contains("[Image #") => text,
            _ => shown(content),
        };
        if !text.trim().is_empty() {
            self.void_command(&text);
            self.push(Block::Prompt(text));
        }
    }

    /// A skill's prompt is the very line that called it, which needs showing only once.
    fn void_command(&mut self, line: &str) {
        let mut latest = self.entries.iter_mut().rev();
        if let Some(entry) = latest.find(|entry| !matches!(entry.block, Block::Notice(..)))
            && let Block::Command(last) = &entry.block
            && protocol::split_command(line) == Some((&last.name, &last.arguments))
        {
            *entry.block_mut() = Block::Void;
        }
    }

    pub(crate) fn add_notice(&mut self, level: Level, text: String) {
        self.push(Block::Notice(level, text));
    }

    pub(crate) fn start_command(&mut self, name: &str, arguments: &str) {
        self.push(Block::Command(Command {
            name: name.to_owned(),
            arguments: arguments.to_owned(),
            result: None,
        }));
    }

    /// Where the transcript has moved on, the command is named again above its result.
    pub(crate) fn end_command(&mut self, name: &str, result: Result<String, String>) {
        let mut latest = self
            .entries
            .iter_mut()
            .rev()
            .take(NOTICES_WITHIN_COMMAND + 1);
        let last = latest.find(|entry| !matches!(entry.block, Block::Notice(..)));
        let is_silent = result.as_ref().is_ok_and(|text| text.trim().is_empty());
        let awaits = |block: &&mut Block| match block {
            Block::Command(last) => last.name == name && last.result.is_none(),
            _ => false,
        };
        match last.map(Entry::block_mut).filter(awaits) {
            Some(Block::Command(last)) if !is_silent || !last.arguments.is_empty() => {
                last.result = Some(result);
            }
            // Such as a picker that was closed.
            Some(bare) => *bare = Block::Void,
            None if is_silent => {}
            None => {
                self.push(Block::Command(Command {
                    name: name.to_owned(),
                    arguments: String::new(),
                    result: Some(result),
                }));
            }
        }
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

    pub(crate) fn start_call(&mut self, id: &str, name: &str, input: &Value, by_user: bool) {
        let mut call = Call::new(name, input, by_user);
        let last = self.entries.last().map(|entry| &entry.block);
        call.joins_previous =
            call.is_lookup() && matches!(last, Some(Block::Call(last)) if last.is_lookup());
        let entry = self.push(Block::Call(call));
        self.open_calls.insert(id.to_owned(), entry);
    }

    pub(crate) fn rewrite_call(&mut self, id: &str, input: &Value, plugins: &[String]) {
        if let Some(call) = self.open_call(id) {
            call.rewrite(input, plugins);
        }
    }

    pub(crate) fn show_progress(&mut self, id: &str, output: String) {
        self.set_state(id, State::Running(output));
    }

    pub(crate) fn await_user(&mut self, id: &str) {
        self.set_state(id, State::Waiting);
    }

    /// The id of the call that a question of the model's comes from.
    pub(crate) fn asking_call(&self) -> Option<&String> {
        let asks =
            |entry: usize| matches!(&self.entries[entry].block, Block::Call(it) if it.asks());
        let asking = self.open_calls.iter().filter(|&(_, &entry)| asks(entry));
        asking.min_by_key(|&(_, entry)| entry).map(|(id, _)| id)
    }

    pub(crate) fn finish_call(&mut self, result: &ToolResult) {
        let state = match &result.diff {
            _ if result.is_error => State::Failed(shown(&result.content)),
            Some(diff) if !diff.is_empty() => State::Changed {
                diff: diff.clone(),
                remarks: remarks(&result.content).to_owned(),
            },
            _ => State::Done(shown(&result.content)),
        };
        self.set_state(&result.call_id, state);
        self.open_calls.remove(&result.call_id);
    }

    fn set_state(&mut self, id: &str, state: State) {
        if let Some(call) = self.open_call(id) {
            call.set_state(state);
        }
    }

    fn open_call(&mut self, id: &str) -> Option<&mut Call> {
        match self.entries[*self.open_calls.get(id)?].block_mut() {
            Block::Call(call) => Some(call),
            _ => None,
        }
    }
}

/// What follows the first paragraph of an edit's result, which says no more than its diff.
fn remarks(parts: &[Part]) -> &str {
    match parts.first() {
        Some(Part::Text { text }) => text.split_once("\n\n").map_or("", |(_, rest)| rest),
        _ => "",
    }
}

/// The parts that are for people, as text.
fn shown(parts: &[Part]) -> String {
    let texts = parts.iter().filter_map(|part| match part {
        Part::Text { text } => Some(text.as_str()),
        Part::Image { .. } => Some("[image]"),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}
