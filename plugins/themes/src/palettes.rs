//! The colours and the logo of each theme.

use agent_plugin::theme::Role::{self, *};

pub(crate) struct Palette {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) colors: [(Role, &'static str); 12],
    pub(crate) logo: &'static [&'static str],
}

#[rustfmt::skip]
pub(crate) const PALETTES: &[Palette] = &[
    Palette {
        name: "dark",
        description: "Soft white on charcoal, with a blue accent.",
        colors: [
            (Background, "#16181d"), (Text, "#e2e5ec"), (Muted, "#9299a8"),
            (Accent, "#6cb2ff"), (Border, "#454b59"), (User, "#f3d9a4"),
            (Reasoning, "#a79fc9"), (Success, "#7fd18f"), (Warning, "#f0bd5c"),
            (Error, "#ff8080"), (Added, "#7fd18f"), (Removed, "#ff8f8f"),
        ],
        logo: &[
            "╭─╮╭─╮╭─╮╭╮╷╶┬╴",
            "├─┤│╶╮├╴ │││ │",
            "╵ ╵╰─╯╰─╯╵╰╯ ╵",
        ],
    },
    Palette {
        name: "light",
        description: "Ink on white, with a blue accent.",
        colors: [
            (Background, "#fbfbfc"), (Text, "#20242c"), (Muted, "#5f6775"),
            (Accent, "#0b5cc4"), (Border, "#b9bfca"), (User, "#6b3d00"),
            (Reasoning, "#65589a"), (Success, "#17702f"), (Warning, "#8a5700"),
            (Error, "#bd2130"), (Added, "#17702f"), (Removed, "#b02a37"),
        ],
        logo: &[
            "╭─╮╭─╮╭─╮╭╮╷╶┬╴",
            "├─┤│╶╮├╴ │││ │",
            "╵ ╵╰─╯╰─╯╵╰╯ ╵",
        ],
    },
    Palette {
        name: "ember",
        description: "Warm oranges on a dark brown.",
        colors: [
            (Background, "#1e1613"), (Text, "#f1e2d3"), (Muted, "#ab9585"),
            (Accent, "#ff9a4d"), (Border, "#5a463b"), (User, "#ffd9a0"),
            (Reasoning, "#c7a0a0"), (Success, "#b0cc72"), (Warning, "#f5cb5c"),
            (Error, "#ff7a70"), (Added, "#b0cc72"), (Removed, "#ff8f85"),
        ],
        logo: &[
            r"  ) (",
            r"( ) )  agent",
            r" \_/",
        ],
    },
    Palette {
        name: "fjord",
        description: "Cool greens and blues on deep water.",
        colors: [
            (Background, "#0d1b24"), (Text, "#d9e8ee"), (Muted, "#87a1ad"),
            (Accent, "#55d0d9"), (Border, "#34505e"), (User, "#b8dcff"),
            (Reasoning, "#9aa8d6"), (Success, "#78d6a3"), (Warning, "#ecc774"),
            (Error, "#ff8a8f"), (Added, "#78d6a3"), (Removed, "#ff979b"),
        ],
        logo: &[
            r"  /\  /\",
            r" /  \/  \  agent",
            r"~~~~~~~~~~",
        ],
    },
    Palette {
        name: "moss",
        description: "Quiet greens on a forest floor.",
        colors: [
            (Background, "#151c16"), (Text, "#dfe7d5"), (Muted, "#93a38c"),
            (Accent, "#a5d46a"), (Border, "#41523f"), (User, "#eadfa8"),
            (Reasoning, "#9db8b2"), (Success, "#7ed69a"), (Warning, "#e8bf62"),
            (Error, "#f58c78"), (Added, "#7ed69a"), (Removed, "#f59886"),
        ],
        logo: &[
            r" \|/ \|/",
            r"  |   |  agent",
            r"─────────",
        ],
    },
    Palette {
        name: "dusk",
        description: "Pink and violet on an evening sky.",
        colors: [
            (Background, "#1c1729"), (Text, "#e9e2f5"), (Muted, "#a095bb"),
            (Accent, "#ef92d0"), (Border, "#4e4468"), (User, "#ffd3b0"),
            (Reasoning, "#9fb0e8"), (Success, "#86d9b0"), (Warning, "#f4c873"),
            (Error, "#ff8593"), (Added, "#86d9b0"), (Removed, "#ff94a0"),
        ],
        logo: &[
            r" .  *   .",
            r"   ,-.   agent",
            r"__/   \__",
        ],
    },
    Palette {
        name: "paper",
        description: "Brown ink on cream.",
        colors: [
            (Background, "#f7f1e3"), (Text, "#332b20"), (Muted, "#6c614f"),
            (Accent, "#9c3f12"), (Border, "#c2b69b"), (User, "#1f4e6b"),
            (Reasoning, "#6d5680"), (Success, "#37691f"), (Warning, "#7f5600"),
            (Error, "#ad2424"), (Added, "#37691f"), (Removed, "#a62e2e"),
        ],
        logo: &[
            "┌───╮",
            "│ ≡ │ agent",
            "└───┘",
        ],
    },
    Palette {
        name: "contrast",
        description: "Bright colours on black, for the greatest legibility.",
        colors: [
            (Background, "#000000"), (Text, "#ffffff"), (Muted, "#c4c4c4"),
            (Accent, "#4de1ff"), (Border, "#9a9a9a"), (User, "#ffff8c"),
            (Reasoning, "#d9c4ff"), (Success, "#5cff85"), (Warning, "#ffd23f"),
            (Error, "#ff9494"), (Added, "#5cff85"), (Removed, "#ff9494"),
        ],
        logo: &[
            "█▀█ █▀▀ █▀▀ █▄ █ ▀█▀",
            "█▀█ █▄█ ██▄ █ ▀█  █",
        ],
    },
];
