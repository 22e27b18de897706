//! Hosts plugins in an application, which decides what they may do and keeps a log of it.
//!
//! Its arguments are a message, and then the plugins' folders.

use std::env;

use agent_runtime::{
    Agent, Builder, Error, SessionChoice,
    protocol::{Answer, Approval},
};
use serde_json::Value;

/// Only calls that can change something, or reach the network, get here.
async fn decide(approval: Approval) -> Answer {
    if approval.tool == "bash" {
        let reason = Some("This application runs no commands.".to_owned());
        return Answer::No { reason };
    }
    Answer::Yes
}

async fn log(call: Value) -> Value {
    println!("called {} with {}", call["tool"], call["input"]);
    Value::Null
}

fn main() -> Result<(), Error> {
    // In the OS sandbox, a copy of this program starts the programs that plugins run.
    agent_runtime::serve_sandbox_if_asked();
    converse()
}

#[tokio::main(flavor = "current_thread")]
async fn converse() -> Result<(), Error> {
    let mut arguments = env::args().skip(1);
    let usage = || Error::Usage("give a message, and then the plugins' folders".to_owned());
    let message = arguments.next().ok_or_else(usage)?;
    let agent = arguments
        .fold(Agent::builder(".").environment(), Builder::plugin)
        .deny("read(.env)")
        .approve(decide)
        .hook("tool_result", log)
        .build()?;

    let mut session = agent.open(SessionChoice::New).await?;
    println!("{}", session.prompt(message).text().await?);
    session.close().await;
    Ok(())
}
