//! A plugin for `agent`.

use agent_plugin::{Plugin, Result};

fn plugin() -> Plugin {
    Plugin::new().tool("greet", "Greet someone by name.", greet)
}

agent_plugin::export!(plugin);

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Greet {
    /// Who to greet.
    name: String,
}

fn greet(input: Greet) -> Result<String> {
    Ok(format!("Hello, {}!", input.name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::plugin;

    #[test]
    fn it_greets_by_name() {
        let output = plugin().call_tool("greet", json!({ "name": "Ada" }));
        assert_eq!(output.unwrap().text(), "Hello, Ada!");
    }
}
