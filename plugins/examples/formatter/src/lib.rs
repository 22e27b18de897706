//! A hook that runs a formatter on each file that the model changes.
//!
//! The host shows the model what the formatter changed, so the hook speaks only of a failure.

use std::path::Path;

use agent_plugin::{
    Plugin, Result,
    exec::Program,
    hook::{Reply, ToolResult},
};

/// Each must match a pattern under `exec` in the manifest.
const FORMATTERS: &[(&str, &[&str])] = &[
    ("rs", &["rustfmt", "--edition", "2024"]),
    ("go", &["gofmt", "-w"]),
    ("py", &["ruff", "format"]),
];

fn plugin() -> Plugin {
    Plugin::new().hook_for(&["write", "edit"], format)
}

agent_plugin::export!(plugin);

fn format(result: ToolResult) -> Result<Reply<ToolResult>> {
    let mut complaints = String::new();
    for path in &result.changed {
        let Some(formatter) = formatter_for(path) else {
            continue;
        };
        // Without `./`, a name that starts with a dash would be an option.
        let argument = Path::new(".").join(path).display().to_string();
        let output = Program::new([formatter, &[&argument]].concat()).run()?;
        if output.code != 0 {
            let message = String::from_utf8_lossy(&output.stderr);
            complaints += &format!(
                "\n\n{} cannot format {path}:\n{}",
                formatter[0],
                message.trim()
            );
        }
    }
    if complaints.is_empty() {
        return Ok(result.reply());
    }
    Ok(result.reply().output(result.output + &complaints))
}

fn formatter_for(path: &str) -> Option<&'static [&'static str]> {
    let extension = Path::new(path).extension()?;
    let found = FORMATTERS
        .iter()
        .find(|(it, _)| extension.eq_ignore_ascii_case(it));
    found.map(|(_, formatter)| *formatter)
}

#[cfg(test)]
mod tests {
    use agent_plugin::{exec::Output, testing::Host};
    use serde_json::{Value, json};

    use super::plugin;

    fn after_changing(path: &str) -> Value {
        Host::new().on_exec(|program| {
            Ok(match program.arguments.join(" ").as_str() {
                "gofmt -w ./-good.go" => Output::new(0, "", ""),
                _ => Output::new(2, "", "expected '}'\n"),
            })
        });
        let result = json!({ "tool": "write", "output": "Wrote it.", "changed": [path] });
        plugin().fire_hook("tool_result", result).unwrap()
    }

    #[test]
    fn the_result_changes_only_when_the_formatter_fails() {
        assert_eq!(after_changing("-good.go"), json!({}));
        assert_eq!(after_changing("notes.txt"), json!({}));
        let output = "Wrote it.\n\ngofmt cannot format bad.go:\nexpected '}'";
        assert_eq!(after_changing("bad.go"), json!({ "output": output }));
    }
}
