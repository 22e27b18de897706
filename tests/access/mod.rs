//! Getting at a model: listing, facts, keys, setup and the doctor.

mod doctor;
mod facts;
mod lists;
mod setup;

use serde_json::json;

use crate::support::{Project, Reply, Server};

/// It describes itself as llama.cpp does.
fn llama_cpp(replies: impl IntoIterator<Item = Reply>) -> Server {
    let server = Server::new(replies);
    let meta = json!({ "n_ctx": 16_000, "n_params": 4_000_000_000_u64 });
    let list = json!({ "data": [{ "id": "tiny", "owned_by": "llamacpp", "meta": meta }] });
    server.route("/v1/models", move |_| Reply::json(list.clone()));
    server
}

/// Its one model was trained for 32,000 tokens, and is loaded with 4,000.
fn pose_as_lm_studio(server: &Server, is_loaded: impl Fn() -> bool + Send + 'static) {
    let list = json!({ "data": [{ "id": "tiny", "owned_by": "organization_owner" }] });
    server.route("/v1/models", move |_| Reply::json(list.clone()));
    server.route("/api/v0/models", move |_| {
        Reply::json(json!({ "data": [{
            "id": "tiny",
            "type": "vlm",
            "max_context_length": 32_000,
            "loaded_context_length": is_loaded().then_some(4_000),
        }] }))
    });
}

fn with_lab(server: &Server) -> Project {
    let project = Project::new();
    let lab = json!({ "baseUrl": format!("{}/v1", server.url()) });
    project.settings(&json!({ "model": "lab:tiny", "providers": { "lab": lab } }));
    project
}
