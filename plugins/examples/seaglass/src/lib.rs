//! A theme with a logo. It sets no background, so the terminal's own shows.

use agent_plugin::{
    Plugin,
    theme::{Role, Theme},
};

fn plugin() -> Plugin {
    let theme = Theme::new()
        .color(Role::Accent, "#3fae9c")
        .color(Role::Border, "#5b8f88")
        .color(Role::User, "bright-cyan")
        .logo(&["  o ", "~~~~~  agent"]);
    Plugin::new().theme("seaglass", "Pale greens.", theme)
}

agent_plugin::export!(plugin);

#[cfg(test)]
mod tests {
    use super::plugin;

    #[test]
    fn it_leaves_the_background_to_the_terminal() {
        let colors = &plugin().listing()["themes"]["seaglass"]["colors"];
        assert!(colors["accent"].is_string() && colors["background"].is_null());
    }
}
