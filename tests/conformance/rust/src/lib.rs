//! The conformance plugin, in Rust.

use agent_plugin::{
    Plugin, Result,
    command::Command,
    hook::{Reply, ToolCall},
    settings,
    store::Store,
    workspace,
};
use schemars::JsonSchema;
use serde::Deserialize;

fn plugin() -> Plugin {
    let hello = Command::new(|arguments| Ok(format!("Hello, {arguments}")));
    Plugin::new()
        .tool("greet", "Greet someone.", greet)
        .tool("fail", "Fail.", fail)
        .tool("copy", "Copy a file.", copy)
        .tool("count", "Count the calls.", count)
        .command("hello", "Say hello.", hello)
        .hook_for(&["bash"], screen)
}

agent_plugin::export!(plugin);

#[derive(Deserialize)]
struct Settings {
    greeting: String,
}

#[derive(Deserialize, JsonSchema)]
struct Greet {
    name: String,
}

fn greet(input: Greet) -> Result<String> {
    let Settings { greeting } = settings::get()?;
    Ok(format!("{greeting}, {}!", input.name))
}

#[derive(Deserialize, JsonSchema)]
struct Fail {
    message: String,
}

fn fail(input: Fail) -> Result<String> {
    Err(input.message.into())
}

#[derive(Deserialize, JsonSchema)]
struct Paths {
    from: String,
    to: String,
}

fn copy(paths: Paths) -> Result<&'static str> {
    workspace::write(&paths.to, workspace::read(&paths.from)?)?;
    Ok("Copied.")
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

fn count(_: Nothing) -> Result<String> {
    let sum = Store::Project.get::<u64>("count")?.unwrap_or(0) + 1;
    Store::Project.set("count", &sum)?;
    Ok(sum.to_string())
}

fn screen(call: ToolCall) -> Result<Reply<ToolCall>> {
    let command = call.input["command"].as_str().unwrap_or_default();
    Ok(if command.contains("--force") {
        call.reply().block("No force pushes.")
    } else {
        call.reply()
    })
}
