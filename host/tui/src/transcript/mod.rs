//! The conversation as a list of blocks, built from events or from a saved history.

mod block;
mod call;
pub(crate) mod clipboard;
mod command;
mod prose;
mod view;

use std::collections::HashMap;

use agent_protocol::{
    self as protocol, Level, Message, Part, Reply, Status, ToolResult, text::call_summary,
};

use self::{
    block::{Block, Entry},
    call::{Call, State},
    command::Command,
    prose::Prose,
};
pub(crate) use self::{prose::Voice, view::View};

/// With more of them below a command, its result could be out of sight.
const NOTICES_WITHIN_COMMAND: usize = 3;

pub(crate) struct Transcript {
    /// The first is always the welcome.
    entries: Vec<Entry>,
    /// Where the reply that is streaming began.
    reply_start: Option<usize>,
    /// The entries of the calls that have no result yet, by id.
    open_calls: HashMap<String, usize>,
}

impl Transcript {
    pub(crate) fn new() -> Self {
        Self {
            entries: vec![Block::Welcome(Status::default()).into()],
            reply_start: None,
            open_calls: HashMap::new(),
        }
    }

    pub(crate) fn set_status(&mut self, status: Status) {
        self.entries[0] = Block::Welcome(status).into();
    }

    /// For when the theme has changed.
    pub(crate) fn restyle(&mut self) {
        self.entries.iter_mut().for_each(Entry::forget_rows);
    }

    pub(crate) fn replay(&mut self, message: &Message) {
        match message {
            Message::User { content } => self.add_prompt(content),
            Message::Assistant(reply) => {
                self.finish_reply(reply);
                for call in reply.calls() {
                    self.start_call(&call.id, &call.name, call_summary(&call.input));
                }
            }
            Message::Tool(result) => self.finish_call(result),
        }
    }

    pub(crate) fn add_prompt(&mut self, content: &[Part]) {
        self.add_prose(Prose::new(Voice::User), &shown(content));
    }

    pub(crate) fn add_notice(&mut self, level: Level, text: String) {
        self.entries.push(Block::Notice(level, text).into());
    }

    pub(crate) fn start_command(&mut self, name: &str, arguments: &str) {
        let command = Command {
            name: name.to_owned(),
            arguments: arguments.to_owned(),
            result: None,
        };
        self.entries.push(Block::Command(command).into());
    }

    /// Where the transcript has moved on, the command is named again above its result.
    pub(crate) fn end_command(&mut self, name: &str, result: Result<String, String>) {
        let mut latest = self
            .entries
            .iter_mut()
            .rev()
            .take(NOTICES_WITHIN_COMMAND + 1);
        let last = latest.find(|entry| !matches!(entry.block(), Block::Notice(..)));
        match last.map(Entry::block_mut) {
            Some(Block::Command(last)) if last.name == name && last.result.is_none() => {
                last.result = Some(result);
            }
            _ if result.as_ref().is_ok_and(|text| text.trim().is_empty()) => {}
            _ => {
                let (name, arguments, result) = (name.to_owned(), String::new(), Some(result));
                self.entries.push(
                    Block::Command(Command {
                        name,
                        arguments,
                        result,
                    })
                    .into(),
                );
            }
        }
    }

    /// Adds to the reply that is streaming, above any notices and commands since it began.
    pub(crate) fn stream(&mut self, voice: Voice, text: &str) {
        let start = *self.reply_start.get_or_insert(self.entries.len());
        let is_aside =
            |entry: &&Entry| matches!(entry.block(), Block::Notice(..) | Block::Command(_));
        let end = self.entries.len()
            - self.entries[start..]
                .iter()
                .rev()
                .take_while(is_aside)
                .count();
        let asides = self.entries.split_off(end);
        let open = self
            .entries
            .pop_if(|last| end > start && last.block().voice() == Some(voice));
        let prose = match open.map(Entry::into_block) {
            Some(Block::Prose(prose)) => prose,
            _ => Prose::new(voice),
        };
        self.add_prose(prose, text);
        self.entries.extend(asides);
    }

    fn add_prose(&mut self, prose: Prose, text: &str) {
        let pieces = prose.extended(text).into_iter().map(Block::Prose);
        self.entries.extend(pieces.map(Entry::from));
    }

    /// Takes back what has streamed of this reply.
    pub(crate) fn void_reply(&mut self) {
        if let Some(start) = self.reply_start.take() {
            let mut since = self.entries.split_off(start);
            since.retain(|entry| entry.block().voice().is_none());
            self.entries.append(&mut since);
        }
    }

    /// Shows the reply's text, unless it has streamed. Its calls appear as they start.
    pub(crate) fn finish_reply(&mut self, reply: &Reply) {
        if self.reply_start.take().is_some() {
            return;
        }
        for block in &reply.content {
            let (voice, text) = match block {
                protocol::Block::Text { text } => (Voice::Answer, text),
                protocol::Block::Reasoning { text, .. } => (Voice::Reasoning, text),
                protocol::Block::ToolCall(_) => continue,
            };
            self.add_prose(Prose::new(voice), text);
        }
    }

    /// A reply that failed half way stays on show, and the next does not join it.
    pub(crate) fn end_turn(&mut self) {
        self.reply_start = None;
    }

    pub(crate) fn start_call(&mut self, id: &str, name: &str, summary: String) {
        self.open_calls.insert(id.to_owned(), self.entries.len());
        self.entries
            .push(Block::Call(Call::new(name, summary)).into());
    }

    pub(crate) fn rewrite_call(&mut self, id: &str, summary: String, plugins: &[String]) {
        if let Some(call) = self.open_call(id) {
            call.rewrite(summary, plugins);
        }
    }

    pub(crate) fn show_progress(&mut self, id: &str, output: String) {
        self.set_state(id, State::Running(output));
    }

    pub(crate) fn await_approval(&mut self, id: &str) {
        self.set_state(id, State::Waiting);
    }

    pub(crate) fn finish_call(&mut self, result: &ToolResult) {
        let state = match &result.diff {
            _ if result.is_error => State::Failed(shown(&result.content)),
            Some(diff) if !diff.is_empty() => State::Changed(diff.clone()),
            _ => State::Done(shown(&result.content)),
        };
        self.set_state(&result.call_id, state);
        self.open_calls.remove(&result.call_id);
    }

    fn set_state(&mut self, id: &str, state: State) {
        if let Some(call) = self.open_call(id) {
            call.state = state;
        }
    }

    fn open_call(&mut self, id: &str) -> Option<&mut Call> {
        match self.entries.get_mut(*self.open_calls.get(id)?)?.block_mut() {
            Block::Call(call) => Some(call),
            _ => None,
        }
    }
}

/// The parts that are for people, as text.
fn shown(parts: &[Part]) -> String {
    let texts = parts.iter().filter_map(|part| match part {
        Part::Text { text } => Some(text.as_str()),
        Part::Image { .. } => Some("[image]"),
        Part::Context { .. } => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}
