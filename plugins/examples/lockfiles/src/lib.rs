//! A hook that blocks some calls of some tools.

use agent_plugin::{
    Plugin, Result,
    hook::{Reply, ToolCall},
};

const OWNERS: &[(&str, &str)] = &[
    ("Cargo.lock", "cargo"),
    ("go.sum", "go"),
    ("package-lock.json", "npm"),
    ("uv.lock", "uv"),
];

fn plugin() -> Plugin {
    Plugin::new().hook_for(&["write", "edit"], check)
}

agent_plugin::export!(plugin);

fn check(call: ToolCall) -> Result<Reply<ToolCall>> {
    let path = call.input["path"].as_str().unwrap_or_default();
    let name = path.rsplit('/').next().unwrap_or(path);
    let found = OWNERS
        .iter()
        .find(|(file, _)| file.eq_ignore_ascii_case(name));
    Ok(match found {
        Some((file, owner)) => call.reply().block(format!("Run {owner} to change {file}.")),
        None => call.reply(),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::plugin;

    #[test]
    fn only_a_lock_file_is_blocked() {
        let cases = [
            (
                "app/Cargo.lock",
                json!({ "block": "Run cargo to change Cargo.lock." }),
            ),
            ("app/Cargo.toml", json!({})),
        ];
        for (path, reply) in cases {
            let call = json!({ "tool": "edit", "input": { "path": path } });
            assert_eq!(plugin().fire_hook("tool_call", call), Ok(reply));
        }
    }
}
