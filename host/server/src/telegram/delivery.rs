//! Sends one chat's outbox, in order. A message leaves the ledger once Telegram has it.

use agent_protocol::Level;
use agent_runtime::Error;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{
    Report, UserId,
    api::{Api, Fault},
    ledger::Chat,
    text::Piece,
};

/// Telegram has no way to ask whether a message arrived, or to send one at most once.
const IN_DOUBT: &str = "\n\n(I was restarted while sending this, so you may have it twice.)";

/// Ends when the outbox is empty and `stopped` says that nothing more will come.
pub(super) fn run<'a>(
    api: &'a Api,
    mut chat: Chat,
    report: Report,
    stopped: &'a CancellationToken,
) -> impl Future<Output = Result<(), Error>> + 'a {
    // Read now, before a conversation can add to it.
    let mut in_doubt = chat.read(|chat| !chat.outbox.is_empty());
    async move {
        loop {
            let Some(mut piece) = chat.read(|chat| chat.outbox.front().cloned()) else {
                if stopped.is_cancelled() {
                    return Ok(());
                }
                stopped.run_until_cancelled(chat.changed()).await;
                continue;
            };
            if std::mem::take(&mut in_doubt) {
                piece.text += IN_DOUBT;
            }
            match send(api, chat.user, &piece).await {
                Ok(_) => {}
                // Such as a user who has blocked the bot. Trying again would not help.
                Err(
                    fault @ Fault::Refused {
                        code: 400 | 403, ..
                    },
                ) => {
                    let problem = format!("A message to {} was not sent: {fault}.", chat.user);
                    report(Level::Warning, &problem);
                }
                Err(fault) => return Err(fault.into()),
            }
            chat.change(|chat| chat.outbox.pop_front())?;
        }
    }
}

async fn send(api: &Api, user: UserId, piece: &Piece) -> Result<IgnoredAny, Fault> {
    let mut message = json!({
        "chat_id": user,
        "text": piece.text,
        "entities": piece.entities,
        // A preview would have Telegram fetch any address that the model writes.
        "link_preview_options": { "is_disabled": true },
    });
    if !piece.buttons.is_empty() {
        message["reply_markup"] = json!({ "inline_keyboard": piece.buttons });
    }
    match api.call("sendMessage", &message).await {
        Err(Fault::Refused { code: 400, .. }) if !piece.entities.is_empty() => {
            message["entities"] = json!([]);
            api.call("sendMessage", &message).await
        }
        sent => sent,
    }
}
