//! Answers a question about the current folder, with the model that `AGENT_MODEL` names.

use agent_runtime::{Agent, Error, SessionChoice};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let agent = Agent::builder(".").environment().build()?;
    let mut session = agent.open(SessionChoice::Unsaved).await?;
    let answer = session.prompt("What is this project?").text().await?;
    println!("{answer}");
    Ok(())
}
