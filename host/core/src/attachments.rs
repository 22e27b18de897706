//! What the user adds to the conversation besides words: files, and the output of commands.
//!
//! Both go through the gate, so that deny rules and hooks cover them as they do the model's calls.

use std::{collections::HashSet, sync::Arc};

use agent_protocol::{Level, Part};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::{Session, gate, session::Work};

/// Of one message.
const MAX_MENTIONS: usize = 50;

/// What a path in a prompt turns out to be.
pub enum Mention {
    /// Many words start with `@`.
    Nothing,
    Image(Part),
    File,
    Folder,
}

/// What cannot be attached is reported, and the message goes without it.
pub(crate) async fn attach(
    session: &Arc<Session>,
    mentions: &[String],
    cancel: &CancellationToken,
) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut seen = HashSet::new();
    for path in mentions.iter().filter(|&path| seen.insert(path)) {
        if cancel.is_cancelled() {
            break;
        }
        if parts.len() == MAX_MENTIONS {
            let limit = format!("Only the first {MAX_MENTIONS} mentions were attached.");
            session.notify(Level::Warning, limit);
            break;
        }
        let (tool, input) = match session.setup().source.mention(path, session) {
            Ok(Mention::File) => ("read", json!({ "path": path })),
            Ok(Mention::Folder) => ("glob", json!({ "pattern": "*", "path": path })),
            Ok(Mention::Image(image)) => {
                session.notify(Level::Info, format!("Attached {path}."));
                parts.push(image);
                continue;
            }
            Ok(Mention::Nothing) => {
                // A plain word, such as a person's name, was hardly meant as a path.
                if path.contains(['.', '/']) {
                    session.notify(
                        Level::Info,
                        format!("Sent without {path}: no such path here."),
                    );
                }
                continue;
            }
            Err(problem) => {
                session.notify(Level::Warning, problem);
                continue;
            }
        };
        let result = gate::pass_for_user(session, tool, input, cancel).await;
        parts.extend((!result.is_error).then(|| Part::Context {
            source: format!("attachment {path}"),
            text: Part::join(&result.content),
        }));
    }
    parts
}

pub(crate) async fn run_shell(session: Arc<Session>, command: String, cancel: CancellationToken) {
    let result = gate::pass_for_user(&session, "bash", json!({ "command": command }), &cancel);
    let output = Part::join(&result.await.content);
    session.keep_for_next_request(vec![Part::shell(&command, &output)]);
    session.queue.add(Work::RecordContext);
}
