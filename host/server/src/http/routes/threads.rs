//! Listing, making, showing, naming and deleting threads.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use agent_protocol::{Mode, text::printable};
use agent_runtime::Summary;
use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Reply;
use crate::http::{
    error::{Failure, Kind},
    input::{Input, Page, Parameters},
    threads::{Snapshot, Thread, Threads},
};

const PAGE: usize = 50;
const MAX_TITLE: usize = 200;

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    summary: Summary,
    running: bool,
}

#[derive(Serialize)]
pub(super) struct Shown {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    snapshot: Snapshot,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewThread {
    title: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewTitle {
    title: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewMode {
    mode: Mode,
}

/// A cursor is a place in the order and not a count, so threads that come and go shift no page.
pub(super) async fn list(
    State(threads): State<Arc<Threads>>,
    Parameters(page): Parameters<Page>,
) -> Reply {
    let (limit, cursor) = (page.limit(PAGE)?, page.cursor(parse_cursor)?);
    let workspace = threads.agent.place().root().to_string_lossy();
    let sessions = threads.sessions();
    let is_past_cursor = |(id, changed): &(String, SystemTime)| {
        let cursor = cursor.as_ref();
        cursor.is_none_or(|(time, last)| (changed, id) < (time, last))
    };
    let mut rest = (sessions.by_date()?.into_iter())
        .filter(is_past_cursor)
        .filter_map(|(id, changed)| sessions.summary(id, changed).transpose())
        .filter(|summary| !matches!(summary, Ok(it) if it.workspace != workspace));
    let mut rows = Vec::new();
    for summary in rest.by_ref().take(limit) {
        let summary = summary?;
        let running = threads.is_running(&summary.id);
        rows.push(Row { summary, running });
    }
    let next = rest.next().and(rows.last()).map(|Row { summary, .. }| {
        let time = summary.updated.duration_since(SystemTime::UNIX_EPOCH);
        format!("{}.{}", time.unwrap_or_default().as_nanos(), summary.id)
    });
    Ok(Json(json!({ "threads": rows, "next": next })))
}

fn parse_cursor(text: &str) -> Option<(SystemTime, String)> {
    let (nanoseconds, id) = text.split_once('.')?;
    let time = SystemTime::UNIX_EPOCH + Duration::from_nanos(nanoseconds.parse().ok()?);
    Some((time, id.to_owned()))
}

pub(super) async fn create(
    State(threads): State<Arc<Threads>>,
    Input(NewThread { title }): Input<NewThread>,
) -> Result<(StatusCode, Json<Value>), Failure> {
    let title = title.as_deref().map(checked_title).transpose()?;
    threads.check_open()?;
    let thread = threads.find(&threads.sessions().create(None)?)?;
    if let Some(title) = title {
        thread.set_title(title).await?;
    }
    Ok((StatusCode::CREATED, row(&thread, thread.summary()?)))
}

pub(super) async fn show(thread: Thread) -> Result<Json<Shown>, Failure> {
    let snapshot = thread.snapshot().await?;
    let summary = thread.summary()?;
    Ok(Json(Shown { summary, snapshot }))
}

pub(super) async fn delete(thread: Thread) -> Result<StatusCode, Failure> {
    thread.delete().await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn set_title(thread: Thread, Input(new): Input<NewTitle>) -> Reply {
    let title = checked_title(&new.title)?;
    thread.set_title(title.clone()).await?;
    let summary = thread.summary()?;
    if summary.title != title {
        let message = "The title could not be saved. Check the disk's free space.";
        return Err(Failure::new(Kind::Failed, message));
    }
    Ok(row(&thread, summary))
}

pub(super) async fn set_mode(
    thread: Thread,
    Input(new): Input<NewMode>,
) -> Result<StatusCode, Failure> {
    thread.set_mode(new.mode).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn row(thread: &Thread, summary: Summary) -> Json<Value> {
    let running = thread.is_running();
    Json(json!(Row { summary, running }))
}

/// Terminals show titles too, so one is a single line with no control character.
fn checked_title(typed: &str) -> Result<String, Failure> {
    let title = Vec::from_iter(printable(typed).split_whitespace()).join(" ");
    match title.chars().count() {
        1..=MAX_TITLE => Ok(title),
        _ => Err(Failure::invalid(format!(
            "The title is empty or too long. Give 1 to {MAX_TITLE} characters."
        ))),
    }
}
