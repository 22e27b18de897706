//! `agent trust` and `agent untrust`.

use agent_protocol::text::spelled_out;
use agent_runtime::{Place, settings::SettingsFile};
use anyhow::bail;

use crate::{Exit, output};

pub(crate) fn trust(place: &Place, yes: bool) -> anyhow::Result<Exit> {
    let mut files = SettingsFile::of_project(place)?;
    files.retain(|file| !file.is_trusted().unwrap_or(false));
    if files.is_empty() {
        output::line(format_args!(
            "Nothing in {} is waiting for trust.",
            place.root().display()
        ))?;
        return Ok(Exit::Success);
    }
    for file in &files {
        let values = file.values()?;
        output::line(format_args!("{} sets:", file.path().display()))?;
        for (key, value) in values {
            output::line(spelled_out(&format!("  {} = {value}", key.escape_debug())))?;
        }
    }
    approve("Trust exactly this?", yes)?;
    for file in &files {
        file.trust()?;
    }
    output::line("Trusted, until it changes.")?;
    Ok(Exit::Success)
}

pub(crate) fn untrust(place: &Place) -> anyhow::Result<Exit> {
    let root = place.root().display();
    if place.untrust_project()? {
        output::line(format_args!("Nothing in {root} is trusted any more."))?;
    } else {
        output::line(format_args!("Nothing in {root} was trusted."))?;
    }
    Ok(Exit::Success)
}

pub(super) fn approve(question: &str, yes: bool) -> anyhow::Result<()> {
    if !yes && !output::confirm(question)? {
        bail!("nothing was trusted. Answer y, or pass -y, to approve");
    }
    Ok(())
}
