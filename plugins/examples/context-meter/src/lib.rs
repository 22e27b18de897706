//! A widget of styled spans, drawn from the plugin's context.

use agent_plugin::{
    Plugin, Result, context,
    theme::Role,
    widget::{Line, Slot, Span, Widget},
};

const CELLS: usize = 20;

fn plugin() -> Plugin {
    let widget = Widget::new(Slot::BelowPrompt, render);
    Plugin::new().widget("context-meter", "How full the window is.", widget)
}

agent_plugin::export!(plugin);

fn render() -> Result<Vec<Line>> {
    let Some(percent) = (context::tokens_used() * 100).checked_div(context::window()) else {
        return Ok(Vec::new());
    };
    let full = percent.min(100) as usize * CELLS / 100;
    let role = if percent < 75 {
        Role::Accent
    } else {
        Role::Warning
    };
    Ok(vec![vec![
        Span::new("█".repeat(full)).color(role),
        Span::new("░".repeat(CELLS - full)).color(Role::Border),
        Span::new(format!(" {percent}% of the window")).dim(),
    ]])
}

#[cfg(test)]
mod tests {
    use agent_plugin::{testing::Host, theme::Role, widget::Span};
    use serde_json::json;

    use super::plugin;

    #[test]
    fn a_nearly_full_window_is_a_warning() {
        Host::new().context(json!({ "tokens_used": 800, "window": 1000 }));
        let lines = plugin().render_widget("context-meter").unwrap();
        assert_eq!(lines[0][0], Span::new("█".repeat(16)).color(Role::Warning));
        assert_eq!(lines[0][2].text(), " 80% of the window");
    }

    #[test]
    fn it_is_hidden_while_there_is_no_model() {
        Host::new().context(json!({ "window": 0 }));
        assert_eq!(plugin().render_widget("context-meter"), Ok(Vec::new()));
    }
}
