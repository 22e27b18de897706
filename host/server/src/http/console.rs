//! Serves the browser console, whose files are part of the binary.
//!
//! They hold no secret and need no token. The page sends one with each call to the API.

use axum::{
    Router,
    http::header::{
        CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY,
        X_CONTENT_TYPE_OPTIONS,
    },
    routing::{MethodRouter, get},
};

/// Only these files run, and only this server is reached. With Trusted Types and no policy for
/// them, the browser refuses to parse any string as markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
                      img-src 'self' data:; connect-src 'self'; base-uri 'none'; \
                      form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'; trusted-types 'none'";

/// Each file's route and content.
macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$((concat!("/console/", $name), include_str!(concat!("../../console/", $name)))),*]
    };
}

const PAGE: &str = include_str!("../../console/index.html");
const ICONS: &[(&str, &str)] = embedded!["icon.svg"];
const STYLES: &[(&str, &str)] = embedded!["base.css", "dock.css", "frame.css", "transcript.css"];
const SCRIPTS: &[(&str, &str)] = embedded![
    "api.js",
    "blank.js",
    "call.js",
    "commands.js",
    "composer.js",
    "diff.js",
    "dom.js",
    "feed.js",
    "images.js",
    "inline.js",
    "main.js",
    "markdown.js",
    "plugins.js",
    "problem.js",
    "question.js",
    "queue.js",
    "scroll.js",
    "sidebar.js",
    "status.js",
    "text.js",
    "thread.js",
    "transcript.js",
];

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let mut router = Router::new().route("/", file("text/html; charset=utf-8", PAGE));
    for (media_type, files) in [
        ("image/svg+xml", ICONS),
        ("text/css; charset=utf-8", STYLES),
        ("text/javascript; charset=utf-8", SCRIPTS),
    ] {
        for &(path, content) in files {
            router = router.route(path, file(media_type, content));
        }
    }
    router
}

fn file<S: Clone + Send + Sync + 'static>(
    media_type: &'static str,
    content: &'static str,
) -> MethodRouter<S> {
    get(move || async move {
        let headers = [
            (CONTENT_TYPE, media_type),
            (CONTENT_SECURITY_POLICY, POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (REFERRER_POLICY, "no-referrer"),
            // The next version's files have the same names.
            (CACHE_CONTROL, "no-cache"),
        ];
        (headers, content)
    })
}
