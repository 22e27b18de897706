//! The variables that SessionStart hooks write to `CLAUDE_ENV_FILE`.

use super::*;
use crate::{assert_contains, support::Run};

const SHOW: &str = r#"echo "$A|$B|${PATH%%:*}|${GONE-unset}|${OPENAI_API_KEY-hidden}""#;

fn exporting(lines: &str) -> Project {
    let hook = r#"echo "$CLAUDE_ENV_FILE" >"$HOME/named"; cat "$HOME/lines" >>"$CLAUDE_ENV_FILE""#;
    let project = hooked("SessionStart", "", hook);
    project.write(project.user.join("lines"), lines);
    project
}

#[test]
fn exported_variables_reach_commands_but_no_providers_key_does() {
    let project = exporting(
        "set -u\r\nexport A='é\nx=y'\r\nB=$(echo 2)\nexport PATH=\"/new bin:$PATH\"\nunset GONE\n\
         echo noise\nexport OPENAI_API_KEY=k\nfalse",
    );
    let server = runs(SHOW);
    let mut command = project.command_for(&server, &["-y", "-p", "Go."]);
    Run::of(command.env("GONE", "1")).success();
    let results = server.last_request().tool_results();
    assert_eq!(results[0].trim(), "é\nx=y|2|/new bin|unset|hidden");
    assert!(!project.exists(project.read(project.user.join("named")).trim()));
}

#[test]
fn lines_that_do_not_run_to_their_end_set_nothing_and_give_a_warning() {
    for (lines, cause) in [
        ("export A=1\nexport B='2", "unexpected EOF"),
        ("export A=1\nexit", "its lines end the shell"),
    ] {
        let (project, server) = (exporting(lines), runs(SHOW));
        let run = project.turn(&server, &["-y"]).success();
        assert_contains!(run.stderr, "CLAUDE_ENV_FILE was passed over");
        assert_contains!(run.stderr, cause);
        assert!(server.last_request().tool_results()[0].starts_with("||"));
    }
}

#[test]
fn the_sandbox_takes_exported_variables_less_secrets() {
    let Some(project) = crate::support::sandboxed() else {
        return;
    };
    let hook = r#"echo 'export A=1 DB_PASSWORD=2' >>"$CLAUDE_ENV_FILE""#;
    project.settings(&json!({ "hooks": { "SessionStart": group("", hook) } }));
    let shown = project.bash(&["--mode", "auto"], "echo $AGENT_SANDBOX,$A,$DB_PASSWORD");
    assert_eq!(shown.trim(), "1,1,");
}
