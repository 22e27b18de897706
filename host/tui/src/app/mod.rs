//! The state of the interface, and how the engine's events change it.

mod attention;
mod drafting;
mod draw;
mod first_run;
mod keys;
mod panel;
mod reading;
#[cfg(test)]
mod tests;

use std::{mem, path::PathBuf};

use agent_protocol::{self as protocol, Event, Level, Message, Request, Status};
use tokio::sync::mpsc::UnboundedSender;

use self::{drafting::Drafting, panel::Panel, reading::Reading};
use crate::{
    activity::Activity,
    command::{COPY, Commands, EXIT, HELP},
    dialog::Dialog,
    keymap::{Keymap, ReadingAction, Scroll},
    status::Meters,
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
    /// Is on show in place of the status's theme.
    preview: Option<protocol::Theme>,
    meters: Meters,
    keymap: Keymap,
    /// What the user has been told is wrong with the setting `keys`.
    key_warnings: Vec<String>,
    reading: Reading,
    drafting: Drafting,
    activity: Activity,
    widgets: Widgets,
    commands: Commands,
    /// Takes the prompt's place and its keys.
    dialog: Option<Dialog>,
    /// The same, but it gives way to a dialog.
    panel: Option<Panel>,
    sidebar_hidden: bool,
    /// Stays true in a terminal that does not report its focus.
    focused: bool,
    /// Why the last key did nothing.
    hint: Option<String>,
    /// What the last key did, where the screen would not show it.
    confirmation: Option<String>,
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
            preview: None,
            meters: Meters::default(),
            keymap: Keymap::default(),
            key_warnings: Vec::new(),
            reading: Reading::new(),
            drafting: Drafting::new(history_file),
            activity: Activity::default(),
            widgets: Widgets::default(),
            commands: Commands::new(&[]),
            dialog: None,
            panel: None,
            sidebar_hidden: false,
            focused: true,
            hint: None,
            confirmation: None,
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

    fn confirm(&mut self, text: impl Into<String>) {
        (self.hint, self.confirmation) = (None, Some(text.into()));
    }

    fn show_latest(&mut self) {
        self.reading_action(ReadingAction::Scroll(Scroll::Bottom));
    }

    fn run_command(&mut self, name: String, arguments: String) -> Option<Effect> {
        match name.as_str() {
            EXIT => return Some(Effect::Quit),
            COPY => return self.reading_action(ReadingAction::CopyReply),
            HELP => self.open_help(),
            _ => {
                self.activity.start_command(&name);
                self.start_command(&name, &arguments);
                self.show_latest();
                self.send(Request::Command { name, arguments });
            }
        }
        None
    }

    pub(crate) fn on_event(&mut self, event: Event) {
        self.follow(&event);
        self.reading_event(&event);
        self.drafting_event(&event);
        self.first_run_event(&event);
    }

    fn follow(&mut self, event: &Event) {
        match event {
            Event::Session { history, .. } => {
                self.widgets = Widgets::default();
                self.meters = Meters::default();
                for message in history {
                    if let Message::Assistant(reply) = &**message {
                        self.meters.usage += reply.usage;
                    }
                }
            }
            Event::Status(status) => self.set_status(status.clone()),
            Event::Window { used, size } => self.meters.set_window(*used, *size),
            Event::Reply(reply) => self.meters.usage += reply.usage,
            Event::SubagentUsage { total } => self.meters.subagents = *total,
            Event::Widgets { views } => self.widgets = Widgets::new(views.clone()),
            Event::Question { id, question } => {
                let was_writing =
                    self.panel.take().is_some() || self.is_searching() || !self.draft_is_empty();
                self.dialog = Some(Dialog::new(*id, question.clone(), was_writing));
                (self.hint, self.confirmation) = (None, None);
            }
            Event::QuestionClosed { id } if self.dialog.as_ref().is_some_and(|it| it.id == *id) => {
                self.dialog = None;
                self.preview(None);
            }
            Event::CommandEnded { .. } if self.dialog.is_none() => self.preview(None),
            Event::CompactionEnded { .. } | Event::TurnEnded(_) => self.hint = None,
            _ => {}
        }
        self.activity.follow(event);
    }

    fn set_status(&mut self, status: Status) {
        let old = mem::replace(&mut self.status, status);
        if old.scene.theme != self.status.scene.theme {
            self.restyle();
        }
        if old.commands != self.status.commands || old.scene.keys != self.status.scene.keys {
            self.bind_keys();
        }
    }

    fn bind_keys(&mut self) {
        self.commands = Commands::new(&self.status.commands);
        let (keymap, warnings) = Keymap::new(&self.status.scene.keys, &self.commands);
        self.commands.rebind(|name| keymap.key_of(name));
        self.keymap = keymap;
        self.refresh_menu();
        let told = mem::replace(&mut self.key_warnings, warnings.clone());
        for warning in warnings.into_iter().filter(|it| !told.contains(it)) {
            self.notice(Level::Warning, warning);
        }
    }

    /// Follows whatever may have moved a dialog's selection.
    fn follow_preview(&mut self) {
        if let Some(dialog) = &self.dialog {
            self.preview(dialog.preview().cloned());
        }
    }

    fn preview(&mut self, theme: Option<protocol::Theme>) {
        if theme != self.preview {
            self.preview = theme;
            self.restyle();
        }
    }

    fn restyle(&mut self) {
        let chosen = self.preview.as_ref().or(self.status.scene.theme.as_ref());
        self.theme.switch_to(chosen);
        self.restyle_transcript();
        self.dialog.iter_mut().for_each(Dialog::restyle);
        if let Some(Panel::Help(help)) = &mut self.panel {
            help.restyle();
        }
    }
}
