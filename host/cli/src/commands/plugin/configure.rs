//! `agent plugin configure`.

use agent_runtime::{
    Error,
    plugins::{Configurable, Origin, Plugins},
};

use crate::{output, prompts};

/// Asks for each setting, unless some are `given`, and then for each secret.
pub(super) async fn run(plugins: &Plugins, target: &str, given: &[String]) -> anyhow::Result<()> {
    let mut plugin = plugins.configurable(target).await?;
    for assignment in given {
        let malformed =
            || Error::Usage(format!("`{assignment}` is not a setting. Write KEY=VALUE"));
        let (key, value) = assignment.split_once('=').ok_or_else(malformed)?;
        plugin.set(key, value)?;
    }
    if given.is_empty() {
        ask_for_settings(&mut plugin)?;
    }
    for (name, host, is_set) in plugin.secrets()? {
        if !is_set || given.is_empty() {
            ask_for_secret(&plugin, &name, &host, is_set)?;
        }
    }

    let name = plugin.name();
    if let Some((key, _)) = plugin.settings().iter().find(|(_, value)| value.is_null()) {
        anyhow::bail!(
            "`{key}` still needs a value. Run `agent plugin configure {target} {key}=VALUE`"
        );
    }
    output::line(format_args!("`{name}` is configured."))?;
    if plugins
        .awaiting_approval(&[Origin::User, Origin::Project])
        .await?
        .iter()
        .any(|waiting| waiting == name)
    {
        output::line(format_args!(
            "To approve it as it is now, run `agent plugin trust {name}`."
        ))?;
    }
    Ok(())
}

pub(super) fn ask_for_missing_secrets(plugin: &Configurable<'_>) -> anyhow::Result<()> {
    let mut missing = plugin.secrets()?.into_iter().filter(|(.., is_set)| !is_set);
    missing.try_for_each(|(name, host, _)| ask_for_secret(plugin, &name, &host, false))
}

fn ask_for_secret(
    plugin: &Configurable<'_>,
    name: &str,
    host: &str,
    is_set: bool,
) -> anyhow::Result<()> {
    let keep = if is_set { " [Enter keeps it]" } else { "" };
    match prompts::secret(&format!("{name}, which is sent only to {host}{keep}:"))? {
        Some(value) => plugin.save_secret(name, value)?,
        None if is_set => {}
        None => output::note(format_args!(
            "warning: {name} is not saved, so it must be in the environment."
        )),
    }
    Ok(())
}

pub(super) fn ask_for_settings(plugin: &mut Configurable<'_>) -> anyhow::Result<()> {
    for (key, value) in plugin.settings() {
        let current = if value.is_null() {
            "needed".to_owned()
        } else {
            format!("{:.100}", value.to_string())
        };
        if let Some(answer) = prompts::line(&format!("{key} [{current}]:"))? {
            plugin.set(&key, &answer)?;
        }
    }
    Ok(())
}
