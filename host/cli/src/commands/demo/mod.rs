//! `agent demo`: a tour in a scratch folder, with scripted replies and everything else real.

mod tour;

use std::{
    fs,
    io::{self, IsTerminal},
    path::Path,
};

use agent_protocol::{Event, Part, Request, text::call_summary};
use agent_runtime::{Agent, Options, Place, SessionChoice};
use anyhow::Context;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use crate::{Exit, interactive, output};

/// About as fast as a model writes.
const WORD_MS: u16 = 25;

pub(crate) async fn run() -> anyhow::Result<Exit> {
    let attended = io::stdin().is_terminal() && io::stdout().is_terminal();
    let advice = "cannot make the demo's scratch folder. Check TMPDIR and the disk's free space";
    let scratch = tempfile::TempDir::with_prefix("agent-").context(advice)?;
    let project = scratch.path().join("demo");
    set_up(&project, if attended { WORD_MS } else { 0 }).context(advice)?;

    // A home of its own keeps the user's settings and plugins out, and leaves nothing behind.
    let place = Place::new(&project, &scratch.path().join("home"))?;
    let options = Options {
        settings: vec![("model".to_owned(), "script:tour.json".into())],
        approve_all: !attended,
        attended,
        session: SessionChoice::Unsaved,
        ..Options::default()
    };
    let agent = Agent::new(place, options).await?;
    if attended {
        let prompt = vec![Part::text(tour::PROMPT)];
        return Ok(interactive::converse(agent, Some(prompt), None).await.0?);
    }
    agent.serve(narrate).await.0
}

fn set_up(project: &Path, word_ms: u16) -> io::Result<()> {
    // It ends the search for a repository around the scratch folder.
    fs::create_dir_all(project.join(".git"))?;
    fs::create_dir(project.join("docs"))?;
    for (name, content) in tour::FILES {
        fs::write(project.join(name), content)?;
    }
    fs::write(project.join("tour.json"), tour::script(word_ms).to_string())
}

async fn narrate(
    requests: UnboundedSender<Request>,
    mut events: UnboundedReceiver<Event>,
) -> anyhow::Result<Exit> {
    output::line("The replies are scripted. With no terminal to ask in, each call is approved.")?;
    output::line(format_args!("\n> {}", tour::PROMPT))?;
    let content = vec![Part::text(tour::PROMPT)];
    requests.send(Request::Prompt(content.into()))?;
    while let Some(event) = events.recv().await {
        match event {
            Event::Reply(reply) if !reply.text().is_empty() => {
                output::line(format_args!("\n[scripted] {}", reply.text()))?;
            }
            Event::ToolStarted { name, input, .. } => {
                output::line(format_args!("• {name} {}", call_summary(&input)))?;
            }
            Event::ToolFinished(result) => {
                let text = result.diff.unwrap_or_else(|| Part::join(&result.content));
                for line in text.lines() {
                    output::line(format_args!("  │ {line}"))?;
                }
            }
            Event::TurnEnded(outcome) => {
                anyhow::ensure!(!outcome.is_error, outcome.text);
                return Ok(Exit::Success);
            }
            _ => {}
        }
    }
    anyhow::bail!("the engine stopped")
}
