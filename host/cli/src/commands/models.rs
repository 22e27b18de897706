//! `agent models`.

use agent_runtime::{Options, Place, offers::Offers};
use anyhow::ensure;
use clap::Args;
use serde_json::json;

use crate::{Exit, output};

#[derive(Args)]
pub(crate) struct ModelsCommand {
    /// List this provider's alone
    provider: Option<String>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

impl ModelsCommand {
    pub(crate) async fn run(self, place: Place, options: Options) -> anyhow::Result<Exit> {
        let asking = Offers::load(place, options, self.provider.as_deref());
        let Offers {
            offers,
            current,
            hints,
        } = output::while_busy("Asking for the models".to_owned(), asking).await?;
        hints.iter().for_each(output::note);
        ensure!(
            !offers.is_empty(),
            "no provider is set up. Run `agent setup`"
        );

        let (mut rows, mut objects, mut exit) = (Vec::new(), Vec::new(), Exit::Success);
        for offer in offers {
            if let Some(problem) = offer.problem {
                output::note(format_args!("error: {problem}"));
                exit = Exit::Failure;
                continue;
            }
            for model in offer.models {
                let name = format!("{}:{}", offer.provider, model.id);
                let is_current = current.as_ref() == Some(&name);
                let mark = if is_current { "current" } else { "" };
                objects.push(json!({ "model": name, "current": is_current, "facts": model.facts }));
                rows.push([name, model.facts.summary(), mark.to_owned()]);
            }
        }
        match self.json {
            true => output::json(&objects)?,
            false => output::table(&rows)?,
        }
        Ok(exit)
    }
}
