//! A status segment that polls the branch's CI.
//!
//! `gh` needs the network and the user's login, so the manifest asks to run it unsandboxed.

use std::time::Duration;

use agent_plugin::{
    Plugin, Result, context,
    exec::Program,
    theme::Role,
    widget::{Line, Slot, Span, Widget},
};
use serde::Deserialize;

#[derive(Deserialize)]
struct Run {
    status: String,
    conclusion: Option<String>,
}

fn plugin() -> Plugin {
    let widget = Widget::new(Slot::Status, render).every(Duration::from_secs(30));
    Plugin::new().widget("ci-status", "The branch's latest CI run.", widget)
}

agent_plugin::export!(plugin);

/// After an error, such as a lost connection, the host keeps the last view and marks it as stale.
fn render() -> Result<Vec<Line>> {
    let Some(branch) = context::branch() else {
        return Ok(Vec::new());
    };
    let branch = format!("--branch={branch}");
    let gh = Program::new([
        "gh",
        "run",
        "list",
        &branch,
        "--limit=1",
        "--json=status,conclusion",
    ]);
    let runs: Vec<Run> = serde_json::from_str(&gh.read()?)?;
    Ok(runs.iter().map(line).collect())
}

fn line(run: &Run) -> Line {
    let (text, role) = match (run.status.as_str(), run.conclusion.as_deref()) {
        ("completed", Some("success")) => ("passed", Role::Success),
        ("completed", Some(other @ ("cancelled" | "skipped" | "neutral"))) => (other, Role::Muted),
        ("completed", _) => ("failed", Role::Error),
        _ => ("running", Role::Warning),
    };
    vec![Span::new(format!("CI {text}")).color(role)]
}

#[cfg(test)]
mod tests {
    use agent_plugin::{exec::Output, testing::Host, theme::Role, widget::Span};
    use serde_json::json;

    use super::plugin;

    #[test]
    fn the_latest_run_of_the_branch_is_shown() {
        let cases = [
            ("completed", "success", "CI passed", Role::Success),
            ("completed", "timed_out", "CI failed", Role::Error),
            ("queued", "", "CI running", Role::Warning),
        ];
        for (status, conclusion, text, role) in cases {
            Host::new()
                .context(json!({ "branch": "fix" }))
                .on_exec(move |gh| {
                    assert_eq!(gh.arguments[3], "--branch=fix");
                    let runs = json!([{ "status": status, "conclusion": conclusion }]);
                    Ok(Output::new(0, runs.to_string(), ""))
                });
            let lines = plugin().render_widget("ci-status").unwrap();
            assert_eq!(lines, [[Span::new(text).color(role)]]);
        }
    }

    #[test]
    fn a_failure_has_the_programs_own_message() {
        let host = Host::new().context(json!({ "branch": "fix" }));
        host.on_exec(|_| Ok(Output::new(4, "", "Please log in.\n")));
        let error = plugin().render_widget("ci-status").unwrap_err();
        assert_eq!(error, "gh exited with status 4: Please log in.");
    }
}
