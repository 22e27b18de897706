//! A Telegram bot, which gives each allowed user a conversation.
//!
//! Three kinds of task meet in the ledger: one polls and fills the inboxes, and for each user
//! one works through the inbox and one sends the outbox. Each step is on disk before the next
//! begins, so the gateway can be killed at any point.

mod api;
mod config;
mod conversation;
mod delivery;
#[cfg(test)]
mod fuzz;
mod intake;
mod ledger;
mod markdown;
mod prompts;
mod questions;
mod text;

use std::{collections::BTreeMap, pin::pin, sync::Arc, time::Duration};

use agent_protocol::Level;
use agent_runtime::{Builder, Error, SessionChoice};
use futures::future::{try_join, try_join_all};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

pub use self::config::Flags;
use self::{api::Api, config::Config, conversation::Conversation, intake::Intake, ledger::Ledger};

/// How long running turns and unsent replies get after a signal. The rest waits for the next start.
const GRACE: Duration = Duration::from_secs(5);

/// A private chat has the id of its user.
type UserId = i64;

/// Tells the operator something.
pub type Report = fn(Level, &str);

#[derive(Deserialize)]
struct Bot {
    id: i64,
    username: String,
}

/// Serves until `stop` is ready, or until Telegram refuses the bot.
pub async fn serve(
    builder: Builder,
    flags: Flags,
    report: Report,
    stop: impl Future<Output = ()>,
) -> Result<(), Error> {
    let mut stop = pin!(stop);
    let agent = builder.clone().build()?;
    let config = Config::resolve(&agent, flags)?;
    if let Some(problem) = agent.driver(SessionChoice::Unsaved).await?.missing_model() {
        return Err(Error::Usage(problem));
    }
    let api = Api::new(&config, report)?;
    let nothing = json!({});
    let bot: Bot = tokio::select! {
        bot = api.call_once("getMe", &nothing) => bot?,
        () = &mut stop => return Ok(()),
    };
    let folder = agent
        .place()
        .gateway_folder(&format!("telegram-{}", bot.id));
    let ledger = Arc::new(Ledger::open(&folder)?);
    let root = agent.place().root().display().to_string();
    // Each user has servers and plugins of their own, so these would only take up room.
    drop(agent);

    let (stopping, stopped) = (CancellationToken::new(), CancellationToken::new());
    let (mut buttons, mut conversations) = (BTreeMap::new(), Vec::new());
    let mut deliveries = Vec::new();
    for &user in &config.users {
        let guest = format!("telegram-{user}");
        let builder = builder.clone().attended();
        let agent = builder.adjust(|it| it.guest = Some(guest)).build()?;
        let (sender, presses) = mpsc::unbounded_channel();
        buttons.insert(user, sender);
        let conversation = Conversation::new(agent, api.clone(), ledger.chat(user));
        conversations.push(conversation.run(presses, &stopping));
        deliveries.push(delivery::run(&api, ledger.chat(user), report, &stopped));
    }
    let menu = prompts::MENU.map(|(name, text)| json!({ "command": name, "description": text }));
    api.call_aside("setMyCommands", json!({ "commands": menu }));
    let users = Vec::from_iter(config.users.iter().map(UserId::to_string)).join(", ");
    let ready = format!("@{} works in {root} for {users}.", bot.username);
    report(Level::Info, &ready);

    let intake = Intake {
        api: api.with_own_pause(),
        ledger: &ledger,
        buttons,
        report,
    };
    let listening = async {
        tokio::select! {
            error = intake.run() => return Err(error),
            () = stop => stopping.cancel(),
        }
        tokio::time::sleep(GRACE).await;
        Ok(())
    };
    let conversing = async {
        try_join_all(conversations).await?;
        stopped.cancel();
        Ok(())
    };
    tokio::select! {
        ended = listening => ended,
        ended = try_join(conversing, try_join_all(deliveries)) => ended.map(drop),
    }
}
