//! The transcript's side of the interface: what it makes of events, keys and the mouse.

mod search_bar;
#[cfg(test)]
mod tests;

use std::time::Instant;

use agent_protocol::{
    Asker, Event, Level, Outcome, Question, StopReason,
    text::{count, printable},
};
use crossterm::event::{KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Position, Rect},
};

use super::{App, Effect};
use crate::{
    keymap::{Action, DraftingAction, ReadingAction},
    transcript::{Direction, Transcript, View, Voice, counted},
};

pub(super) struct Reading {
    transcript: Transcript,
    view: View,
    /// The call that an open question is about.
    awaiting: Option<String>,
    /// Where the search bar's text ended in the last frame.
    caret: Option<Position>,
}

impl Reading {
    pub(super) fn new() -> Self {
        Self {
            transcript: Transcript::new(),
            view: View::default(),
            awaiting: None,
            caret: None,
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
                history
                    .iter()
                    .for_each(|message| transcript.replay(message));
                transcript.end_replay();
                self.welcome();
            }
            Event::Status(_) => self.welcome(),
            Event::TurnStarted { content } | Event::Interjection { content } => {
                transcript.add_prompt(content);
            }
            Event::TextDelta { text } => transcript.stream(Voice::Answer, text),
            Event::ReasoningDelta { text } => transcript.stream(Voice::Reasoning, text),
            Event::Retry { error, .. } => transcript.retry_reply(error),
            Event::Reply(reply) => transcript.finish_reply(reply),
            Event::ToolStarted {
                call_id,
                name,
                input,
                by_user,
            } => {
                transcript.start_call(call_id, name, input, *by_user);
            }
            Event::ToolRewritten {
                call_id,
                input,
                plugins,
            } => {
                transcript.rewrite_call(call_id, input, plugins);
            }
            Event::ToolProgress { call_id, text } => {
                transcript.show_progress(call_id, text.clone())
            }
            Event::ToolFinished(result) => transcript.finish_call(result),
            Event::SubagentStarted(subagent) => transcript.start_subagent(subagent),
            Event::SubagentEvent { id, event } => transcript.follow_subagent(*id, event),
            Event::SubagentEnded { id, stop_reason } => transcript.end_subagent(*id, *stop_reason),
            Event::Question { question, .. } => {
                self.reading.awaiting = match question {
                    Question::Approval(approval) => Some(approval.call_id.clone()),
                    Question::Inquiry(inquiry) if inquiry.asker == Asker::Model => {
                        transcript.asking_call().cloned()
                    }
                    Question::Inquiry(_) => None,
                };
                if let Some(call_id) = &self.reading.awaiting {
                    transcript.await_user(call_id);
                }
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

    fn welcome(&mut self) {
        let keys = [
            (Action::Drafting(DraftingAction::NewLine), "new line"),
            (Action::CycleMode, "mode"),
            (Action::Palette, "palette"),
        ];
        let hints = keys.into_iter().filter_map(|(action, effect)| {
            let key = self.keymap.label(action);
            (!key.is_empty()).then(|| format!("{key} {effect}"))
        });
        let hints = hints.chain(["/help".to_owned()]).collect();
        let expand = self.keymap.label(Action::Reading(ReadingAction::Expand));
        self.reading
            .transcript
            .set_status(&self.status, hints, expand);
    }

    fn show_outcome(&mut self, outcome: &Outcome) {
        self.reading.transcript.end_reply();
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
        let Reading {
            transcript, view, ..
        } = &mut self.reading;
        match action {
            ReadingAction::Scroll(scroll) => view.scroll(scroll),
            ReadingAction::Expand => view.toggle_all(transcript),
            // The dialog would get the query.
            ReadingAction::Search if self.dialog.is_some() => {}
            ReadingAction::Search if view.query().is_none() => view.start_search(),
            ReadingAction::Search => view.find(Direction::Older, transcript, &self.theme),
            ReadingAction::CopyReply if transcript.last_reply().is_empty() => {
                self.hint = Some("There is no reply to copy yet.".to_owned());
            }
            ReadingAction::CopyReply => {
                // What is copied is often pasted into a terminal.
                let reply = printable(transcript.last_reply());
                self.confirm("Copied the last reply".to_owned());
                return Some(Effect::Copy(reply));
            }
        }
        None
    }

    /// Is offered every key that no dialog takes. Returns whether it took the key.
    pub(super) fn reading_key(&mut self, key: KeyEvent) -> bool {
        self.reading.view.deselect();
        self.search_key(key)
    }

    pub(super) fn reading_mouse(&mut self, mouse: MouseEvent, now: Instant) -> Option<Effect> {
        let Reading {
            transcript, view, ..
        } = &mut self.reading;
        let at = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => view.press(at, transcript, &self.theme, now),
            MouseEventKind::Drag(MouseButton::Left) => view.drag(at, now),
            MouseEventKind::Up(MouseButton::Left) => {
                let text = view.release(transcript, &self.theme)?;
                let size = match text.lines().count() {
                    1 => counted(text.chars().count(), "character"),
                    lines => counted(lines, "line"),
                };
                self.confirm(format!("Copied {size}"));
                return Some(Effect::Copy(text));
            }
            _ => {}
        }
        None
    }

    pub(super) fn draw_transcript(&mut self, frame: &mut Frame, area: Rect, now: Instant) {
        let is_searching = self.is_searching() && self.dialog.is_none();
        let heights = [Constraint::Fill(1), Constraint::Length(is_searching.into())];
        let [area, bar] = Layout::vertical(heights).areas(area);
        let Reading {
            transcript, view, ..
        } = &mut self.reading;
        view.draw(transcript, area, frame.buffer_mut(), &self.theme, now);
        self.reading.caret = self.draw_search_bar(frame, bar);
    }

    /// Where the cursor belongs, while keys go to the search bar.
    pub(super) fn reading_cursor(&self) -> Option<Position> {
        self.reading.caret
    }

    /// When the transcript will next look different by itself.
    pub(super) fn reading_changes(&self, now: Instant) -> Option<Instant> {
        let Reading {
            transcript, view, ..
        } = &self.reading;
        // A call that asks a question runs for as long as the user is away.
        let tick = transcript.next_tick().filter(|_| self.dialog.is_none());
        let changes = [tick, transcript.next_highlight(now), view.next_pull()];
        changes.into_iter().flatten().min()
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

    pub(super) fn is_searching(&self) -> bool {
        self.reading.view.query().is_some()
    }

    pub(super) fn is_following(&self) -> bool {
        self.reading.view.is_following()
    }

    /// The styled transcript, to print once the terminal is given back.
    pub(crate) fn farewell(&mut self, width: u16) -> String {
        self.reading.transcript.farewell(width.into(), &self.theme)
    }
}
