//! Every style on the screen, by its role.

use agent_protocol::{self as protocol, Paint, Role};
use ratatui::style::{Modifier, Style};

use crate::color::Depth;

#[derive(Clone, Debug)]
pub(crate) struct Theme {
    depth: Depth,
    /// Lies under everything else.
    pub(crate) screen: Style,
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
    #[cfg(test)]
    pub(crate) fn terminal() -> Self {
        Self::new(Depth::Indexed, None)
    }

    /// A role that `chosen` leaves out has the terminal's own palette, less black, white and grey,
    /// so that any background suits it.
    pub(crate) fn new(depth: Depth, chosen: Option<&protocol::Theme>) -> Self {
        let plain = Style::new();
        let color = |role| depth.color(*chosen?.colors.get(&role)?);
        let style = |role, default| color(role).map_or(default, |color| plain.fg(color));
        let hue = |role, default, monochrome| match depth {
            Depth::Monochrome => monochrome,
            Depth::Indexed | Depth::True => style(role, default),
        };
        let text = style(Role::Text, plain);
        let accent = hue(Role::Accent, plain.cyan(), plain);
        Self {
            depth,
            screen: Style {
                bg: color(Role::Background),
                ..text
            },
            text,
            strong: text.bold(),
            muted: style(Role::Muted, text.dim()),
            accent,
            border: style(Role::Border, text.dim()),
            selected: accent.reversed().bold(),
            user: style(Role::User, text).bold(),
            reasoning: style(Role::Reasoning, text.dim()).italic(),
            success: hue(Role::Success, plain.green(), plain),
            warning: hue(Role::Warning, plain.yellow(), plain),
            error: hue(Role::Error, plain.red(), plain.bold()),
            added: hue(Role::Added, plain.green(), plain.bold()),
            removed: hue(Role::Removed, plain.red(), plain.dim()),
        }
    }

    pub(crate) fn switch_to(&mut self, chosen: Option<&protocol::Theme>) {
        *self = Self::new(self.depth, chosen);
    }

    /// The style of a piece of a widget.
    pub(crate) fn span(&self, span: &protocol::Span) -> Style {
        let style = match span.paint {
            None => self.text,
            Some(Paint::Role(role)) => self.role(role),
            Some(Paint::Color(color)) => Style {
                fg: self.depth.color(color),
                ..self.text
            },
        };
        let modifiers = [
            (span.bold, Modifier::BOLD),
            (span.dim, Modifier::DIM),
            (span.italic, Modifier::ITALIC),
            (span.strikethrough, Modifier::CROSSED_OUT),
        ];
        let asked = modifiers
            .into_iter()
            .filter_map(|(on, modifier)| on.then_some(modifier));
        style.add_modifier(asked.collect())
    }

    fn role(&self, role: Role) -> Style {
        match role {
            // Text in the colour of the background would be hidden.
            Role::Background | Role::Text => self.text,
            Role::Muted => self.muted,
            Role::Accent => self.accent,
            Role::Border => self.border,
            Role::User => self.user,
            Role::Reasoning => self.reasoning,
            Role::Success => self.success,
            Role::Warning => self.warning,
            Role::Error => self.error,
            Role::Added => self.added,
            Role::Removed => self.removed,
        }
    }
}
