//! The one form that every failure has.

use agent_runtime::Error;
use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use serde_json::json;

#[derive(Debug, Serialize)]
pub(super) struct Failure {
    code: Kind,
    /// What failed, and what to do next.
    message: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Invalid,
    Unauthorized,
    Forbidden,
    NotFound,
    WrongMethod,
    /// The thread is running.
    Busy,
    /// Another process has its session.
    Locked,
    Idle,
    Gone,
    TooLarge,
    /// The message was not added, as when a hook blocks it.
    Rejected,
    TooManyRuns,
    Failed,
    Stopping,
}

impl Failure {
    pub(super) fn new(code: Kind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message }
    }

    pub(super) fn invalid(message: impl Into<String>) -> Self {
        Self::new(Kind::Invalid, message)
    }

    pub(super) fn no_thread(id: &str) -> Self {
        let message = format!("There is no thread `{id:.128}`. See GET /threads.");
        Self::new(Kind::NotFound, message)
    }

    pub(super) fn busy() -> Self {
        let message = "The thread is running. Wait for its result, or cancel it.";
        Self::new(Kind::Busy, message)
    }

    pub(super) fn stopping() -> Self {
        let message = "The server is stopping. Try again when it is back.";
        Self::new(Kind::Stopping, message)
    }

    pub(super) fn closed() -> Self {
        let message = "The thread's session closed before it had answered. Try again.";
        Self::new(Kind::Failed, message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Busy(_) => Kind::Locked,
            // Wrong settings are the server's fault, not the client's.
            _ => Kind::Failed,
        };
        Self::new(code, format!("{error}."))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match self.code {
            Kind::Invalid => StatusCode::BAD_REQUEST,
            Kind::Unauthorized => StatusCode::UNAUTHORIZED,
            Kind::Forbidden => StatusCode::FORBIDDEN,
            Kind::NotFound => StatusCode::NOT_FOUND,
            Kind::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Kind::Busy | Kind::Locked | Kind::Idle => StatusCode::CONFLICT,
            Kind::Gone => StatusCode::GONE,
            Kind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Kind::Rejected => StatusCode::UNPROCESSABLE_ENTITY,
            Kind::TooManyRuns => StatusCode::TOO_MANY_REQUESTS,
            Kind::Failed => StatusCode::INTERNAL_SERVER_ERROR,
            Kind::Stopping => StatusCode::SERVICE_UNAVAILABLE,
        };
        let advice = match self.code {
            Kind::Unauthorized => Some((header::WWW_AUTHENTICATE, "Bearer")),
            Kind::TooManyRuns => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        let advice = advice.map(|(name, value)| [(name, HeaderValue::from_static(value))]);
        (status, advice, Json(json!({ "error": self }))).into_response()
    }
}
