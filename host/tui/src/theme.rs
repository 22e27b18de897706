//! Every style on the screen, by its role.

use agent_protocol::{self as protocol, Paint, Role};
use ratatui::style::{Modifier, Style};

use crate::color::Depth;

/// The percentage of a change's colour in the background of its line, and of its changed words.
const LINE_TINT: u8 = 10;
const WORD_TINT: u8 = 32;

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
    /// The words that differ between a line that was added and the one that it replaced.
    pub(crate) added_words: Style,
    pub(crate) removed_words: Style,
    pub(crate) heading: Style,
    pub(crate) link: Style,
    pub(crate) syntax: Syntax,
    /// Text that a search found.
    pub(crate) found: Style,
}

/// The kinds of token in code.
#[derive(Clone, Debug)]
pub(crate) struct Syntax {
    pub(crate) keyword: Style,
    pub(crate) string: Style,
    pub(crate) constant: Style,
    pub(crate) comment: Style,
    pub(crate) function: Style,
    pub(crate) class: Style,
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
        let muted = style(Role::Muted, text.dim());
        let warning = hue(Role::Warning, plain.yellow(), plain);
        let tint = |role, percent| {
            let colors = &chosen?.colors;
            depth.tint(
                *colors.get(&Role::Background)?,
                *colors.get(&role)?,
                percent,
            )
        };
        let change = |role, style: Style| match (tint(role, LINE_TINT), tint(role, WORD_TINT)) {
            (Some(line), Some(words)) => (style.bg(line), text.bg(words)),
            _ => (style, style.reversed()),
        };
        let (added, added_words) =
            change(Role::Added, hue(Role::Added, plain.green(), plain.bold()));
        let (removed, removed_words) =
            change(Role::Removed, hue(Role::Removed, plain.red(), plain.dim()));
        // A theme has no role for these, and the terminal's palette may clash with its background.
        let own_palette = |style, otherwise| match (depth, color(Role::Background)) {
            (Depth::Indexed | Depth::True, None) => style,
            _ => otherwise,
        };
        Self {
            depth,
            screen: Style {
                bg: color(Role::Background),
                ..text
            },
            text,
            strong: text.bold(),
            muted,
            accent,
            border: style(Role::Border, text.dim()),
            selected: accent.reversed().bold(),
            user: style(Role::User, text).bold(),
            reasoning: style(Role::Reasoning, text.dim()).italic(),
            success: hue(Role::Success, plain.green(), plain),
            warning,
            error: hue(Role::Error, plain.red(), plain.bold()),
            added,
            removed,
            added_words,
            removed_words,
            heading: accent.bold(),
            link: accent.underlined(),
            syntax: Syntax {
                keyword: hue(Role::Accent, plain.magenta(), plain.bold()),
                string: hue(Role::Success, plain.green(), plain),
                constant: warning,
                comment: muted.italic(),
                function: own_palette(plain.blue(), text.bold()),
                class: own_palette(plain.cyan(), warning),
            },
            found: warning.reversed(),
        }
    }

    pub(crate) fn has_colors(&self) -> bool {
        !matches!(self.depth, Depth::Monochrome)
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
