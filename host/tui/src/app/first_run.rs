//! Opens `/setup` for a user who has no model, or whose key was rejected.

use agent_protocol::{Event, Part, split_command};

use super::App;

const SETUP: &str = "setup";

impl App {
    /// Runs once, with the message from the command line. One that is a command goes first.
    pub(crate) fn set_up_if_needed(&mut self, first: Option<&[Part]>) {
        let is_command = first.is_some_and(|it| split_command(&Part::join(it)).is_some());
        if self.status.model.is_none() && !is_command {
            self.open_setup();
        }
    }

    /// Whether the message from the command line has to wait for a model.
    pub(crate) fn is_setting_up(&self) -> bool {
        self.activity.is_running(SETUP)
    }

    pub(super) fn first_run_event(&mut self, event: &Event) {
        if matches!(event, Event::TurnEnded(outcome) if outcome.key_rejected) {
            self.open_setup();
        }
    }

    fn open_setup(&mut self) {
        if self.commands.named(SETUP).is_some() && !self.is_setting_up() {
            self.run_command(SETUP.to_owned(), String::new());
        }
    }
}
