//! Long polling. An update is in the ledger before Telegram hears that it came.

use std::collections::BTreeMap;

use agent_protocol::{Level, image};
use agent_runtime::Error;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use super::{
    Report, UserId,
    api::{Api, POLL_SECONDS},
    ledger::{ChatState, Ledger, Letter},
};

const MAX_WAITING: usize = 100;

#[derive(Deserialize)]
struct Update {
    update_id: i64,
    /// Parsed one by one, so that a strange one cannot hold up the rest.
    #[serde(default)]
    message: Value,
    #[serde(default)]
    callback_query: Value,
}

#[derive(Deserialize)]
struct Message {
    message_id: i64,
    from: Party,
    chat: Party,
    #[serde(default, alias = "caption")]
    text: String,
    /// One picture in several sizes.
    #[serde(default)]
    photo: Vec<Attachment>,
    document: Option<Attachment>,
    media_group_id: Option<String>,
    reply_to_message: Option<Quote>,
    quote: Option<Quote>,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Quote {
    #[serde(alias = "caption")]
    text: Option<String>,
}

#[derive(Deserialize)]
struct Party {
    id: i64,
}

#[derive(Deserialize)]
struct Attachment {
    file_id: String,
    #[serde(default)]
    file_size: u64,
    #[serde(default)]
    width: u64,
    #[serde(default)]
    mime_type: String,
}

/// The press of a button.
#[derive(Deserialize)]
pub(super) struct Press {
    pub(super) id: String,
    from: Party,
    pub(super) data: String,
    message: Pressed,
}

#[derive(Deserialize)]
struct Pressed {
    message_id: i64,
    chat: Party,
}

impl Press {
    pub(super) fn message_id(&self) -> i64 {
        self.message.message_id
    }
}

pub(super) struct Intake<'a> {
    pub(super) api: Api,
    pub(super) ledger: &'a Ledger,
    /// Where each allowed user's presses go.
    pub(super) buttons: BTreeMap<UserId, UnboundedSender<Press>>,
    pub(super) report: Report,
}

impl Intake<'_> {
    pub(super) async fn run(&self) -> Error {
        // After a quiet week ids start again at random, and an old offset would discard the new
        // updates. So an offset is sent only to confirm the poll just before it.
        let mut offset = None;
        loop {
            match self.poll(offset).await {
                Ok(last) => offset = last.map(|id| id.saturating_add(1)),
                Err(error) => return error,
            }
        }
    }

    /// Returns the id of the last update.
    async fn poll(&self, offset: Option<i64>) -> Result<Option<i64>, Error> {
        let request = json!({
            "offset": offset.unwrap_or(0),
            "timeout": POLL_SECONDS,
            "allowed_updates": ["message", "callback_query"],
        });
        let updates: Vec<Update> = self.api.call("getUpdates", &request).await?;
        let ids = Vec::from_iter(updates.iter().map(|update| update.update_id));
        let Some(&last) = ids.last() else {
            return Ok(None);
        };
        let presses = self.ledger.change(|state| {
            let seen = std::mem::replace(&mut state.seen, ids);
            let mut presses = Vec::new();
            for update in updates.iter().filter(|it| !seen.contains(&it.update_id)) {
                presses.extend(Press::deserialize(&update.callback_query).ok());
                if let Ok(message) = Message::deserialize(&update.message)
                    && self.serves(&message)
                {
                    receive(state.chats.entry(message.from.id).or_default(), message);
                }
            }
            presses
        })?;
        presses.into_iter().for_each(|press| self.pass_on(press));
        Ok(Some(last))
    }

    fn serves(&self, message: &Message) -> bool {
        let user = message.from.id;
        let problem = if message.chat.id != user {
            "Ignored a message in a group. Only private chats are served.".to_owned()
        } else if !self.buttons.contains_key(&user) {
            format!("Ignored a message from the user {user}, who is not on the allow-list.")
        } else {
            return true;
        };
        (self.report)(Level::Info, &problem);
        false
    }

    fn pass_on(&self, press: Press) {
        match self.buttons.get(&press.from.id) {
            Some(presses) if press.message.chat.id == press.from.id => _ = presses.send(press),
            _ => {
                let text = "This question is not for you.";
                let answer = json!({ "callback_query_id": press.id, "text": text });
                self.api.call_aside("answerCallbackQuery", answer);
            }
        }
    }
}

fn receive(chat: &mut ChatState, message: Message) {
    let Some(letter) = letter(message) else {
        return chat.say("I can read text and images, but not that.");
    };
    let is_begun = chat.inbox.len() == 1 && chat.replies.is_some();
    if let Some(last) = chat.inbox.back_mut()
        && letter.album.is_some()
        && last.album == letter.album
        && !is_begun
    {
        last.images.extend(letter.images);
        last.text = format!("{}\n{}", last.text, letter.text).trim().to_owned();
    } else if chat.inbox.len() < MAX_WAITING || letter.is_stop() {
        chat.inbox.push_back(letter);
    } else {
        chat.say(format!(
            "{MAX_WAITING} messages are waiting, so I did not take that one. \
             Send it later, or /stop to drop them."
        ));
    }
}

/// `None` for what a model cannot be given, even if it has a caption.
fn letter(message: Message) -> Option<Letter> {
    let sizes = message.photo.into_iter();
    let photo = sizes.max_by_key(|size| (size.file_size <= image::MAX_BYTES, size.width));
    let image = match message.document {
        Some(file) if !file.mime_type.starts_with("image/") => return None,
        file => photo.or(file),
    };
    let media = ["audio", "video", "voice"];
    let has_media = media.iter().any(|kind| message.rest.contains_key(*kind));
    let is_readable = image.is_some() || !(has_media || message.text.trim().is_empty());
    let quote = message.quote.or(message.reply_to_message);
    is_readable.then(|| Letter {
        id: message.message_id,
        text: message.text,
        images: Vec::from_iter(image.map(|image| image.file_id)),
        album: message.media_group_id,
        quote: quote.and_then(|quote| quote.text),
    })
}
