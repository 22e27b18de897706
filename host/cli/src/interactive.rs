//! `agent`: the terminal interface.

use std::{
    io::{self, IsTerminal},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::Command,
};

use agent_protocol::Part;
use agent_runtime::{Agent, Builder, Driver, Error, sessions::Sessions};

use crate::{Exit, args::RunArgs, output, piped};

pub(crate) async fn run(agent: Builder, args: &RunArgs) -> anyhow::Result<Exit> {
    let agent = in_terminal(agent).build()?;
    if !io::stdout().is_terminal() {
        let problem =
            "the interface needs a terminal. For one turn without it, run `agent -p PROMPT`";
        return Err(Error::Usage(problem.to_owned()).into());
    }
    let driver = agent.driver(args.session_choice()).await?;
    let first = first_message(
        &driver,
        &piped::prompt(args.prompt.as_deref())?,
        &args.image,
    )?;
    converse_in(&agent, driver, first).await
}

/// `agent setup`: the interface, opened on `/setup`.
pub(crate) async fn setup(agent: Builder, args: &RunArgs) -> anyhow::Result<Exit> {
    let agent = in_terminal(agent).build()?;
    if !io::stdout().is_terminal() {
        let problem = "setup needs a terminal. Without one, put a provider's key in the \
            environment, and run `agent config set model PROVIDER:MODEL`";
        return Err(Error::Usage(problem.to_owned()).into());
    }
    let driver = agent.driver(args.session_choice()).await?;
    converse_in(&agent, driver, Some(vec![Part::text("/setup")])).await
}

pub(crate) fn in_terminal(agent: Builder) -> Builder {
    agent
        .attended()
        .adjust(|options| options.in_terminal = true)
}

async fn converse_in(
    agent: &Agent,
    driver: Driver,
    first: Option<Vec<Part>>,
) -> anyhow::Result<Exit> {
    let (exit, id) = converse(driver, first, Some(agent.place().history_file())).await;
    if Sessions(agent.place()).exists(&id) {
        output::note(format_args!("To resume: agent -s {id}"));
    }
    Ok(exit?)
}

/// Also returns the id of the session that was open last.
pub(crate) async fn converse(
    driver: Driver,
    first: Option<Vec<Part>>,
    history_file: Option<PathBuf>,
) -> (io::Result<Exit>, String) {
    let front_end = async |requests, events| {
        let exit = agent_tui::run(requests, events, first, history_file).await?;
        Ok(match exit {
            agent_tui::Exit::Quit => Exit::Success,
            agent_tui::Exit::Interrupted => Exit::Interrupted,
            agent_tui::Exit::ForDemo => return Err(become_the_demo()),
        })
    };
    driver.serve(front_end).await
}

/// A new process gives the tour a terminal that nothing else reads. It returns only on failure.
fn become_the_demo() -> io::Error {
    agent_runtime::end_child_processes();
    match std::env::current_exe() {
        Ok(agent) => Command::new(agent).arg("demo").exec(),
        Err(error) => error,
    }
}

/// `None` if there is neither text nor an image.
pub(crate) fn first_message(
    driver: &Driver,
    text: &str,
    images: &[PathBuf],
) -> Result<Option<Vec<Part>>, Error> {
    let mut content = Vec::from_iter((!text.is_empty()).then(|| Part::text(text)));
    for image in images {
        content.push(driver.image(image)?);
    }
    Ok(Some(content).filter(|content| !content.is_empty()))
}
