//! `/theme`.

use agent_core::Source;
use agent_protocol::{Choice, Choices, Theme};

use super::Run;
use crate::{
    Error,
    wiring::extensions::{DEFAULT_THEME, themes},
};

impl Run<'_> {
    pub(super) async fn themes(&self) -> Choices {
        let terminal = Theme {
            name: DEFAULT_THEME.to_owned(),
            ..Theme::default()
        };
        let mut options = Vec::<Choice>::new();
        for theme in [&terminal]
            .into_iter()
            .chain(themes(&self.loader.running().await))
        {
            if options.iter().all(|option| option.label != theme.name) {
                let mut option = Choice::from(theme.name.clone());
                option.theme = Some(theme.clone());
                options.push(option);
            }
        }
        Choices::from_iter(options).on(&self.theme_on_show())
    }

    fn theme_on_show(&self) -> String {
        let theme = &self.session.setup().scene.theme;
        theme
            .as_ref()
            .map_or(DEFAULT_THEME, |it| &it.name)
            .to_owned()
    }

    pub(super) async fn theme(&self, typed: &str) -> Result<String, Error> {
        let choices = self.themes().await;
        let names = Vec::from_iter(choices.options.iter().map(|option| option.label.clone()));
        let wanted = match self.typed_or_picked(typed, "Choose a theme", choices).await {
            Ok(wanted) => wanted,
            Err(text) => return Ok(text),
        };
        let Some(name) = names.iter().find(|name| name.eq_ignore_ascii_case(&wanted)) else {
            let names = names.join(", ");
            return Err(Error::Usage(format!(
                "There is no theme `{wanted}`. Choose from {names}."
            )));
        };
        self.save("theme", name.as_str().into())?;
        self.loader.clone().refresh(self.session).await;
        let shown = self.theme_on_show();
        if shown == *name || !self.session.attended() {
            return Ok(format!("The theme is now {name}."));
        }
        Ok(format!(
            "Saved {name} as your theme, but this project or a flag sets {shown}."
        ))
    }
}
