//! The parts of `agent plugin` that deal with marketplaces.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use agent_runtime::plugins::{
    Origin, Plugins,
    market::{Drift, Hit, Market, Offer, Plan},
};
use anyhow::bail;
use clap::{Args, Subcommand};

use super::configure;
use crate::{Exit, commands::trust, output, progress::Meter, prompts};

#[derive(Subcommand)]
pub(crate) enum SharingCommand {
    /// Search the marketplaces, as of their last fetch
    Search {
        query: Vec<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// See what a plugin may do, and install and trust exactly these bytes
    Install {
        #[arg(value_name = "NAME[@MARKETPLACE]|GIT-URL|DIR")]
        plugin: String,
        /// Install it in this project, and record it in .agent/plugins.lock
        #[arg(long)]
        project: bool,
        #[command(flatten)]
        consent: Consent,
    },
    /// Fetch, and update one plugin or all
    Update {
        name: Option<String>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Make this project's plugins exactly those in .agent/plugins.lock
    Sync {
        #[command(flatten)]
        consent: Consent,
    },
    /// Go back to the version that the last update replaced
    Restore(Named),
    /// Remove a plugin, with its approvals and secrets
    Remove(Named),
    /// Push a plugin to a new branch of a marketplace, and open a pull request
    Publish {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Which one, if you have added several
        #[arg(long, value_name = "NAME")]
        marketplace: Option<String>,
        /// Push to this fork of the marketplace
        #[arg(long, value_name = "GIT-URL")]
        fork: Option<String>,
        /// Do not ask, even on a terminal
        #[arg(short, long)]
        yes: bool,
    },
}

#[derive(Args, Clone, Copy)]
pub(crate) struct Consent {
    /// Do not ask; an update's wider capabilities, and any in a lock, are still refused
    #[arg(short, long)]
    yes: bool,
    /// Let -y accept those too
    #[arg(long)]
    accept_capabilities: bool,
}

#[derive(Args)]
pub(crate) struct Named {
    name: String,
    /// The project's, where you have one of that name too
    #[arg(long)]
    project: bool,
}

struct Errand<'a> {
    plugins: &'a Plugins,
    market: Market<'a>,
    meter: Meter,
}

impl SharingCommand {
    pub(super) async fn run(self, plugins: &Plugins) -> anyhow::Result<Exit> {
        let meter = Meter::default();
        let errand = Errand {
            market: meter.market(plugins),
            plugins,
            meter,
        };
        match self {
            Self::Search { query, json } => errand.search(&query.join(" "), json).await?,
            Self::Install {
                plugin,
                project,
                consent,
            } => {
                let origin = if project {
                    Origin::Project
                } else {
                    Origin::User
                };
                let plan = errand.market.install(&plugin, origin);
                errand.carry_out(plan, consent).await?;
            }
            Self::Update { name, consent } => return errand.update(name, consent).await,
            Self::Sync { consent } => return errand.sync(consent).await,
            Self::Restore(Named { name, project }) => {
                let slots = plugins.slots_named(&name, project).await?;
                output::line(errand.market.restore(&slots[0]).await?)?;
            }
            Self::Remove(Named { name, project }) => {
                output::line(plugins.remove_named(&name, project).await?)?;
            }
            Self::Publish {
                folder,
                marketplace,
                fork,
                yes,
            } => errand.publish(&folder, marketplace, fork, yes).await?,
        }
        Ok(Exit::Success)
    }
}

impl Errand<'_> {
    async fn search(&self, query: &str, json: bool) -> anyhow::Result<()> {
        let (hits, warnings) = self.market.search(query).await?;
        output::warnings(&warnings);
        if json {
            return Ok(output::json(&hits)?);
        }
        if hits.is_empty() {
            output::note("Nothing matches. Try fewer words, or `agent marketplace update`.");
            return Ok(());
        }
        let heading = [
            "PLUGIN",
            "VERSION",
            "KINDS",
            "CAPABILITIES",
            "STATE",
            "ABOUT",
        ];
        let heading = io::stdout()
            .is_terminal()
            .then(|| heading.map(str::to_owned));
        let rows = heading.into_iter().chain(hits.iter().map(Hit::row));
        Ok(output::fitted_table(&Vec::from_iter(rows))?)
    }

    async fn update(&self, name: Option<String>, consent: Consent) -> anyhow::Result<Exit> {
        let mut slots = match &name {
            Some(name) => self.plugins.slots_named(name, false).await?,
            None => self.plugins.slots().await?,
        };
        slots.retain(|slot| name.is_some() || self.market.has_source(slot));
        if slots.is_empty() {
            output::line("No plugin was installed from a source, so none can be updated.")?;
        }
        let mut exit = Exit::Success;
        for slot in &slots {
            if let Err(error) = self.carry_out(self.market.update(slot), consent).await {
                exit = crate::report(&error);
            }
        }
        Ok(exit)
    }

    async fn sync(&self, consent: Consent) -> anyhow::Result<Exit> {
        let Some(drift) = self.plugins.drift().await? else {
            output::line("This project has no .agent/plugins.lock, so there is nothing to sync.")?;
            return Ok(Exit::Success);
        };
        let mut exit = Exit::Success;
        for drift in drift {
            if let Err(error) = self.mend(drift, consent).await {
                exit = crate::report(&error);
            }
        }
        if exit == Exit::Success {
            output::line("The plugins match the lock.")?;
        }
        Ok(exit)
    }

    async fn mend(&self, drift: Drift, consent: Consent) -> anyhow::Result<()> {
        match drift {
            Drift::Locked(name, pin) => {
                self.carry_out(self.market.sync(&name, &pin), consent).await
            }
            Drift::Dropped(slot) => {
                let question = format!("Remove `{}`, which the lock no longer has?", slot.name);
                if !consent.yes && !prompts::confirm(&question)? {
                    bail!("`{}` stays. Answer y, or pass -y, to remove it", slot.name);
                }
                Ok(output::line(self.plugins.empty(&slot)?)?)
            }
        }
    }

    async fn carry_out(
        &self,
        plan: impl Future<Output = Result<Plan, agent_runtime::Error>>,
        consent: Consent,
    ) -> anyhow::Result<()> {
        let mut offer = match self.meter.during(plan).await? {
            Plan::Offer(offer) => offer,
            Plan::Settled(sentence) => return Ok(output::line(sentence)?),
        };
        output::line(format_args!("{}\n", offer.text()))?;
        consent.obtain(&offer)?;
        if !consent.yes && !offer.unset.is_empty() {
            let mut plugin = self.market.configurable(&offer)?;
            configure::ask_for_settings(&mut plugin)?;
            self.market.reconsider(&mut offer, &plugin);
        }
        output::line(self.market.accept(&offer).await?)?;
        if consent.yes {
            output::warnings(self.market.what_it_lacks(&offer).as_slice());
        } else {
            configure::ask_for_missing_secrets(&self.market.configurable(&offer)?)?;
        }
        trust::decide_on_programs(offer.programs(), offer.name(), consent.yes)
    }

    async fn publish(
        &self,
        folder: &Path,
        marketplace: Option<String>,
        fork: Option<String>,
        yes: bool,
    ) -> anyhow::Result<()> {
        let package = self.market.read_plugin(folder)?;
        let publication = self
            .market
            .publication(package, marketplace.as_deref(), fork.as_deref());
        let publication = self.meter.during(publication).await?;
        output::line(format_args!("{}\n", publication.text))?;
        if !yes && io::stdin().is_terminal() && !prompts::confirm("Publish these files?")? {
            bail!("nothing was published");
        }
        let published = self.market.publish(&publication);
        Ok(output::line(self.meter.during(published).await?)?)
    }
}

impl Consent {
    fn obtain(self, offer: &Offer) -> anyhow::Result<()> {
        let name = offer.name();
        if !self.yes && !prompts::confirm(&offer.question)? {
            bail!("`{name}` was not approved, and nothing changed. Answer y, or pass -y");
        }
        if self.yes && !self.accept_capabilities && !offer.wider.is_empty() {
            bail!(
                "nothing changed, since -y does not accept that `{name}` {}. Run this again \
                 without -y to decide, or add --accept-capabilities",
                offer.wider.join("; ")
            );
        }
        Ok(())
    }
}
