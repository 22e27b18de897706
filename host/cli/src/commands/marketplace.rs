//! `agent marketplace`.

use agent_runtime::{
    Options, Place,
    plugins::{Plugins, market::Overview},
};
use clap::Subcommand;

use crate::{Exit, output, progress::Meter};

#[derive(Subcommand)]
pub(crate) enum MarketplaceCommand {
    /// Add a git repository or a folder of plugins; #REF after it names a branch, tag or commit
    Add {
        #[arg(value_name = "GIT-URL|OWNER/REPO|DIR")]
        source: String,
        /// What to call it; the default is the last part of its address
        #[arg(long)]
        name: Option<String>,
    },
    /// List the marketplaces, as of their last fetch
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Fetch one marketplace, or all
    Update { name: Option<String> },
    /// Remove a marketplace; the plugins that came from it stay
    Remove { name: String },
}

impl MarketplaceCommand {
    pub(crate) async fn run(self, place: Place, options: Options) -> anyhow::Result<Exit> {
        let plugins = Plugins::new(place, options);
        let meter = Meter::default();
        let market = meter.market(&plugins);
        let mut exit = Exit::Success;
        match self {
            Self::Add { source, name } => {
                let added = meter.during(market.add(&source, name.as_deref())).await?;
                report("Added. ", &added)?;
            }
            Self::List { json: true } => output::json(&market.overviews().await?)?,
            Self::List { json: false } => list(&market.overviews().await?)?,
            Self::Update { name } => {
                let names = name.map_or_else(|| market.marketplace_names(), |it| Ok(vec![it]))?;
                if names.is_empty() {
                    list(&[])?;
                }
                for name in names {
                    match meter.during(market.refresh(&name)).await {
                        Ok(overview) => report("", &overview)?,
                        Err(error) => exit = crate::report(&error.into()),
                    }
                }
            }
            Self::Remove { name } => {
                market.forget(&name)?;
                output::line(format_args!(
                    "Removed `{name}`. Its plugins stay installed."
                ))?;
            }
        }
        Ok(exit)
    }
}

fn report(opening: &str, overview: &Overview) -> std::io::Result<()> {
    output::warnings(&overview.problems);
    if overview.plugins == 0 {
        let place = if overview.commit.is_some() {
            "committed in"
        } else {
            "in"
        };
        output::warnings(&[format!("No plugin.json is {place} its first three levels.")]);
    }
    output::line(format_args!("{opening}{}.", overview.summary()))
}

fn list(overviews: &[Overview]) -> std::io::Result<()> {
    if overviews.is_empty() {
        output::note("No marketplace is added. Add one with `agent marketplace add`.");
    }
    let rows = overviews.iter().map(|it| {
        let commit = it.commit.as_deref().unwrap_or("-");
        let plugins = match it.plugins {
            0 => it.problems.first().cloned().unwrap_or("no plugins".into()),
            1 => "1 plugin".to_owned(),
            count => format!("{count} plugins"),
        };
        [
            it.name.clone(),
            it.source.clone(),
            format!("{commit:.12}"),
            plugins,
        ]
    });
    output::table(&Vec::from_iter(rows))
}
