//! `agent demo`: a tour in a scratch folder, with scripted replies and everything else real.

mod tour;

use std::{
    fs,
    io::{self, IsTerminal},
    path::Path,
};

use agent_protocol::{Event, Part, text::call_summary};
use agent_runtime::{Agent, ProjectFiles, Session, SessionChoice};
use anyhow::Context;

use crate::{Exit, interactive, output};

/// About as fast as a model writes.
const WORD_MS: u16 = 25;

pub(crate) async fn run() -> anyhow::Result<Exit> {
    let attended = io::stdin().is_terminal() && io::stdout().is_terminal();
    let advice = "cannot make the demo's scratch folder. Check TMPDIR and the disk's free space";
    let scratch = tempfile::TempDir::with_prefix("agent-").context(advice)?;
    let project = scratch.path().join("demo");
    set_up(&project, if attended { WORD_MS } else { 0 }).context(advice)?;

    // Its temporary home keeps the user's settings and plugins out, and leaves nothing behind.
    let agent = Agent::builder(&project).model("script:tour.json");
    let agent = agent.project_files(ProjectFiles::Trusted);
    if attended {
        let agent = interactive::in_terminal(agent).build()?;
        let driver = agent.driver(SessionChoice::Unsaved).await?;
        let prompt = vec![Part::text(tour::PROMPT)];
        return Ok(interactive::converse(driver, Some(prompt), None).await.0?);
    }
    let agent = agent.approve_all().build()?;
    narrate(agent.open(SessionChoice::Unsaved).await?).await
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

async fn narrate(mut session: Session) -> anyhow::Result<Exit> {
    output::line("The replies are scripted. With no terminal to ask in, each call is approved.")?;
    output::line(format_args!("\n> {}", tour::PROMPT))?;
    let mut turn = session.prompt(tour::PROMPT);
    while let Some(event) = turn.next_event().await {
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
            Event::TurnEnded(outcome) => anyhow::ensure!(!outcome.is_error, outcome.text),
            _ => {}
        }
    }
    drop(turn);
    session.close().await;
    Ok(Exit::Success)
}
