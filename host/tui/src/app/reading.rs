//! The transcript's side of the interface: what it makes of events, keys and the mouse.

use std::time::Instant;

use agent_protocol::{
    Event, Level, Outcome, Question, StopReason,
    text::{call_summary, count},
};
use crossterm::event::{KeyEvent, MouseEvent, MouseEventKind};
use ratatui::{Frame, layout::Rect};

use super::{App, Effect};
use crate::{
    keymap::{ReadingAction, Scroll},
    transcript::{Transcript, View, Voice},
};

const WHEEL_ROWS: isize = 3;

pub(super) struct Reading {
    transcript: Transcript,
    view: View,
    /// The call that an open question is about.
    awaiting: Option<String>,
}

impl Reading {
    pub(super) fn new() -> Self {
        Self {
            transcript: Transcript::new(),
            view: View::default(),
            awaiting: None,
        }
    }
}

impl App {
    /// Sees every event, after the status and the activity have followed it.
    pub(super) fn reading_event(&mut self, event: &Event) {
        let transcript = &mut self.reading.transcript;
        match event {
            Event::Session { history, .. } => {
                self.reading = Reading::new();
                let transcript = &mut self.reading.transcript;
                transcript.set_status(self.status.clone());
                history
                    .iter()
                    .for_each(|message| transcript.replay(message));
            }
            Event::Status(status) => transcript.set_status(status.clone()),
            Event::TurnStarted { content } | Event::Interjection { content } => {
                transcript.add_prompt(content);
            }
            Event::TextDelta { text } => transcript.stream(Voice::Answer, text),
            Event::ReasoningDelta { text } => transcript.stream(Voice::Reasoning, text),
            Event::Retry { error, .. } => {
                transcript.void_reply();
                transcript.add_notice(Level::Warning, error.clone());
            }
            Event::Reply(reply) => transcript.finish_reply(reply),
            Event::ToolStarted {
                call_id,
                name,
                input,
                ..
            } => {
                transcript.start_call(call_id, name, call_summary(input));
            }
            Event::ToolRewritten {
                call_id,
                input,
                plugins,
            } => {
                transcript.rewrite_call(call_id, call_summary(input), plugins);
            }
            Event::ToolProgress { call_id, text } => {
                transcript.show_progress(call_id, text.clone())
            }
            Event::ToolFinished(result) => transcript.finish_call(result),
            Event::Question {
                question: Question::Approval(approval),
                ..
            } => {
                transcript.await_approval(&approval.call_id);
                self.reading.awaiting = Some(approval.call_id.clone());
            }
            Event::QuestionClosed { .. } => {
                if let Some(call_id) = self.reading.awaiting.take() {
                    transcript.show_progress(&call_id, String::new());
                }
            }
            Event::Notice { level, text } => self.notice(*level, text.clone()),
            Event::CompactionEnded {
                tokens_before,
                tokens_after,
            } => {
                let text = match tokens_after.map(count) {
                    Some(after) => format!("Compacted {} → {after} tokens", count(*tokens_before)),
                    None => "The conversation stays as it was.".to_owned(),
                };
                self.notice(Level::Info, text);
            }
            Event::CommandEnded {
                name,
                text,
                is_error,
            } => {
                let text = text.clone();
                self.end_command(name, if *is_error { Err(text) } else { Ok(text) });
            }
            Event::TurnEnded(outcome) => self.show_outcome(outcome),
            _ => {}
        }
    }

    fn show_outcome(&mut self, outcome: &Outcome) {
        self.reading.transcript.end_turn();
        let level = match outcome.stop_reason {
            StopReason::Error => return self.notice(Level::Error, outcome.text.clone()),
            StopReason::Cancelled => Level::Info,
            _ => Level::Warning,
        };
        if let Some(explanation) = outcome.stop_reason.explanation() {
            self.notice(level, explanation.to_owned());
        }
    }

    pub(super) fn reading_action(&mut self, action: ReadingAction) -> Option<Effect> {
        if let ReadingAction::Scroll(scroll) = action {
            self.reading.view.scroll(scroll);
        }
        None
    }

    /// Is offered every key first, while no dialog is open. Returns whether it took the key.
    pub(super) fn reading_key(&mut self, _key: KeyEvent) -> bool {
        false
    }

    /// Returns whether it took the text.
    pub(super) fn reading_paste(&mut self, _text: &str) -> bool {
        false
    }

    pub(super) fn reading_mouse(&mut self, mouse: MouseEvent, _now: Instant) -> Option<Effect> {
        match mouse.kind {
            MouseEventKind::ScrollUp => self.reading.view.scroll(Scroll::Rows(-WHEEL_ROWS)),
            MouseEventKind::ScrollDown => self.reading.view.scroll(Scroll::Rows(WHEEL_ROWS)),
            _ => {}
        }
        None
    }

    pub(super) fn draw_transcript(&mut self, frame: &mut Frame, area: Rect, _now: Instant) {
        let Reading {
            transcript, view, ..
        } = &mut self.reading;
        view.draw(transcript, area, frame.buffer_mut(), &self.theme);
    }

    /// When the transcript will next look different by itself.
    pub(super) fn reading_changes(&self, _now: Instant) -> Option<Instant> {
        None
    }

    /// For when the theme has changed.
    pub(super) fn restyle_transcript(&mut self) {
        self.reading.transcript.restyle();
    }

    pub(super) fn notice(&mut self, level: Level, text: String) {
        self.reading.transcript.add_notice(level, text);
    }

    pub(super) fn start_command(&mut self, name: &str, arguments: &str) {
        self.reading.transcript.start_command(name, arguments);
    }

    pub(super) fn end_command(&mut self, name: &str, result: Result<String, String>) {
        self.reading.transcript.end_command(name, result);
    }

    pub(super) fn is_following(&self) -> bool {
        self.reading.view.is_following()
    }

    /// The styled transcript, to print once the terminal is given back.
    pub(crate) fn farewell(&mut self, _width: u16) -> String {
        String::new()
    }
}
