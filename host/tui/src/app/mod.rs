//! The state of the interface, and how the engine's events change it.

mod draw;
mod keys;
#[cfg(test)]
mod tests;

use std::time::Duration;

use agent_protocol::{
    Event, Level, Message, Outcome, Part, Question, Request, Status, StopReason, Usage,
    text::call_summary,
};
use tokio::sync::mpsc::UnboundedSender;

use crate::{
    approval::Dialog,
    editor::Editor,
    keymap::Scroll,
    status::Turn,
    theme::Theme,
    transcript::{Transcript, View, Voice},
};

/// What a key asks for that only the owner of the terminal can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Quit,
    Suspend,
    Repaint,
}

pub(crate) struct App {
    requests: UnboundedSender<Request>,
    theme: Theme,
    status: Status,
    /// Of the whole session.
    usage: Usage,
    transcript: Transcript,
    view: View,
    turn: Option<Turn>,
    prompt: Editor,
    /// Takes the prompt's place and its keys.
    dialog: Option<Dialog>,
    /// Why the last key did nothing.
    hint: Option<String>,
}

impl App {
    pub(crate) fn new(requests: UnboundedSender<Request>, theme: Theme) -> Self {
        Self {
            requests,
            theme,
            status: Status::default(),
            usage: Usage::default(),
            transcript: Transcript::new(),
            view: View::default(),
            turn: None,
            prompt: Editor::new("Ask anything, or describe a change"),
            dialog: None,
            hint: None,
        }
    }

    pub(crate) fn start_turn(&mut self, content: Vec<Part>) {
        // Not left to `TurnStarted`, or a quick second Enter would queue another turn.
        self.turn = Some(Turn::start());
        self.view.scroll(Scroll::Bottom);
        self.send(Request::Prompt { content });
    }

    fn send(&self, request: Request) {
        // An engine that has stopped also closes its events, which ends the interface.
        _ = self.requests.send(request);
    }

    pub(crate) fn on_event(&mut self, event: Event) {
        match event {
            Event::Session { history, .. } => history.iter().for_each(|past| self.replay(past)),
            Event::Status(status) => {
                self.transcript.set_status(status.clone());
                self.status = status;
            }
            Event::TurnStarted { content } => {
                self.turn.get_or_insert_with(Turn::start);
                self.transcript.add_prompt(&content);
            }
            Event::TextDelta { text } => self.transcript.stream(Voice::Answer, &text),
            Event::ReasoningDelta { text } => self.transcript.stream(Voice::Reasoning, &text),
            Event::Retry {
                attempt,
                wait_ms,
                error,
            } => self.retry(attempt, Duration::from_millis(wait_ms), error),
            Event::Reply(reply) => {
                self.usage += reply.usage;
                self.transcript.finish_reply(&reply);
            }
            Event::ToolStarted {
                call_id,
                name,
                input,
            } => {
                let summary = call_summary(&input);
                self.transcript.start_call(&call_id, &name, summary);
            }
            Event::ToolProgress { call_id, text } => self.transcript.show_progress(&call_id, text),
            Event::ToolFinished(result) => self.transcript.finish_call(&result),
            Event::Question { id, question } => self.open_dialog(id, question),
            Event::QuestionClosed { id } => self.close_dialog(id),
            Event::Notice { level, text } => self.transcript.add_notice(level, text),
            Event::TurnEnded(outcome) => self.end_turn(outcome),
        }
    }

    fn replay(&mut self, message: &Message) {
        if let Message::Assistant(reply) = message {
            self.usage += reply.usage;
        }
        self.transcript.replay(message);
    }

    fn retry(&mut self, attempt: u32, wait: Duration, error: String) {
        self.transcript.void_reply();
        self.transcript.add_notice(Level::Warning, error);
        if let Some(turn) = &mut self.turn {
            turn.wait_to_retry(attempt, wait);
        }
    }

    fn open_dialog(&mut self, id: u64, Question::Approval(approval): Question) {
        self.transcript.await_approval(&approval.call_id);
        self.dialog = Some(Dialog::new(id, approval));
        self.hint = None;
    }

    fn close_dialog(&mut self, id: u64) {
        if let Some(dialog) = self.dialog.take_if(|dialog| dialog.id == id) {
            let call_id = &dialog.approval.call_id;
            self.transcript.show_progress(call_id, String::new());
        }
    }

    fn end_turn(&mut self, outcome: Outcome) {
        self.turn = None;
        self.hint = None;
        self.transcript.end_turn();
        let level = match outcome.stop_reason {
            StopReason::Error => return self.transcript.add_notice(Level::Error, outcome.text),
            StopReason::Cancelled => Level::Info,
            _ => Level::Warning,
        };
        if let Some(explanation) = outcome.stop_reason.explanation() {
            self.transcript.add_notice(level, explanation.to_owned());
        }
    }
}
