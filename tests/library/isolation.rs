//! An agent reads only the files and variables that it was asked to.

use std::env;

use agent_runtime::{Agent, ProjectFiles, SessionChoice};
use serde_json::json;

use super::{builder, open};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Run, Server},
};

#[tokio::test]
async fn a_projects_files_apply_only_when_asked_for() {
    let project = Project::new();
    project.write("AGENTS.md", "Speak like a pirate.");
    let settings = json!({ "prompt": { "append": "Answer in French." } });
    project.write(".agent/settings.json", settings.to_string());
    let server = Server::scripted(|_| Reply::text("Done."));

    let mut session = open(builder(&project, &server)).await;
    session.prompt("Hi.").outcome().await;
    assert_lacks!(server.last_request().system(), "pirate");
    assert_lacks!(server.last_request().system(), "French");

    let mut session = open(builder(&project, &server).project_files(ProjectFiles::All)).await;
    session.prompt("Hi.").outcome().await;
    assert_contains!(server.last_request().system(), "pirate");
    assert_contains!(server.last_request().system(), "French");
}

/// A test cannot safely change its own environment, so it runs itself again in another.
#[tokio::test]
async fn the_environment_and_the_users_files_apply_only_when_asked_for() {
    const INNER: &str = "AGENT_TEST_INNER";
    if env::var_os(INNER).is_none() {
        let (project, server) = (Project::new(), Server::scripted(|_| Reply::text("Done.")));
        project.settings(&json!({ "prompt": { "append": "Answer in French." } }));
        let name = std::thread::current().name().unwrap().to_owned();
        let mut again = project.program(env::current_exe().unwrap());
        again.args([&name, "--exact"]).env(INNER, "1");
        again.env("AGENT_MODEL", "openai:test");
        again.env("OPENAI_API_KEY", "key");
        again.env("OPENAI_BASE_URL", format!("{}/v1", server.url()));
        Run::of(&mut again).success();
        let in_french = |request: &crate::support::Request| request.system().contains("French");
        let seen = Vec::from_iter(server.requests().iter().map(in_french));
        return assert_eq!(seen, [false, true]);
    }
    let answer = async |builder: agent_runtime::Builder| {
        let agent = builder.build().unwrap();
        let mut session = agent.open(SessionChoice::Unsaved).await.unwrap();
        session.prompt("Hi.").outcome().await.text
    };
    let bare = Agent::builder(".");
    assert_contains!(answer(bare.clone()).await, "model");
    let named = bare.clone().model("openai:test");
    assert_contains!(answer(named).await, "OPENAI_API_KEY");
    assert_eq!(answer(bare.clone().environment()).await, "Done.");
    assert_eq!(answer(bare.environment().user_files()).await, "Done.");
}
