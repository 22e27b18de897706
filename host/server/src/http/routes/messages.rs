//! Reading a thread's conversation, and adding to it.

use agent_protocol::Prompt;
use axum::{
    Json,
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Reply;
use crate::http::{
    error::Failure,
    input::{self, Input, Page, Parameters},
    threads::Thread,
};

const PAGE: usize = 1000;

type Taken = Result<(StatusCode, Json<Value>), Failure>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewMessage {
    content: Value,
    /// Clients of other chat APIs send it.
    #[serde(rename = "role")]
    _role: Option<Role>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    User,
}

#[derive(Deserialize)]
pub(super) struct Export {
    #[serde(default)]
    format: Format,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Markdown,
    Json,
}

pub(super) async fn list(thread: Thread, Parameters(page): Parameters<Page>) -> Reply {
    let limit = page.limit(PAGE)?;
    let start: usize = page.cursor(|text| text.parse().ok())?.unwrap_or(0);
    let all = thread.messages()?;
    let messages = Vec::from_iter(all.iter().skip(start).take(limit));
    let end = start + messages.len();
    let next = (end < all.len()).then(|| end.to_string());
    Ok(Json(
        json!({ "messages": messages, "total": all.len(), "next": next }),
    ))
}

pub(super) async fn add(thread: Thread, Input(new): Input<NewMessage>) -> Taken {
    store(&thread, input::prompt(new.content)?).await
}

pub(super) async fn add_image(thread: Thread, body: Body) -> Taken {
    let image = input::picture(&input::bytes(body).await?)?;
    store(&thread, vec![image].into()).await
}

async fn store(thread: &Thread, prompt: Prompt) -> Taken {
    let count = thread.add(prompt).await?;
    Ok((StatusCode::CREATED, Json(json!({ "message_count": count }))))
}

pub(super) async fn interject(thread: Thread, Input(new): Input<NewMessage>) -> Taken {
    let id = thread.interject(input::prompt(new.content)?)?;
    Ok((StatusCode::ACCEPTED, Json(json!({ "id": id }))))
}

pub(super) async fn export(
    thread: Thread,
    Parameters(Export { format }): Parameters<Export>,
) -> Result<Response, Failure> {
    let export = thread.export()?;
    let markdown = [(header::CONTENT_TYPE, "text/markdown; charset=utf-8")];
    Ok(match format {
        Format::Markdown => (markdown, export.markdown() + "\n").into_response(),
        Format::Json => Json(export).into_response(),
    })
}
