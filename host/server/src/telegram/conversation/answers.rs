//! Answers the open question with a button or a typed message.

use agent_protocol::{Answer, Request};
use agent_runtime::Error;
use serde_json::json;

use super::Conversation;
use crate::telegram::{intake::Press, ledger::Letter, questions::OpenQuestion};

/// The data of the button that records an answer.
const ANSWERED: &str = "answered";

impl Conversation {
    pub(super) fn take_typed_answer(&mut self) -> Result<(), Error> {
        let Some(question) = &mut self.question else {
            return Ok(());
        };
        let is_new = |letter: &&Letter| letter.id > question.after;
        let Some(letter) = self.chat.read(|it| it.inbox.iter().find(is_new).cloned()) else {
            return Ok(());
        };
        question.after = letter.id;
        let is_text = letter.images.is_empty() && letter.command().is_none();
        let Some(answer) = question.typed(&letter.text).filter(|_| is_text) else {
            let hint = "That waits its turn. First answer the question above, or /stop.";
            return self.chat.say(hint);
        };
        self.chat
            .change(|chat| chat.inbox.retain(|other| other.id != letter.id))?;
        self.answer(answer);
        Ok(())
    }

    pub(super) fn press(&mut self, press: &Press) {
        let mut receipt = json!({ "callback_query_id": press.id });
        let mut keyboard = json!([]);
        match (self.question.as_ref()).and_then(|it| it.pressed(&press.data)) {
            Some((label, answer)) => {
                self.answer(answer);
                keyboard = json!([[{ "text": format!("✓ {label}"), "callback_data": ANSWERED }]]);
            }
            None => receipt["text"] = "That question is no longer open.".into(),
        }
        self.api.call_aside("answerCallbackQuery", receipt);
        if press.data != ANSWERED {
            let edit = json!({
                "chat_id": self.chat.user,
                "message_id": press.message_id(),
                "reply_markup": { "inline_keyboard": keyboard },
            });
            self.api.call_aside("editMessageReplyMarkup", edit);
        }
    }

    fn answer(&mut self, answer: Answer) {
        if let Some(OpenQuestion { id, .. }) = self.question.take() {
            self.send(Request::Answer { id, answer });
        }
    }
}
