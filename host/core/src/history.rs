//! The conversation and the session's data, as entries that are only ever added.

use std::{
    collections::{HashMap, HashSet},
    io, mem,
    sync::Arc,
};

use agent_protocol::{Block, Message, Part, Reply, ToolResult};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Snapshot, conversation};

pub(crate) const CANCELLED: &str = "The call was cancelled before it finished, and may have had \
    part of its effect. Check before you repeat it.";

/// Shared, so that a request need not copy a long conversation.
pub(crate) type Messages = Arc<Vec<Arc<Message>>>;

/// Entries form a tree. A session is the path from the root to the entry that came last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Greater than every earlier id.
    pub id: u64,
    pub parent: Option<u64>,
    #[serde(flatten)]
    pub record: Record,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Record {
    Message {
        message: Arc<Message>,
    },
    /// State that follows the conversation, such as which files were read. Null removes the key.
    Data {
        owner: String,
        key: String,
        value: Value,
    },
    /// The messages that the model is sent from here on, in the place of all before.
    Compaction {
        messages: Vec<Arc<Message>>,
    },
    /// The provider would not take the last prompt, so it is no longer sent, nor what came with it.
    Withdrawal,
    Title {
        title: String,
    },
    /// The files before a turn first changed any, unless they could not be saved.
    Checkpoint {
        snapshot: Option<Snapshot>,
        /// It belongs to the next prompt, whose hooks made the change.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        early: bool,
    },
    /// Its parent is where the conversation goes on from.
    Rewind {
        /// The last entry before it, if it moved the conversation.
        from: Option<u64>,
        /// The files before it, if it restored any.
        snapshot: Option<Snapshot>,
    },
}

/// Where a history is saved as it grows.
pub trait Recorder: Send {
    /// Adds the whole entry or, on an error, none of it.
    fn append(&mut self, entry: &Entry) -> io::Result<()>;

    /// Makes what was appended survive a power cut.
    fn sync(&mut self) -> io::Result<()>;
}

#[derive(Default)]
pub struct History {
    messages: Messages,
    transcript: Vec<Arc<Message>>,
    /// The size of `messages`, by our own count.
    estimate: u64,
    /// The provider's count as of the last reply, and ours then.
    reported: Option<(u64, u64)>,
    data: HashMap<String, HashMap<String, Value>>,
    title: Option<String>,
    call_ids: HashSet<String>,
    /// Those of every branch.
    entries: Vec<Entry>,
    last_id: Option<u64>,
    /// How many entries the store has taken. The rest wait while it fails.
    saved: usize,
    unsynced: bool,
    store: Option<Box<dyn Recorder>>,
}

impl History {
    /// Replays stored entries, some of which may be missing. Without a store, nothing is saved.
    pub fn restore(entries: Vec<Entry>, store: Option<Box<dyn Recorder>>) -> Self {
        let last_id = entries.iter().map(|entry| entry.id).max();
        let mut history = Self {
            saved: entries.len(),
            entries,
            last_id,
            store,
            ..Self::default()
        };
        history.replay();
        history
    }

    /// Goes on from the entry `head`, if there is one, and notes the files that a restore is about
    /// to replace. `news` is for the model.
    pub fn rewind(
        &mut self,
        head: Option<u64>,
        snapshot: Option<Snapshot>,
        news: Option<Part>,
    ) -> io::Result<()> {
        self.sync()?;
        let from = head.and(self.last_id);
        let parent = head.or(self.last_id).filter(|&id| id > 0);
        self.append(parent, Record::Rewind { from, snapshot });
        let old = mem::take(self);
        *self = Self {
            entries: old.entries,
            last_id: old.last_id,
            saved: old.saved,
            unsynced: true,
            store: old.store,
            ..Self::default()
        };
        self.replay();
        // A title is the session's, not a turn's.
        if let Some(title) = old
            .title
            .filter(|title| self.title() != Some(title.as_str()))
        {
            self.set_title(title);
        }
        if let Some(news) = news {
            let content = vec![news];
            self.push(Message::User { content });
        }
        self.sync()
    }

    fn replay(&mut self) {
        for index in last_branch(&self.entries) {
            self.apply(self.entries[index].record.clone());
        }
        for result in self.missing_results() {
            self.push(Message::Tool(result));
        }
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn checkpoint(&mut self, snapshot: Option<Snapshot>, early: bool) {
        self.record(Record::Checkpoint { snapshot, early });
    }

    /// Every call but those of a running turn is followed by its result.
    pub fn messages(&self) -> &[Arc<Message>] {
        &self.messages
    }

    pub(crate) fn shared_messages(&self) -> Messages {
        self.messages.clone()
    }

    /// Every message there has been, including those that compaction took from the model.
    pub fn transcript(&self) -> &[Arc<Message>] {
        &self.transcript
    }

    /// The size of a request with these messages, after a system prompt and tools of `preamble`.
    pub(crate) fn tokens(&self, preamble: u64) -> u64 {
        match self.reported {
            // Some servers report nothing, or only what was not cached.
            Some((reported, then)) if reported >= (preamble + then) / 3 => {
                reported.saturating_add(self.estimate - then)
            }
            _ => preamble + self.estimate,
        }
    }

    pub(crate) fn replace_messages(&mut self, messages: Vec<Arc<Message>>) {
        self.record(Record::Compaction { messages });
    }

    pub(crate) fn withdraw_prompt(&mut self) {
        self.record(Record::Withdrawal);
    }

    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    pub fn set_title(&mut self, title: String) {
        self.record(Record::Title { title });
    }

    pub fn all_data(&self, owner: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.data.get(owner).into_iter().flatten()
    }

    pub fn data(&self, owner: &str, key: &str) -> Option<&Value> {
        self.data.get(owner)?.get(key)
    }

    pub(crate) fn has_data(&self, owner: &str) -> bool {
        self.data.contains_key(owner)
    }

    pub fn set_data(&mut self, owner: &str, key: &str, value: Value) {
        if self.data(owner, key).unwrap_or(&Value::Null) != &value {
            self.record(Record::Data {
                owner: owner.to_owned(),
                key: key.to_owned(),
                value,
            });
        }
    }

    pub(crate) fn push(&mut self, message: Message) {
        self.record(Record::Message {
            message: Arc::new(message),
        });
    }

    /// Gives each call an id that is unique in the session, keeping the provider's where it is.
    pub(crate) fn name_calls(&mut self, reply: &mut Reply) {
        for block in &mut reply.content {
            let Block::ToolCall(call) = block else {
                continue;
            };
            let mut serial = self.call_ids.len();
            while call.id.is_empty() || !self.call_ids.insert(call.id.clone()) {
                serial += 1;
                call.id = format!("call_{serial}");
            }
        }
    }

    /// Hands the store whatever it has not taken yet.
    pub(crate) fn save(&mut self) -> io::Result<()> {
        while let Some(entry) = self.entries.get(self.saved) {
            if let Some(store) = &mut self.store {
                store.append(entry)?;
            }
            self.saved += 1;
        }
        Ok(())
    }

    pub(crate) fn sync(&mut self) -> io::Result<()> {
        self.save()?;
        if let Some(store) = self.store.as_mut().filter(|_| self.unsynced) {
            store.sync()?;
        }
        self.unsynced = false;
        Ok(())
    }

    fn record(&mut self, record: Record) {
        self.append(self.last_id, record.clone());
        self.apply(record);
        // The turn loop saves again before its next step, and reports a failure there.
        _ = self.save();
    }

    fn append(&mut self, parent: Option<u64>, record: Record) {
        let id = self.last_id.map_or(1, |last| last.saturating_add(1));
        self.last_id = Some(id);
        self.entries.push(Entry { id, parent, record });
        self.unsynced = true;
    }

    fn apply(&mut self, record: Record) {
        match record {
            Record::Message { message } => self.apply_message(message),
            Record::Compaction { messages } => {
                self.estimate = conversation::tokens(&messages);
                self.reported = None;
                self.call_ids
                    .extend(messages.iter().flat_map(|message| call_ids(message)));
                self.messages = Arc::new(messages);
            }
            Record::Withdrawal => self.drop_last_prompt(),
            Record::Title { title } => self.title = Some(title),
            Record::Checkpoint { .. } | Record::Rewind { .. } => {}
            Record::Data { owner, key, value } => {
                let data = self.data.entry(owner).or_default();
                match value {
                    Value::Null => data.remove(&key),
                    value => data.insert(key, value),
                };
            }
        }
    }

    fn drop_last_prompt(&mut self) {
        let is_context = |part: &Part| matches!(part, Part::Context { .. });
        let messages = Arc::make_mut(&mut self.messages);
        while let Some(message) = messages.pop_if(|last| matches!(**last, Message::User { .. })) {
            if !message.parts().iter().all(is_context) {
                // A compaction may have put its summary in the same message.
                let content = Vec::from_iter(
                    message
                        .parts()
                        .iter()
                        .filter(|part| is_context(part))
                        .cloned(),
                );
                if messages.is_empty() && !content.is_empty() {
                    messages.push(Arc::new(Message::User { content }));
                }
                break;
            }
        }
        self.estimate = conversation::tokens(&self.messages);
    }

    /// Keeps calls and results paired, even where a damaged file lost one of the two.
    fn apply_message(&mut self, message: Arc<Message>) {
        let missing = self.missing_results();
        if let Message::Tool(result) = &*message {
            if !missing.iter().any(|open| open.call_id == result.call_id) {
                return;
            }
        } else {
            for result in missing {
                self.add_message(Arc::new(Message::Tool(result)));
            }
        }
        self.add_message(message);
    }

    fn add_message(&mut self, message: Arc<Message>) {
        self.estimate += conversation::message_tokens(&message);
        self.call_ids.extend(call_ids(&message));
        if let Message::Assistant(Reply { usage, .. }) = &*message {
            self.reported = Some((
                usage.input_tokens.saturating_add(usage.output_tokens),
                self.estimate,
            ));
        }
        self.transcript.push(message.clone());
        Arc::make_mut(&mut self.messages).push(message);
    }

    /// A "cancelled" result for each call of the last reply that has none.
    fn missing_results(&self) -> Vec<ToolResult> {
        let mut answered = HashSet::new();
        for message in self.messages.iter().rev() {
            match &**message {
                Message::Tool(result) => _ = answered.insert(&result.call_id),
                Message::Assistant(reply) => {
                    let open = reply.calls().filter(|call| !answered.contains(&call.id));
                    return open
                        .map(|call| ToolResult::error(&call.id, CANCELLED))
                        .collect();
                }
                Message::User { .. } => break,
            }
        }
        Vec::new()
    }
}

fn call_ids(message: &Message) -> Vec<String> {
    match message {
        Message::Assistant(reply) => reply.calls().map(|call| call.id.clone()).collect(),
        _ => Vec::new(),
    }
}

/// The indices from the root to the last entry. The entry before a lost parent stands in for it.
pub(crate) fn last_branch(entries: &[Entry]) -> Vec<usize> {
    let mut wanted = Some(u64::MAX);
    let mut branch = Vec::new();
    for (index, entry) in entries.iter().enumerate().rev() {
        if wanted.is_some_and(|id| entry.id <= id) {
            wanted = entry.parent;
            branch.push(index);
        }
    }
    branch.reverse();
    branch
}
