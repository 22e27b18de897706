//! Getting at a model: listing, facts, keys, setup and the doctor.

mod facts;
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

fn with_lab(server: &Server) -> Project {
    let project = Project::new();
    let lab = json!({ "baseUrl": format!("{}/v1", server.url()) });
    project.settings(&json!({ "model": "lab:tiny", "providers": { "lab": lab } }));
    project
}
