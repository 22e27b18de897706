//! Which bot to be, and for whom.

use std::{collections::BTreeSet, env};

use agent_runtime::{Agent, Error, settings::Effective};
use reqwest::Url;
use serde_json::Value;

use super::UserId;

const PUBLIC_API: &str = "https://api.telegram.org";

/// What the command line says. It wins over the environment, and that over the settings.
pub struct Flags {
    pub users: Vec<String>,
    pub api_url: Option<String>,
}

pub(super) struct Config {
    pub(super) token: String,
    /// With no slash at its end.
    pub(super) api_url: String,
    pub(super) users: BTreeSet<UserId>,
}

impl Config {
    pub(super) fn resolve(agent: &Agent, flags: Flags) -> Result<Self, Error> {
        let settings = Effective::load(agent.place(), agent.options())?;
        let listed = settings.get("telegram.allowedUsers")?.unwrap_or_default();
        let listed = Vec::from_iter(
            listed
                .as_array()
                .into_iter()
                .flatten()
                .map(Value::to_string),
        );
        let address = settings.get("telegram.apiUrl")?.unwrap_or_default();
        let typed = (!flags.users.is_empty()).then(|| flags.users.join(","));
        let list = typed.or_else(|| variable("TELEGRAM_ALLOWED_USERS"));
        let url = (flags.api_url)
            .or_else(|| variable("TELEGRAM_API_URL"))
            .or_else(|| address.as_str().map(str::to_owned));
        Ok(Self {
            users: users(&list.unwrap_or_else(|| listed.join(",")))?,
            token: token()?,
            api_url: api_url(url.as_deref().unwrap_or(PUBLIC_API))?,
        })
    }
}

fn variable(name: &str) -> Option<String> {
    let value = env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn users(list: &str) -> Result<BTreeSet<UserId>, Error> {
    let words = list.split(|c: char| c == ',' || c.is_whitespace());
    let users = words.filter(|word| !word.is_empty()).map(|word| {
        word.parse().ok().filter(|&id| id > 0).ok_or_else(|| {
            Error::Usage(format!(
                "`{word}` is not a Telegram user's id. Write a number such as 123456789; \
                 names and groups cannot be allowed"
            ))
        })
    });
    let users: BTreeSet<_> = users.collect::<Result<_, _>>()?;
    if users.is_empty() {
        let problem = "the bot has no allow-list, and its users can run commands here. Name them \
            with --user ID, TELEGRAM_ALLOWED_USERS or the setting `telegram.allowedUsers`. \
            To learn an id, start with --user 1 and write to the bot";
        return Err(Error::Usage(problem.to_owned()));
    }
    Ok(users)
}

/// It becomes part of a path, so its form is checked.
fn token() -> Result<String, Error> {
    let is_token = |token: &String| {
        token.split_once(':').is_some_and(|(bot, secret)| {
            let fits = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
            bot.parse::<u64>().is_ok() && !secret.is_empty() && secret.chars().all(fits)
        })
    };
    let problem = "TELEGRAM_BOT_TOKEN holds no bot's token. Set it to the one that @BotFather \
        gave you, which has the form 123456:ABC-DEF";
    let token = variable("TELEGRAM_BOT_TOKEN").filter(is_token);
    token.ok_or_else(|| Error::Usage(problem.to_owned()))
}

fn api_url(text: &str) -> Result<String, Error> {
    let is_base = |url: &Url| {
        matches!(url.scheme(), "http" | "https") && url.query().or(url.fragment()).is_none()
    };
    let url = Url::parse(text).ok().filter(is_base).ok_or_else(|| {
        Error::Usage(format!(
            "`{text}` is not the address of a Bot API server. Write one such as {PUBLIC_API}"
        ))
    })?;
    Ok(url.as_str().trim_end_matches('/').to_owned())
}
