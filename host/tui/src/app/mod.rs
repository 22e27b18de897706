//! The state of the interface, and how the engine's events change it.

mod commands;
mod draw;
mod keys;
#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Duration};

use agent_protocol::{
    Event, Level, Message, Outcome, Part, Question, Request, Status, StopReason, Usage,
    text::{call_summary, count},
};
use tokio::sync::mpsc::UnboundedSender;

use crate::{
    activity::Activity,
    command::Commands,
    dialog::Dialog,
    editor::Editor,
    keymap::Scroll,
    menu::Menu,
    theme::Theme,
    transcript::{Transcript, View, Voice},
    widgets::Widgets,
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
    activity: Activity,
    widgets: Widgets,
    commands: Commands,
    prompt: Editor,
    menu: Menu,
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
            activity: Activity::default(),
            widgets: Widgets::default(),
            commands: Commands::new(&[]),
            prompt: Editor::new("Ask anything, or describe a change"),
            menu: Menu::default(),
            dialog: None,
            hint: None,
        }
    }

    fn start_turn(&mut self, content: Vec<Part>) {
        // Not left to `TurnStarted`, or a quick second Enter would queue another turn.
        self.activity.start_turn();
        self.view.scroll(Scroll::Bottom);
        self.send(Request::Prompt(content.into()));
    }

    fn send(&self, request: Request) {
        // An engine that has stopped also closes its events, which ends the interface.
        _ = self.requests.send(request);
    }

    pub(crate) fn on_event(&mut self, event: Event) {
        match event {
            Event::Session { history, .. } => self.open_session(&history),
            Event::Status(status) => self.set_status(status),
            Event::TurnStarted { content } => {
                self.activity.start_turn();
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
                ..
            } => {
                let summary = call_summary(&input);
                self.transcript.start_call(&call_id, &name, summary);
            }
            Event::ToolRewritten {
                call_id,
                input,
                plugins,
            } => {
                self.transcript
                    .rewrite_call(&call_id, call_summary(&input), &plugins);
            }
            Event::ToolProgress { call_id, text } => self.transcript.show_progress(&call_id, text),
            Event::ToolFinished(result) => self.transcript.finish_call(&result),
            Event::Question { id, question } => self.open_dialog(id, question),
            Event::QuestionClosed { id } => self.close_dialog(id),
            Event::Notice { level, text } => self.transcript.add_notice(level, text),
            Event::CompactionStarted => self.activity.set_compacting(true),
            Event::CompactionEnded {
                tokens_before,
                tokens_after,
            } => self.end_compaction(tokens_before, tokens_after),
            Event::CommandEnded {
                name,
                text,
                is_error,
            } => self.end_command(&name, if is_error { Err(text) } else { Ok(text) }),
            Event::Completions {
                name,
                typed,
                options,
            } => self.menu.complete(&name, &typed, &options),
            Event::Draft { text } => self.add_to_draft(&text),
            Event::Widgets { views } => self.widgets = Widgets::new(views),
            Event::TurnEnded(outcome) => self.end_turn(outcome),
            Event::Interjection { content } => self.transcript.add_prompt(&content),
            Event::Dequeued { .. } | Event::Window { .. } | Event::Files { .. } => {}
            Event::Closed => {}
        }
    }

    fn open_session(&mut self, history: &[Arc<Message>]) {
        self.transcript = Transcript::new();
        self.transcript.set_status(self.status.clone());
        self.view = View::default();
        self.widgets = Widgets::default();
        self.usage = Usage::default();
        for message in history {
            if let Message::Assistant(reply) = &**message {
                self.usage += reply.usage;
            }
            self.transcript.replay(message);
        }
    }

    fn set_status(&mut self, status: Status) {
        if status.scene.theme != self.status.scene.theme {
            self.theme.switch_to(status.scene.theme.as_ref());
            self.transcript.restyle();
            self.dialog.iter_mut().for_each(Dialog::restyle);
        }
        if status.commands != self.status.commands {
            self.commands = Commands::new(&status.commands);
            self.menu = Menu::default();
            self.follow_draft();
        }
        self.transcript.set_status(status.clone());
        self.status = status;
    }

    fn retry(&mut self, attempt: u32, wait: Duration, error: String) {
        self.transcript.void_reply();
        self.transcript.add_notice(Level::Warning, error);
        self.activity.wait_to_retry(attempt, wait);
    }

    fn open_dialog(&mut self, id: u64, question: Question) {
        let dialog = Dialog::new(id, question, !self.prompt.is_empty());
        if let Some(call_id) = dialog.call_id() {
            self.transcript.await_approval(call_id);
        }
        self.dialog = Some(dialog);
        self.hint = None;
    }

    fn close_dialog(&mut self, id: u64) {
        let closed = self.dialog.take_if(|dialog| dialog.id == id);
        if let Some(call_id) = closed.as_ref().and_then(Dialog::call_id) {
            self.transcript.show_progress(call_id, String::new());
        }
    }

    fn end_compaction(&mut self, before: u64, after: Option<u64>) {
        self.activity.set_compacting(false);
        self.hint = None;
        let text = match after.map(count) {
            Some(after) => format!("Compacted {} → {after} tokens", count(before)),
            None => "The conversation stays as it was.".to_owned(),
        };
        self.transcript.add_notice(Level::Info, text);
    }

    fn end_turn(&mut self, outcome: Outcome) {
        self.activity.end_turn();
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
