//! A session's status as an editor's menus: the mode, the model, the effort and the commands.

use agent_client_protocol::v1::schema::{
    self as acp, SessionConfigOption, SessionConfigOptionCategory as Category,
    SessionConfigSelectOption, SessionUpdate,
};
use agent_protocol::{Effort, Mode, Status};

const DEFAULT_EFFORT: &str = "default";

#[derive(Default)]
pub(super) struct Selectors {
    pub(super) status: Status,
    /// Those that are known without asking a server.
    pub(super) models: Vec<String>,
}

/// What to do in the place of a command that makes no sense in an editor.
pub(super) fn instead_of(command: &str) -> Option<&'static str> {
    match command {
        // The editor would go on showing, and later load, the session that was left.
        "clear" | "new" => Some("Start a new thread in your editor."),
        "resume" | "sessions" => Some("Open an earlier thread from your editor's history."),
        "fork" | "setup" | "theme" => Some("Run it in a terminal, in `agent`."),
        _ => None,
    }
}

impl Selectors {
    pub(super) fn modes(&self) -> acp::SessionModeState {
        let modes = Mode::ALL
            .map(|it| acp::SessionMode::new(it.name(), it.name()).description(it.description()));
        acp::SessionModeState::new(self.status.mode.name(), modes.into())
    }

    /// Each has the name of the command that sets it.
    pub(super) fn options(&self, mode: Mode) -> Vec<SessionConfigOption> {
        let described = |name: &'static str, description: &str| {
            SessionConfigSelectOption::new(name, name).description(description)
        };
        let modes = Vec::from(Mode::ALL.map(|it| described(it.name(), it.description())));
        let mut efforts = vec![described(DEFAULT_EFFORT, "leaves it to the model")];
        efforts.extend(Effort::ALL.map(|it| described(it.name(), it.description())));
        let effort = self.status.effort.map_or(DEFAULT_EFFORT, Effort::name);
        let mut options = vec![
            SessionConfigOption::select("mode", "Mode", mode.name(), modes)
                .category(Category::Mode),
        ];
        options.extend(self.status.model.clone().map(|model| {
            let models = self.models.iter();
            let models = models.map(|it| SessionConfigSelectOption::new(it.clone(), it));
            SessionConfigOption::select("model", "Model", model, Vec::from_iter(models))
                .category(Category::Model)
        }));
        options.push(
            SessionConfigOption::select("effort", "Effort", effort, efforts)
                .category(Category::ThoughtLevel),
        );
        options
    }

    /// Whether the model's or the effort's menu has this value.
    pub(super) fn offers(&self, option: &str, value: &str) -> bool {
        match option {
            "model" => self.models.iter().any(|model| model == value),
            "effort" => value == DEFAULT_EFFORT || value.parse::<Effort>().is_ok(),
            _ => false,
        }
    }

    pub(super) fn has_command(&self, name: &str) -> bool {
        self.status.commands.iter().any(|it| it.name == name)
    }

    pub(super) fn commands(&self) -> SessionUpdate {
        let commands = self.status.commands.iter();
        let commands = commands.filter(|it| instead_of(&it.name).is_none());
        let commands = commands.map(|it| acp::AvailableCommand::new(&it.name, &it.description));
        let update = acp::AvailableCommandsUpdate::new(commands.collect());
        SessionUpdate::AvailableCommandsUpdate(update)
    }

    /// Returns the updates that bring the editor's menus in line.
    pub(super) fn change_to(&mut self, status: Status) -> Vec<SessionUpdate> {
        let before = std::mem::replace(&mut self.status, status);
        let now = &self.status;
        let unlisted = now.model.clone().filter(|it| !self.models.contains(it));
        self.models.extend(unlisted);
        let mut updates = Vec::new();
        if now.mode != before.mode {
            let update = acp::CurrentModeUpdate::new(now.mode.name());
            updates.push(SessionUpdate::CurrentModeUpdate(update));
        }
        if (now.mode, &now.model, now.effort) != (before.mode, &before.model, before.effort) {
            let update = acp::ConfigOptionUpdate::new(self.options(now.mode));
            updates.push(SessionUpdate::ConfigOptionUpdate(update));
        }
        if now.commands != before.commands {
            updates.push(self.commands());
        }
        updates
    }
}
