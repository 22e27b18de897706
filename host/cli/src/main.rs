//! The `agent` binary: it parses the command line, wires the rest, and prints.

mod args;
mod commands;
mod headless;
mod interactive;
mod output;
mod piped;
mod progress;
mod prompts;
mod stop;

use std::{io, path::Path, process::ExitCode};

use agent_runtime::Error;

use crate::args::{Cli, Command, Manage};

/// How the program ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success = 0,
    Failure = 1,
    Usage = 2,
    Interrupted = 130,
}

fn main() -> ExitCode {
    agent_runtime::serve_sandbox_if_asked();
    let exit = run(Cli::from_env()).unwrap_or_else(|error| report(&error));
    ExitCode::from(exit as u8)
}

fn run(cli: Cli) -> anyhow::Result<Exit> {
    agent_runtime::start_debug_log()?;
    let mut runtime = match cli.command {
        Some(Command::Serve(_)) => tokio::runtime::Builder::new_multi_thread(),
        // More threads would only slow the start.
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let exit = runtime.block_on(dispatch(cli));
    // A search or a name look-up that was cancelled must not hold up the exit.
    runtime.shutdown_background();
    agent_runtime::end_child_processes();
    exit
}

async fn dispatch(
    Cli {
        command,
        run,
        directory,
    }: Cli,
) -> anyhow::Result<Exit> {
    let builder = run.builder(directory.as_deref().unwrap_or(Path::new(".")));
    let command = match command {
        None if run.print => return headless::run(builder, &run).await,
        None => return interactive::run(builder, &run).await,
        Some(Command::Setup) => return interactive::setup(builder, &run).await,
        Some(Command::Demo) => return commands::demo::run().await,
        Some(Command::Serve(command)) => return command.run(builder).await,
        Some(Command::Acp(command)) => return command.run(builder, &run).await,
        Some(Command::Gateway(command)) => return command.run(builder).await,
        Some(Command::Reference(command)) => return command.run(),
        Some(Command::Manage(command)) => command,
    };
    let agent = builder.build()?;
    let (place, options) = (agent.place().clone(), agent.options().clone());
    match command {
        Manage::Trust { yes } => commands::trust::trust(place, yes).await,
        Manage::Untrust => commands::trust::untrust(&place),
        Manage::Models(command) => command.run(place, options).await,
        Manage::Doctor => commands::doctor::run(place, options).await,
        Manage::Plugin(command) => command.run(place, options).await,
        Manage::Marketplace(command) => command.run(place, options).await,
        Manage::Mcp(command) => command.run(place, options).await,
        Manage::Sessions(command) => command.run(&place, &options).await,
        Manage::Config(command) => command.run(&place, &options),
    }
}

fn report(error: &anyhow::Error) -> Exit {
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        // Whoever read the output has had enough.
        return Exit::Success;
    }
    output::note(format_args!("error: {error:#}"));
    match error.downcast_ref() {
        Some(Error::Usage(_)) => Exit::Usage,
        _ => Exit::Failure,
    }
}
