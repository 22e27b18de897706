//! A command with completion and a key, which asks the user and puts a draft in the prompt.

use agent_plugin::{Plugin, Result, command::Command, store::Store, ui};

fn plugin() -> Plugin {
    let description = "Put a saved prompt in the editor; or save one, with NAME TEXT.";
    let command = Command::new(run).complete(names).key("alt+s");
    Plugin::new().command("snippet", description, command)
}

agent_plugin::export!(plugin);

fn run(arguments: &str) -> Result<String> {
    let arguments = arguments.trim();
    if let Some((name, text)) = arguments.split_once(char::is_whitespace) {
        Store::User.set(name, text.trim())?;
        return Ok(format!("Saved {name}."));
    }
    let names = names(arguments)?;
    let chosen = match names.first() {
        None => return Err("no such snippet; save one with /snippet NAME TEXT".into()),
        Some(first) if first == arguments => Some(0),
        Some(_) => ui::select("Which snippet?", &names)?,
    };
    if let Some(index) = chosen {
        let text: Option<String> = Store::User.get(&names[index])?;
        ui::draft(&text.unwrap_or_default())?;
    }
    Ok(String::new())
}

fn names(typed: &str) -> Result<Vec<String>> {
    let mut names = Store::User.keys()?;
    names.retain(|name| name.starts_with(typed));
    Ok(names)
}

#[cfg(test)]
mod tests {
    use agent_plugin::testing::{Effect, Host};

    use super::plugin;

    #[test]
    fn a_saved_prompt_is_completed_and_drafted() {
        let (host, plugin) = (Host::new(), plugin());
        plugin
            .run_command("snippet", "review Review my changes.")
            .unwrap();
        plugin
            .run_command("snippet", "test Run the tests.")
            .unwrap();
        assert_eq!(plugin.complete_command("snippet", "r").unwrap(), ["review"]);
        plugin.run_command("snippet", "review").unwrap();
        host.answer(1);
        plugin.run_command("snippet", "").unwrap();
        let expected = [
            Effect::Draft("Review my changes.".into()),
            Effect::Question("Which snippet?".into()),
            Effect::Draft("Run the tests.".into()),
        ];
        assert_eq!(host.effects(), expected);
    }
}
