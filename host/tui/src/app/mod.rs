//! The state of the interface, and how the engine's events change it.

mod drafting;
mod draw;
mod keys;
mod reading;
#[cfg(test)]
mod tests;

use std::{path::PathBuf, time::Duration};

use agent_protocol::{Event, Message, Request, Status, Usage};
use tokio::sync::mpsc::UnboundedSender;

use self::{drafting::Drafting, reading::Reading};
use crate::{
    activity::Activity,
    command::{Commands, EXIT},
    dialog::Dialog,
    keymap::{Keymap, ReadingAction, Scroll},
    theme::Theme,
    widgets::Widgets,
};

/// What a key asks for that only the owner of the terminal can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Quit,
    Suspend,
    Repaint,
    /// Put this on the clipboard.
    Copy(String),
    /// Open this in the user's editor.
    Edit(String),
    /// Look for an image on the clipboard.
    ReadClipboard,
}

pub(crate) struct App {
    requests: UnboundedSender<Request>,
    theme: Theme,
    status: Status,
    /// Of the whole session.
    usage: Usage,
    keymap: Keymap,
    reading: Reading,
    drafting: Drafting,
    activity: Activity,
    widgets: Widgets,
    commands: Commands,
    /// Takes the prompt's place and its keys.
    dialog: Option<Dialog>,
    /// Why the last key did nothing.
    hint: Option<String>,
}

impl App {
    pub(crate) fn new(
        requests: UnboundedSender<Request>,
        theme: Theme,
        history_file: Option<PathBuf>,
    ) -> Self {
        Self {
            requests,
            theme,
            status: Status::default(),
            usage: Usage::default(),
            keymap: Keymap,
            reading: Reading::new(),
            drafting: Drafting::new(history_file),
            activity: Activity::default(),
            widgets: Widgets::default(),
            commands: Commands::new(&[]),
            dialog: None,
            hint: None,
        }
    }

    /// They come with the first status.
    pub(crate) fn knows_commands(&self) -> bool {
        self.status != Status::default()
    }

    fn send(&self, request: Request) {
        // An engine that has stopped also closes its events, which ends the interface.
        _ = self.requests.send(request);
    }

    fn show_latest(&mut self) {
        self.reading_action(ReadingAction::Scroll(Scroll::Bottom));
    }

    fn run_command(&mut self, name: String, arguments: String) -> Option<Effect> {
        if name == EXIT {
            return Some(Effect::Quit);
        }
        self.activity.start_command(&name);
        self.start_command(&name, &arguments);
        self.show_latest();
        self.send(Request::Command { name, arguments });
        None
    }

    pub(crate) fn on_event(&mut self, event: Event) {
        self.follow(&event);
        self.reading_event(&event);
        self.drafting_event(&event);
    }

    fn follow(&mut self, event: &Event) {
        match event {
            Event::Session { history, .. } => {
                self.widgets = Widgets::default();
                self.usage = Usage::default();
                for message in history {
                    if let Message::Assistant(reply) = &**message {
                        self.usage += reply.usage;
                    }
                }
            }
            Event::Status(status) => self.set_status(status.clone()),
            Event::TurnStarted { .. } => self.activity.start_turn(),
            Event::Retry {
                attempt, wait_ms, ..
            } => {
                let wait = Duration::from_millis(*wait_ms);
                self.activity.wait_to_retry(*attempt, wait);
            }
            Event::Reply(reply) => self.usage += reply.usage,
            Event::Question { id, question } => {
                self.dialog = Some(Dialog::new(*id, question.clone(), !self.draft_is_empty()));
                self.hint = None;
            }
            Event::QuestionClosed { id } => self.close_dialog(*id),
            Event::CompactionStarted => self.activity.set_compacting(true),
            Event::CompactionEnded { .. } => {
                self.activity.set_compacting(false);
                self.hint = None;
            }
            Event::CommandEnded { name, .. } => self.activity.end_command(name),
            Event::Widgets { views } => self.widgets = Widgets::new(views.clone()),
            Event::TurnEnded(_) => {
                self.activity.end_turn();
                self.hint = None;
            }
            _ => {}
        }
    }

    fn set_status(&mut self, status: Status) {
        if status.scene.theme != self.status.scene.theme {
            self.theme.switch_to(status.scene.theme.as_ref());
            self.restyle_transcript();
            self.dialog.iter_mut().for_each(Dialog::restyle);
        }
        if status.commands != self.status.commands {
            self.commands = Commands::new(&status.commands);
            self.refresh_menu();
        }
        self.status = status;
    }

    fn close_dialog(&mut self, id: u64) {
        self.dialog.take_if(|dialog| dialog.id == id);
    }
}
