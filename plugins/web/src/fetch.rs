//! The `web_fetch` tool.

use agent_plugin::{
    Error, Result,
    http::{Response, encode},
};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{get, html, untrusted};

const ACCEPT: &str = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5";
const MAX_DOWNLOAD_BYTES: usize = 3_000_000;
/// Under the host's own limit on a result, which would cut out the middle.
const PART_BYTES: usize = 40_000;
const MAX_ERROR_BYTES: usize = 500;
/// How much of a body tells what it is.
const HEAD_BYTES: usize = 1024;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    url: String,
    #[serde(default)]
    offset: Option<usize>,
}

pub(crate) fn run(Input { url, offset }: Input) -> Result<String> {
    let response = download(url.trim())?;
    let text = readable(&response);
    if !(200..300).contains(&response.status) {
        return Err(failure(response.status, &text.unwrap_or_default()).into());
    }
    let mut part = part(&text?, offset.unwrap_or(0))?;
    if response.body.len() == MAX_DOWNLOAD_BYTES {
        part += &format!("\n[Only the first {MAX_DOWNLOAD_BYTES} bytes were downloaded.]");
    }
    Ok(part)
}

fn download(url: &str) -> Result<Response> {
    // The user's rules are matched against the host of a whole URL, so none is completed here.
    let scheme = url.split_once("://").map(|it| it.0.to_ascii_lowercase());
    if !matches!(scheme.as_deref(), Some("http" | "https")) {
        return Err("Give a whole URL, which starts with https:// or http://.".into());
    }
    let response = get(escaped(url), ACCEPT).stream();
    let response = response.and_then(|stream| stream.up_to(MAX_DOWNLOAD_BYTES));
    response.map_err(|error| match error {
        Error::Refused(why) if why.contains("private address") => format!(
            "Refused: {why}. The user can name one such server in the setting \
             `plugins.settings.web.privateServer`."
        )
        .into(),
        error => format!("Cannot fetch the page: {error}").into(),
    })
}

/// As a browser sends what was typed.
fn escaped(url: &str) -> String {
    let escape = |character: char| match character {
        '!'..='~' if !"\"<>`".contains(character) => character.to_string(),
        _ => encode(&character.to_string()),
    };
    url.chars().map(escape).collect()
}

fn readable(response: &Response) -> Result<String> {
    let kind = response.header("content-type").unwrap_or_default();
    let kind = kind.to_ascii_lowercase();
    let head = &response.body[..response.body.len().min(HEAD_BYTES)];
    let head = String::from_utf8_lossy(head).to_ascii_lowercase();
    let opening = head.trim_start_matches('\u{feff}').trim_start();
    let looks_like_html = opening.starts_with("<!doctype html") || opening.starts_with("<html");
    let is_html = kind.contains("html") || (kind.is_empty() && looks_like_html);
    let encoding = charset(&kind).or_else(|| charset(&head).filter(|_| is_html));
    let encoding = encoding.unwrap_or_else(|| likely_encoding(&response.body));
    let (text, ..) = encoding.decode(&response.body);
    if text.contains('\0') || head.starts_with("%pdf-") {
        return Err(
            "That is a PDF, an image or other binary data, and not text. \
            Look for an HTML version, or download it with bash."
                .into(),
        );
    }
    if is_html {
        return html::page(&text);
    }
    Ok(text.replace("\r\n", "\n"))
}

/// The one that a header or a `meta` element names.
fn charset(text: &str) -> Option<&'static Encoding> {
    let (_, rest) = text.split_once("charset=")?;
    let mut words = rest
        .trim_start_matches(['"', '\''])
        .split(['"', '\'', ';', ' ', '>', '/']);
    Encoding::for_label_no_replacement(words.next()?.as_bytes())
}

fn likely_encoding(body: &[u8]) -> &'static Encoding {
    match str::from_utf8(body) {
        // A character that the download cut short has no length.
        Err(error) if error.error_len().is_some() => WINDOWS_1252,
        _ => UTF_8,
    }
}

fn failure(status: u16, text: &str) -> String {
    let advice = match status {
        401 | 403 => "The page needs a login, or refuses programs. Try another source.",
        404 | 410 => "Check the URL, or search for the page.",
        429 | 500.. => "Try again later, or try another source.",
        _ => "Check the URL.",
    };
    let said = &text[..text.floor_char_boundary(MAX_ERROR_BYTES)];
    match said.trim() {
        "" => format!("The server answered {status}. {advice}"),
        _ => format!(
            "The server answered {status}. {advice}\n{}",
            untrusted(said)
        ),
    }
}

fn part(text: &str, offset: usize) -> Result<String> {
    let total = text.len();
    if text.trim().is_empty() {
        return Ok("[The page has no text. It may need JavaScript, which is not run.]".to_owned());
    }
    if offset >= total {
        return Err(format!("The page ends at {total}. Use a smaller offset.").into());
    }
    let start = text.floor_char_boundary(offset);
    let rest = &text[start..];
    if rest.len() <= PART_BYTES {
        return Ok(untrusted(rest));
    }
    let most = rest.floor_char_boundary(PART_BYTES);
    let line_end = rest[..most].rfind('\n').filter(|&end| end > most / 2);
    let length = line_end.map_or(most, |end| end + 1);
    Ok(format!(
        "{}\n[The page has {total} bytes. For more, fetch it with offset {}.]",
        untrusted(&rest[..length]),
        start + length
    ))
}
