//! The embedding API, used as an application would: through its public items alone.

mod isolation;
mod native;
mod stores;
mod turns;

use agent_runtime::{Agent, Builder, Session, SessionChoice};

use crate::support::{Project, Server, repository};

/// An agent whose model is `server`, and that has been given nothing else.
fn builder(project: &Project, server: &Server) -> Builder {
    Agent::builder(&project.root)
        .set("providers.lab.api", "chat")
        .set("providers.lab.baseUrl", format!("{}/v1", server.url()))
        .set("providers.lab.contextWindow", 200_000)
        .set("plugins.disabled", ["guard"].as_slice())
        .model("lab:test")
}

async fn open(builder: Builder) -> Session {
    let agent = builder.build().unwrap();
    agent.open(SessionChoice::New).await.unwrap()
}

#[test]
fn the_manual_shows_the_shortest_example_as_it_is() {
    let read = |path| std::fs::read_to_string(repository().join(path)).unwrap();
    let example = read("host/runtime/examples/ask.rs");
    let (_, code) = example.split_once("\n\n").unwrap();
    assert!(read("docs/library.md").contains(code));
}
