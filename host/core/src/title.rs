//! A session's title, by hand or from the model.

use std::{sync::Arc, time::Duration};

use agent_protocol::{Event, Message, Part, Reply, text};

use crate::Session;

const INSTRUCTIONS: &str = "Write a title of at most six words for a conversation that starts \
    with the user's message, in its language. Do not answer the message. Reply with the title \
    alone.";
/// How many characters of the first message the model is shown.
const EXCERPT: usize = 2000;
const PATIENCE: Duration = Duration::from_secs(60);
/// The owner of the note that the model was asked.
const OWNER: &str = "session title";

pub(crate) fn set(session: &Session, title: String) {
    session.history().set_title(title);
    announce(session);
}

/// A failure is passed over, since lists then show the start of the first message.
pub(crate) async fn suggest(session: Arc<Session>) {
    if let Some(title) = ask(&session).await {
        let mut history = session.history();
        // The user may have named it meanwhile.
        if history.title().is_none() {
            history.set_title(title);
        }
    }
    announce(&session);
}

async fn ask(session: &Session) -> Option<String> {
    let completion = session.complete(INSTRUCTIONS, claim_excerpt(session)?);
    let completion = tokio::time::timeout(PATIENCE, completion).await.ok()?;
    let reply = Reply::from(completion.ok()?.content);
    let line = text::headline(&reply.text());
    let title = line.trim_matches([' ', '"', '“', '”', '*', '#', '.']);
    (!title.is_empty()).then(|| title.to_owned())
}

/// Gives the start of the first message at most once in a session's life.
fn claim_excerpt(session: &Session) -> Option<String> {
    let mut history = session.history();
    if history.title().is_some() || history.data(OWNER, "asked").is_some() {
        return None;
    }
    // What the provider refused, or compaction replaced, is not sent again.
    let first = history.messages().iter().find_map(|message| {
        let text = Part::join(message.parts());
        (matches!(**message, Message::User { .. }) && !text.trim().is_empty()).then_some(text)
    })?;
    history.set_data(OWNER, "asked", true.into());
    Some(text::shortened(&first, EXCERPT))
}

fn announce(session: &Session) {
    session.sync();
    let title = session.history().title().map(str::to_owned);
    session.emit(Event::Title { title });
}
