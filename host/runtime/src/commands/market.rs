//! The marketplaces' part of `/plugins`, and `/sync`.

use std::{collections::BTreeMap, convert::Infallible, sync::Arc};

use agent_core::{Session, Source};
use agent_protocol::{Answer, Choice, Choices, Expected, Level, Request};
use tokio::sync::mpsc::WeakUnboundedSender;

use super::{Pick, Run};
use crate::{
    Error,
    plugins::{
        Origin,
        market::{Drift, Hit, Market, Plan, Progress},
    },
    reload::Loader,
};

const EVERYTHING: &str = "everything";

/// The rows of `/plugins` that are no plugin.
#[derive(Clone, Copy)]
pub(super) enum Errand {
    Browse,
    Update,
    Remove,
    AddMarketplace,
}

impl Errand {
    pub(super) const ALL: [Self; 4] = [
        Self::Browse,
        Self::Update,
        Self::Remove,
        Self::AddMarketplace,
    ];

    pub(super) fn choice(self) -> Choice {
        let (label, detail) = match self {
            Self::Browse => ("Browse…", "Find plugins by kind, and tick those to install"),
            Self::Update => ("Update…", "Fetch, and tick the plugins to update"),
            Self::Remove => ("Remove…", "Tick the plugins to remove"),
            Self::AddMarketplace => ("Add a marketplace…", "A git URL, owner/repo or a folder"),
        };
        Choice::new(label, detail)
    }
}

impl<'a> Run<'a> {
    pub(super) async fn run_errand(&self, errand: Errand) -> Result<String, Error> {
        let market = self.market();
        let outcomes = match errand {
            Errand::Browse => self.browse(&market).await?,
            Errand::Update => self.update(&market).await?,
            Errand::Remove => self.remove().await?,
            Errand::AddMarketplace => self.add_marketplace(&market).await?,
        };
        self.conclude(outcomes).await
    }

    pub(super) async fn sync(&self) -> Result<String, Error> {
        if !self.session.attended() {
            return Err(Error::usage(
                "That needs a person. Run `agent plugin sync`.",
            ));
        }
        let (plugins, market) = (&self.loader.plugins, self.market());
        let Some(drift) = plugins.drift().await? else {
            return Ok("This project has no .agent/plugins.lock.".to_owned());
        };
        if drift.is_empty() {
            return Ok("The plugins match the lock.".to_owned());
        }
        let mut outcomes = Vec::new();
        for drift in drift {
            outcomes.push(match drift {
                Drift::Locked(name, pin) => {
                    self.carry_out(&market, market.sync(&name, &pin).await)
                        .await
                }
                Drift::Dropped(slot) => {
                    let question = format!("Remove `{}`, which the lock no longer has?", slot.name);
                    match self.ask(question, Expected::Yes).await {
                        Some(Answer::Yes) => plugins.empty(&slot),
                        _ => Ok(format!("Kept `{}`.", slot.name)),
                    }
                }
            });
        }
        self.conclude(outcomes).await
    }

    fn market(&self) -> Market<'a> {
        let session = self.session.clone();
        self.loader
            .plugins
            .market(false, move |progress: Progress<'_>| {
                if !matches!(progress, Progress::Transferred(..)) {
                    session.notify(Level::Info, progress.to_string());
                }
            })
    }

    async fn browse(&self, market: &Market<'_>) -> Result<Vec<Result<String, Error>>, Error> {
        let (mut hits, warnings) = market.search("").await?;
        warnings.into_iter().for_each(|it| self.session.warn(it));
        let kind = match self.pick("What kind of plugin?", kinds(&hits)).await {
            Pick::Chosen(_, kind) | Pick::Typed(kind) => kind,
            Pick::Instead(text) => return Ok(vec![Ok(text)]),
        };
        hits.retain(|hit| kind == EVERYTHING || hit.listing.kinds.contains(&kind));
        let rows = hits.iter().map(|hit| {
            let [target, cells @ ..] = hit.row();
            let cells = Vec::from_iter(cells.into_iter().filter(|cell| cell != "-"));
            Choice::new(target, cells.join(" · "))
        });
        let ticked = self
            .tick("Tick the plugins to install or update", rows)
            .await;
        if ticked.is_empty() {
            return Ok(Vec::new());
        }
        let scopes = ["All my projects", "This project, and its lock"].map(str::to_owned);
        let origin = match self.pick("For whom?", scopes.into_iter().collect()).await {
            Pick::Chosen(0, _) => Origin::User,
            Pick::Chosen(..) => Origin::Project,
            _ => return Ok(Vec::new()),
        };
        let mut outcomes = Vec::new();
        for index in ticked {
            let plan = market.install_named(&hits[index].target(), origin).await;
            outcomes.push(self.carry_out(market, plan).await);
        }
        Ok(outcomes)
    }

    async fn update(&self, market: &Market<'_>) -> Result<Vec<Result<String, Error>>, Error> {
        let (mut outcomes, mut offers) = (Vec::new(), Vec::new());
        for name in market.marketplace_names()? {
            outcomes.extend(market.refresh(&name).await.err().map(Err));
        }
        for slot in self.loader.plugins.slots().await? {
            if !market.has_source(&slot) {
                continue;
            }
            match market.update(&slot).await {
                Ok(Plan::Offer(offer)) => offers.push((slot.origin, Some(offer))),
                Ok(Plan::Settled(_)) => {}
                Err(error) => outcomes.push(Err(error)),
            }
        }
        if offers.is_empty() && outcomes.is_empty() {
            return Ok(vec![Ok("Every plugin is up to date.".to_owned())]);
        }
        let rows = offers.iter().filter_map(|(origin, offer)| {
            let offer = offer.as_ref()?;
            let asks = if offer.wider.is_empty() {
                "nothing new"
            } else {
                "more"
            };
            let detail = format!("to {} · {origin} · asks for {asks}", offer.version());
            Some(Choice::new(offer.name(), detail))
        });
        for index in self
            .tick("Tick the plugins to update", Vec::from_iter(rows))
            .await
        {
            if let Some(offer) = offers[index].1.take() {
                outcomes.push(self.carry_out(market, Ok(Plan::Offer(offer))).await);
            }
        }
        Ok(outcomes)
    }

    async fn remove(&self) -> Result<Vec<Result<String, Error>>, Error> {
        let plugins = &self.loader.plugins;
        let slots = plugins.slots().await?;
        if slots.is_empty() {
            return Ok(vec![Ok("Only the bundled plugins are here.".to_owned())]);
        }
        let rows = slots
            .iter()
            .map(|it| Choice::new(it.name.to_string(), it.origin.to_string()));
        let ticked = self
            .tick("Tick the plugins to remove", Vec::from_iter(rows))
            .await;
        let slots = Vec::from_iter(ticked.into_iter().map(|index| &slots[index]));
        let names = Vec::from_iter(slots.iter().map(|it| &*it.name)).join(", ");
        let question = format!("Remove {names}, with any saved secrets?");
        if slots.is_empty() || self.ask(question, Expected::Yes).await != Some(Answer::Yes) {
            return Ok(Vec::new());
        }
        Ok(Vec::from_iter(
            slots.into_iter().map(|it| plugins.remove(it)),
        ))
    }

    async fn add_marketplace(
        &self,
        market: &Market<'_>,
    ) -> Result<Vec<Result<String, Error>>, Error> {
        let question = "Which marketplace? Give a git URL, owner/repo or a folder.";
        let Some(Answer::Text { text }) = self.ask(question, Expected::Text).await else {
            return Ok(Vec::new());
        };
        let added = market.add(&text, None).await?;
        let summary = format!("Added. {}.", added.summary());
        Ok([summary]
            .into_iter()
            .chain(added.problems)
            .map(Ok)
            .collect())
    }

    /// The indices of the rows that the user ticks.
    async fn tick(&self, title: &str, rows: impl IntoIterator<Item = Choice>) -> Vec<usize> {
        let mut choices = Choices::from_iter(rows);
        choices.several = true;
        let count = choices.options.len();
        if count == 0 {
            return Vec::new();
        }
        let mut indices = match self.ask(title, Expected::Choice(choices)).await {
            Some(Answer::Choices { indices }) => indices,
            Some(Answer::Choice { index }) => vec![index],
            _ => Vec::new(),
        };
        indices.retain(|&index| index < count);
        indices
    }

    async fn carry_out(
        &self,
        market: &Market<'_>,
        plan: Result<Plan, Error>,
    ) -> Result<String, Error> {
        let mut offer = match plan? {
            Plan::Offer(offer) => offer,
            Plan::Settled(sentence) => return Ok(sentence),
        };
        let question = format!("{}\n\n{}", offer.question, offer.text());
        if self.ask(question, Expected::Yes).await != Some(Answer::Yes) {
            return Ok(format!("Left `{}` as it was.", offer.name()));
        }
        let mut plugin = market.configurable(&offer)?;
        for key in &offer.unset {
            let question = format!("`{}` needs the setting `{key}`. What is it?", offer.name());
            match self.ask(question, Expected::Text).await {
                Some(Answer::Text { text }) if !text.trim().is_empty() => {
                    plugin.set(key, text.trim())?
                }
                _ => break,
            }
        }
        if !offer.unset.is_empty() {
            market.reconsider(&mut offer, &plugin);
        }
        let mut sentences = vec![market.accept(&offer).await?];
        sentences.extend(market.what_it_lacks(&offer));
        if let Some(programs) = offer.programs() {
            sentences.push(self.decide(programs).await?);
        }
        Ok(sentences.join(" "))
    }

    /// Reloads. One failure hides none of the other outcomes.
    async fn conclude(&self, outcomes: Vec<Result<String, Error>>) -> Result<String, Error> {
        self.loader.clone().refresh(self.session).await;
        let has_failed = outcomes.iter().any(Result::is_err);
        let lines = outcomes.into_iter();
        let lines = lines.map(|it| it.unwrap_or_else(|error| format!("Failed: {error}.")));
        let text = Vec::from_iter(lines).join("\n");
        if has_failed {
            Err(Error::Failed(text))
        } else {
            Ok(text)
        }
    }
}

/// Asks once, at the start, whether to run `/sync`. It never returns.
pub(crate) async fn offer_sync(
    loader: Arc<Loader>,
    session: Arc<Session>,
    requests: WeakUnboundedSender<Request>,
) -> Infallible {
    if loader.plugins.options.offers_command("sync") && loader.differs_from_lock().await {
        let text = "This project's plugins differ from its lock. Sync them now? \
            You will see what each may do first.";
        let (loader, session) = (&loader, &session);
        let answer = Run { loader, session }.ask(text, Expected::Yes).await;
        if let (Some(Answer::Yes), Some(requests)) = (answer, requests.upgrade()) {
            let (name, arguments) = ("sync".to_owned(), String::new());
            _ = requests.send(Request::Command { name, arguments });
        }
    }
    // The session's file stays locked for as long as anything holds the session.
    drop((loader, session));
    std::future::pending().await
}

fn kinds(hits: &[Hit]) -> Choices {
    let mut counts = BTreeMap::<&str, usize>::new();
    let unknown = hits.iter().filter(|it| it.listing.kinds.is_empty()).count();
    for kind in hits.iter().flat_map(|hit| &hit.listing.kinds) {
        *counts.entry(kind).or_default() += 1;
    }
    let everything = match unknown {
        0 => hits.len().to_string(),
        _ => format!("{}, of which {unknown} give no kind", hits.len()),
    };
    let kinds = counts
        .into_iter()
        .map(|(kind, count)| Choice::new(kind, count.to_string()));
    [Choice::new(EVERYTHING, everything)]
        .into_iter()
        .chain(kinds)
        .collect()
}
