//! `/mode` and `/tools`, whose choices hold until the agent ends.

use agent_protocol::{Choice, Choices, Mode, text::headline};

use super::{Run, table};
use crate::Error;

const ALL_TOOLS: &str = "all";

impl Run<'_> {
    pub(super) async fn mode(&self, typed: &str) -> Result<String, Error> {
        let options = Mode::ALL.map(|mode| Choice::new(mode.name(), mode.description()));
        let choices = Choices::from_iter(options).on(self.session.mode().name());
        let mode: Mode = match self.typed_or_picked(typed, "Choose a mode", choices).await {
            Ok(name) => name.parse().map_err(Error::Usage)?,
            Err(text) => return Ok(text),
        };
        self.session.set_mode(mode);
        Ok(format!("The mode is now {mode}: {}.", mode.description()))
    }

    pub(super) async fn tools(&self, list: &str) -> Result<String, Error> {
        if !list.is_empty() {
            let names = list.split([',', ' ']).filter(|name| !name.is_empty());
            let names = (list != ALL_TOOLS).then(|| names.map(str::to_owned).collect());
            self.session.set_tools(names).map_err(Error::Usage)?;
        }
        let (setup, plugins) = (self.session.setup(), self.loader.running().await);
        let rows = setup.tools.iter().map(|offered| {
            let spec = offered.tool().spec();
            let owner = plugins
                .iter()
                .find(|plugin| plugin.contributions().tools.contains(spec));
            let owner = owner.map_or("built in".to_owned(), |it| format!("plugin {}", it.name()));
            let purpose = spec.description.split(". ").next().unwrap_or_default();
            [spec.name.clone(), owner, headline(purpose)]
        });
        let mut text = table(rows);
        if setup.tools.len() < self.session.available_tools().len() {
            text += "\n\nOthers are left out. `/tools all` offers them again.";
        }
        Ok(text)
    }

    /// Ways to finish the last name of a list.
    pub(super) fn tool_lists(&self, typed: &str) -> Vec<String> {
        let done = typed.trim_end_matches(|c| c != ',' && c != ' ');
        let all = done.is_empty().then(|| ALL_TOOLS.to_owned());
        let names = all.into_iter().chain(self.session.available_tools());
        names.map(|name| format!("{done}{name}")).collect()
    }
}
