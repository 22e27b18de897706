//! Writes to an editor's view of one session.

use agent_client_protocol::v1::schema::{self as acp, ContentChunk, SessionUpdate};
use agent_protocol::{
    Level,
    text::{fenced, printable},
};

use super::Connection;

/// What an editor has said that it can show.
#[derive(Clone, Copy, Default)]
pub(super) struct Abilities {
    pub(super) forms: bool,
    pub(super) notices: bool,
    pub(super) compaction: bool,
}

impl Abilities {
    pub(super) fn of(editor: &acp::ClientCapabilities) -> Self {
        let (session, elicitation) = (editor.session.as_ref(), editor.elicitation.as_ref());
        Self {
            forms: elicitation.is_some_and(|it| it.form.is_some()),
            notices: session.is_some_and(|it| it.notices.is_some()),
            compaction: session.is_some_and(|it| it.compaction.is_some()),
        }
    }
}

pub(super) struct Editor {
    pub(super) connection: Connection,
    pub(super) session: acp::SessionId,
    pub(super) abilities: Abilities,
    flow: Flow,
}

/// An editor joins chunks that follow each other, so a new paragraph needs a blank line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Fresh,
    InParagraph,
    AfterParagraph,
}

impl Editor {
    pub(super) fn new(
        connection: Connection,
        session: acp::SessionId,
        abilities: Abilities,
    ) -> Self {
        Self {
            connection,
            session,
            abilities,
            flow: Flow::Fresh,
        }
    }

    pub(super) fn send(&mut self, update: SessionUpdate) {
        if let SessionUpdate::UserMessageChunk(_)
        | SessionUpdate::AgentThoughtChunk(_)
        | SessionUpdate::ToolCall(_) = update
        {
            self.start_afresh();
        }
        let notification = acp::SessionNotification::new(self.session.clone(), update);
        // It fails only when the editor has gone, which ends the conversation anyway.
        _ = self.connection.send_notification(notification);
    }

    /// For when something else has come between two of the agent's messages.
    pub(super) fn start_afresh(&mut self) {
        self.flow = Flow::Fresh;
    }

    /// Adds Markdown to the agent's paragraph.
    pub(super) fn stream(&mut self, text: &str) {
        let text = match std::mem::replace(&mut self.flow, Flow::InParagraph) {
            Flow::AfterParagraph => format!("\n\n{text}"),
            Flow::Fresh | Flow::InParagraph => text.to_owned(),
        };
        self.send(SessionUpdate::AgentMessageChunk(ContentChunk::new(
            text.into(),
        )));
    }

    pub(super) fn end_paragraph(&mut self) {
        if self.flow == Flow::InParagraph {
            self.flow = Flow::AfterParagraph;
        }
    }

    pub(super) fn think(&mut self, text: &str) {
        self.send(SessionUpdate::AgentThoughtChunk(ContentChunk::new(
            text.into(),
        )));
    }

    /// A paragraph of text that is not Markdown.
    pub(super) fn say(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.end_paragraph();
            self.stream(&literal(text));
            self.end_paragraph();
        }
    }

    pub(super) fn notify(&mut self, level: Level, text: &str) {
        let (severity, label) = match level {
            Level::Info => (acp::NoticeSeverity::Info, ""),
            Level::Warning => (acp::NoticeSeverity::Warning, "Warning: "),
            Level::Error => (acp::NoticeSeverity::Error, "Error: "),
        };
        if !self.abilities.notices {
            return self.say(&format!("{label}{text}"));
        }
        let text = printable(text.trim());
        let notice = match text.split_once('\n') {
            Some((title, rest)) => acp::Notice::new(severity, title).description(rest.trim()),
            None => acp::Notice::new(severity, text.as_str()),
        };
        self.send(SessionUpdate::Notice(notice));
    }
}

/// Markdown that shows `text` as it is. Only code spans are left to the editor.
pub(super) fn literal(text: &str) -> String {
    let text = printable(text.trim_end());
    let has_markup = text.contains(['\n', '[', '<', '*', '_', '\\', '#', '~', '&', '>']);
    match has_markup || text.contains("``") {
        true => fenced("", &text),
        false => text,
    }
}
