//! The `web_search` tool.

use agent_plugin::{
    Error, Result,
    http::{Response, encode},
    settings,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{get, html, untrusted};

const MAX_RESULTS: usize = 10;
const MAX_REPLY_BYTES: usize = 3_000_000;
const MAX_SNIPPET_BYTES: usize = 500;
const SET_UP: &str = "Tell the user to set BRAVE_API_KEY to a key for Brave Search, or the setting \
    `plugins.settings.web.searxng` to a SearXNG server; `agent plugin configure web` asks for \
    both. web_fetch works without them.";

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    query: String,
}

#[derive(Deserialize)]
struct Settings {
    /// Empty unless the user has one.
    searxng: String,
    brave: String,
}

#[derive(Deserialize)]
struct BraveReply {
    /// Absent where nothing was found.
    #[serde(default)]
    web: Hits,
}

#[derive(Default, Deserialize)]
struct Hits {
    results: Vec<Hit>,
}

#[derive(Deserialize)]
struct Hit {
    url: String,
    title: Option<String>,
    #[serde(alias = "content")]
    description: Option<String>,
}

pub(crate) fn run(Input { query }: Input) -> Result<String> {
    let query = encode(query.trim());
    if query.is_empty() {
        return Err("The query is empty. Give some words to search for.".into());
    }
    let settings: Settings = settings::get()?;
    let hits = match settings.searxng.trim() {
        "" => brave(&settings.brave, &query)?,
        server => searxng(server, &query)?,
    };
    if hits.is_empty() {
        return Ok("Nothing was found. Try other words.".to_owned());
    }
    let entries = Vec::from_iter((1..=MAX_RESULTS).zip(hits).map(entry));
    Ok(untrusted(&entries.join("\n\n")))
}

fn brave(server: &str, query: &str) -> Result<Vec<Hit>> {
    if server.trim().is_empty() {
        return Err(format!("Search is not set up. {SET_UP}").into());
    }
    let path = format!("res/v1/web/search?q={query}&count={MAX_RESULTS}");
    let response = match ask(server, &path) {
        Err(Error::Refused(why)) if why.contains("BRAVE_API_KEY is not set") => {
            return Err(format!("Search is not set up. {SET_UP}").into());
        }
        response => response?,
    };
    match response.status {
        200 => {}
        429 => return Err("Brave's rate limit or quota was reached. Try again later.".into()),
        401 | 403 => return Err(format!("Brave refused the key. {SET_UP}").into()),
        _ if response.text().contains("SUBSCRIPTION_TOKEN_INVALID") => {
            return Err(format!("Brave refused the key. {SET_UP}").into());
        }
        status => return Err(format!("Brave answered {status}. Try a shorter query.").into()),
    }
    let mut hits = response.json::<BraveReply>()?.web.results;
    // Brave writes these in HTML.
    for hit in &mut hits {
        for text in hit.title.iter_mut().chain(&mut hit.description) {
            *text = html::line(text)?;
        }
    }
    Ok(hits)
}

fn searxng(server: &str, query: &str) -> Result<Vec<Hit>> {
    let server = server.trim_end_matches('/').trim_end_matches("/search");
    let response = ask(server, &format!("search?q={query}&format=json"))?;
    let problem = match (response.status, response.json::<Hits>()) {
        (200, Ok(hits)) => return Ok(hits.results),
        (403, _) => "refuses JSON. Tell the user to add `json` to `search.formats` in its \
            settings.yml"
            .to_owned(),
        (429, _) => "limits requests. Try again later".to_owned(),
        (status, _) => format!(
            "answered {status} with no results. Tell the user to check the setting \
             `plugins.settings.web.searxng`"
        ),
    };
    Err(format!("The SearXNG server {problem}.").into())
}

/// `server` is a URL, or a host as people type one.
fn ask(server: &str, path: &str) -> Result<Response, Error> {
    let server = server.trim().trim_end_matches('/');
    let is_local = ["localhost", "127.0.0.1", "[::1]"].map(|host| server.starts_with(host));
    let scheme = match server.contains("://") {
        true => "",
        false if is_local.contains(&true) => "http://",
        false => "https://",
    };
    let request = get(format!("{scheme}{server}/{path}"), "application/json");
    request.stream()?.up_to(MAX_REPLY_BYTES)
}

fn entry((number, hit): (usize, Hit)) -> String {
    let line = |text: Option<String>| {
        let text = text.unwrap_or_default();
        let line = Vec::from_iter(text.split_whitespace()).join(" ");
        line[..line.floor_char_boundary(MAX_SNIPPET_BYTES)].to_owned()
    };
    let (title, snippet) = (line(hit.title), line(hit.description));
    let entry = format!("{number}. {title}\n{}\n{snippet}", hit.url);
    entry.trim_end().to_owned()
}
