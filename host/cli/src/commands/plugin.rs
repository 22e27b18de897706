//! `agent plugin`.

use std::time::Duration;

use agent_protocol::text::spelled_out;
use agent_runtime::{Place, plugins::Plugins};
use anyhow::ensure;
use clap::Subcommand;
use indicatif::ProgressBar;

use super::trust::approve;
use crate::{Exit, output};

#[derive(Subcommand)]
pub(crate) enum PluginCommand {
    /// See what a plugin may do, and approve exactly these bytes
    Trust {
        name: String,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Withdraw every approval of a plugin
    Untrust { name: String },
}

impl PluginCommand {
    pub(crate) async fn run(self, place: &Place) -> anyhow::Result<Exit> {
        let plugins = Plugins::new(place);
        match self {
            Self::Trust { name, yes } => {
                let review = compiling(&name, plugins.review(&name)).await?;
                output::line(spelled_out(&review.to_string()))?;
                approve("Trust it?", yes)?;
                review.approve()?;
                output::line(format_args!("Trusted `{name}`."))?;
            }
            Self::Untrust { name } => {
                ensure!(plugins.untrust(&name)?, "no plugin `{name}` is trusted");
                output::line(format_args!("`{name}` is no longer trusted."))?;
            }
        }
        Ok(Exit::Success)
    }
}

/// Shows a spinner, where there is a terminal, while `work` runs.
async fn compiling<T>(name: &str, work: impl Future<Output = T>) -> T {
    let spinner =
        ProgressBar::new_spinner().with_message(format!("Compiling {}", spelled_out(name)));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let result = work.await;
    spinner.finish_and_clear();
    result
}
