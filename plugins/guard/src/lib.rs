//! Has the user approve shell commands that could destroy work.
//!
//! It catches a model's mistakes. It is no sandbox, and a command can be disguised from it.

mod paths;
mod programs;
mod script;
mod shell;
#[cfg(test)]
mod tests;

use agent_plugin::{
    Plugin, Result,
    hook::{Reply, ToolCall},
    settings,
};
use regex_lite::Regex;
use serde::Deserialize;

#[derive(Deserialize)]
struct Settings {
    /// Regular expressions, each looked for in the whole command line.
    #[serde(default)]
    patterns: Vec<String>,
}

fn plugin() -> Plugin {
    Plugin::new().hook_for(&["bash"], check)
}

agent_plugin::export!(plugin);

fn check(call: ToolCall) -> Result<Reply<ToolCall>> {
    let patterns = patterns()?;
    let line = call.input["command"].as_str().unwrap_or_default();
    let danger = script::danger(line).or_else(|| {
        let pattern = patterns.iter().find(|pattern| pattern.is_match(line))?;
        Some(format!("matches your pattern `{pattern}`"))
    });
    Ok(match danger {
        Some(danger) => call.reply().ask(format!("This command {danger}.")),
        None => call.reply(),
    })
}

fn patterns() -> Result<Vec<Regex>> {
    const SETTING: &str = "`plugins.settings.guard.patterns`";
    let Settings { patterns } =
        settings::get().map_err(|_| format!("{SETTING} must be a list of regular expressions"))?;
    let compile = |pattern: &String| {
        Regex::new(pattern).map_err(|why| {
            format!("`{pattern}` is not a regular expression ({why}); correct it in {SETTING}")
        })
    };
    Ok(patterns.iter().map(compile).collect::<Result<_, _>>()?)
}
