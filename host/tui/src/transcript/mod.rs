//! The conversation as a list of blocks, built from events or from a saved history.

mod arguments;
mod block;
mod call;
mod calls;
mod card;
pub(crate) mod clipboard;
mod command;
mod farewell;
mod highlight;
mod line;
mod markdown;
mod page;
mod prose;
mod replies;
mod search;
mod selection;
mod view;
mod welcome;

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use agent_protocol::{self as protocol, Level, Message, Part, Status, ToolResult};
use serde_json::json;

use self::{
    block::Block,
    call::{Call, State},
    command::Command,
    highlight::Highlighter,
    page::Entry,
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

    pub(crate) fn next_highlight(&self, now: Instant) -> Option<Instant> {
        self.highlighter.is_busy().then(|| now + HIGHLIGHT_POLL)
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
