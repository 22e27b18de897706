//! Gives the model a tool of our own, and prints the answer as it streams.

use agent_runtime::{Agent, Error, SessionChoice, Tool, protocol::Event};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Order {
    number: u32,
}

async fn look_up(Order { number }: Order) -> Result<String, String> {
    match number {
        1042 => Ok("Shipped on Monday.".to_owned()),
        _ => Err(format!("There is no order {number}. Ask for another.")),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let parameters = json!({
        "type": "object",
        "properties": { "number": { "type": "integer" } },
        "required": ["number"],
    });
    let order = Tool::new("order", "Look up an order.", parameters, look_up).only_reads();
    let agent = Agent::builder(".").environment().tool(order);
    let agent = agent.only_tools(["order"]).build()?;

    let mut session = agent.open(SessionChoice::Unsaved).await?;
    let mut turn = session.prompt("Where is order 1042?");
    while let Some(event) = turn.next_event().await {
        match event {
            Event::TextDelta { text } => print!("{text}"),
            Event::TurnEnded(outcome) if outcome.is_error => {
                return Err(Error::Failed(outcome.text));
            }
            _ => {}
        }
    }
    println!();
    Ok(())
}
