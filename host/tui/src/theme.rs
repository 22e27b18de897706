//! Every style on the screen, by its role.

use std::env;

use ratatui::style::Style;

#[derive(Clone, Debug)]
pub(crate) struct Theme {
    pub(crate) text: Style,
    /// Titles and the names of tools.
    pub(crate) strong: Style,
    /// Hints, line numbers and the output of tools.
    pub(crate) muted: Style,
    /// Marks that draw the eye, and work in progress.
    pub(crate) accent: Style,
    pub(crate) border: Style,
    /// The choice that Enter would make.
    pub(crate) selected: Style,
    pub(crate) user: Style,
    pub(crate) reasoning: Style,
    pub(crate) success: Style,
    /// Also whatever waits for the user.
    pub(crate) warning: Style,
    pub(crate) error: Style,
    pub(crate) added: Style,
    pub(crate) removed: Style,
}

impl Theme {
    pub(crate) fn from_environment() -> Self {
        match env::var_os("NO_COLOR") {
            Some(value) if !value.is_empty() => Self::monochrome(),
            _ => Self::terminal(),
        }
    }

    /// The terminal's own palette, less black, white and grey, so that any background suits it.
    pub(crate) fn terminal() -> Self {
        let plain = Style::new();
        Self {
            accent: plain.cyan(),
            selected: plain.cyan().reversed().bold(),
            success: plain.green(),
            warning: plain.yellow(),
            error: plain.red(),
            added: plain.green(),
            removed: plain.red(),
            ..Self::monochrome()
        }
    }

    fn monochrome() -> Self {
        let plain = Style::new();
        Self {
            text: plain,
            strong: plain.bold(),
            muted: plain.dim(),
            accent: plain,
            border: plain.dim(),
            selected: plain.reversed().bold(),
            user: plain.bold(),
            reasoning: plain.dim().italic(),
            success: plain,
            warning: plain,
            error: plain.bold(),
            added: plain.bold(),
            removed: plain.dim(),
        }
    }
}
