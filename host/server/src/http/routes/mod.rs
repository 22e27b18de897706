//! Every route of `openapi.json`, and those that are about the server itself.

mod messages;
mod runs;
mod threads;

use std::sync::Arc;

use agent_runtime::plugins::Listed;
use axum::{
    Json, Router,
    extract::State,
    http::header,
    response::IntoResponse,
    routing::{get, patch, post},
};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    error::{Failure, Kind},
    threads::Threads,
};

type Reply = Result<Json<Value>, Failure>;

pub(super) fn all() -> Router<Arc<Threads>> {
    let fail = |kind, message: &'static str| move || async move { Failure::new(kind, message) };
    Router::new()
        .route("/health", get(health))
        .route("/openapi.json", get(document))
        .route("/plugins", get(plugins))
        .route("/threads", get(threads::list).post(threads::create))
        .route("/threads/{id}", get(threads::show).delete(threads::delete))
        .route("/threads/{id}/title", patch(threads::set_title))
        .route("/threads/{id}/mode", patch(threads::set_mode))
        .route(
            "/threads/{id}/messages",
            get(messages::list).post(messages::add),
        )
        .route("/threads/{id}/images", post(messages::add_image))
        .route("/threads/{id}/interject", post(messages::interject))
        .route("/threads/{id}/export", get(messages::export))
        .route("/threads/{id}/run", post(runs::run))
        .route(
            "/threads/{id}/run/stream",
            post(runs::stream).get(runs::attach),
        )
        .route("/threads/{id}/events", get(runs::follow))
        .route("/threads/{id}/cancel", post(runs::cancel))
        .route("/threads/{id}/approvals/{question}", post(runs::answer))
        .route("/threads/{id}/compact", post(runs::compact))
        .method_not_allowed_fallback(fail(
            Kind::WrongMethod,
            "This route does not take that method. See /openapi.json.",
        ))
        .fallback(fail(
            Kind::NotFound,
            "There is no such route. See /openapi.json.",
        ))
}

async fn health(State(threads): State<Arc<Threads>>) -> Reply {
    threads.check_open()?;
    let version = env!("CARGO_PKG_VERSION");
    Ok(Json(
        json!({ "status": "ok", "version": version, "runs": threads.runs() }),
    ))
}

async fn document() -> impl IntoResponse {
    let json = [(header::CONTENT_TYPE, "application/json")];
    (json, include_str!("../openapi.json"))
}

async fn plugins(State(threads): State<Arc<Threads>>) -> Reply {
    #[derive(Serialize)]
    struct Described<'a> {
        #[serde(flatten)]
        plugin: &'a Listed,
        effects: &'a [String],
    }

    let (plugins, warnings) = threads.agent.plugins().list().await?;
    let plugins = Vec::from_iter(plugins.iter().map(|plugin| Described {
        plugin,
        effects: &plugin.effects,
    }));
    Ok(Json(json!({ "plugins": plugins, "warnings": warnings })))
}
