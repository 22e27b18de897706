//! `agent trust`, `agent untrust` and `agent plugin trust`.

use agent_runtime::{
    Options, Place,
    plugins::{Origin, Plugins, Review},
    settings::SettingsFile,
};

use crate::{Exit, output, prompts};

/// The settings come first, since they may name a plugin's host.
pub(crate) async fn trust(place: Place, yes: bool) -> anyhow::Result<Exit> {
    let root = place.root().display().to_string();
    output::warnings(SettingsFile::servers_warning(&place).as_slice());
    let plugins = Plugins::new(place, Options::default());
    let mut outcomes = Vec::new();
    // A script trusts once, perhaps before the model has written the project's first file.
    for review in plugins.review_settings(yes)? {
        outcomes.push(decide(&review, yes)?);
    }
    for name in plugins.awaiting_approval(&[Origin::Project]).await? {
        outcomes.push(
            trust_plugin(&plugins, &name, yes)
                .await
                .unwrap_or_else(|error| crate::report(&error)),
        );
    }
    if outcomes.is_empty() {
        output::line(format_args!("Nothing in {root} is waiting for trust."))?;
    }
    Ok(outcomes
        .into_iter()
        .find(|&exit| exit != Exit::Success)
        .unwrap_or(Exit::Success))
}

pub(super) async fn trust_plugin(
    plugins: &Plugins,
    target: &str,
    yes: bool,
) -> anyhow::Result<Exit> {
    let review = output::while_busy(format!("Compiling {target}"), plugins.review(target)).await?;
    let exit = decide(&review, yes)?;
    if exit == Exit::Success {
        decide_on_programs(review.of_programs(), target, yes)?;
    }
    // This also notes what the plugin adds, so that the next start need not run it.
    plugins.awaiting_approval(&[]).await?;
    Ok(exit)
}

/// `-y` never approves these.
pub(super) fn decide_on_programs(
    review: Option<Review>,
    plugin: &str,
    yes: bool,
) -> anyhow::Result<()> {
    let Some(review) = review else {
        return Ok(());
    };
    if !yes {
        output::line(format_args!("\n{}\n", review.text))?;
        if prompts::confirm(&format!("Trust {}?", review.subject))? {
            output::warnings(review.approve()?.as_slice());
            return Ok(output::line(format_args!("Trusted {}.", review.subject))?);
        }
    }
    Ok(output::line(format_args!(
        "Its native programs stay off. To review them, run `agent plugin trust {plugin}`."
    ))?)
}

fn decide(review: &Review, yes: bool) -> anyhow::Result<Exit> {
    let subject = &review.subject;
    output::line(format_args!("{}\n", review.text))?;
    if !yes && !prompts::confirm(&format!("Trust {subject}?"))? {
        output::note(format_args!(
            "Did not trust {subject}. Answer y, or pass -y, to approve it."
        ));
        return Ok(Exit::Failure);
    }
    output::warnings(review.approve()?.as_slice());
    let extent = match review.is_exact() {
        true => ", exactly as it is now",
        false => "",
    };
    output::line(format_args!("Trusted {subject}{extent}."))?;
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
