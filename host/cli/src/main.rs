//! The `agent` binary: it parses the command line, wires the rest, and prints.

mod args;
mod commands;
mod headless;
mod interactive;
mod output;
mod piped;
mod progress;
mod prompts;

use std::{io, path::Path, process::ExitCode};

use agent_runtime::{Error, Place};

use crate::args::{Cli, Command};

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
    let place = Place::from_env(cli.directory.as_deref().unwrap_or(Path::new(".")));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let exit = runtime.block_on(async {
        match cli.command {
            None if cli.run.print => headless::run(place, &cli.run).await,
            None => interactive::run(place?, &cli.run).await,
            Some(Command::Trust { yes }) => commands::trust::trust(place?, yes).await,
            Some(Command::Setup) => interactive::setup(place?, &cli.run).await,
            Some(Command::Models(command)) => command.run(place?, cli.run.settings_options()).await,
            Some(Command::Doctor) => {
                commands::doctor::run(place?, cli.run.settings_options()).await
            }
            Some(Command::Demo) => commands::demo::run().await,
            Some(Command::Untrust) => commands::trust::untrust(&place?),
            Some(Command::Plugin(command)) => command.run(place?, cli.run.settings_options()).await,
            Some(Command::Marketplace(command)) => {
                command.run(place?, cli.run.settings_options()).await
            }
            Some(Command::Mcp(command)) => command.run(place?, cli.run.settings_options()).await,
            Some(Command::Sessions(command)) => {
                command.run(&place?, &cli.run.settings_options()).await
            }
            Some(Command::Config(command)) => command.run(&place?, &cli.run.settings_options()),
        }
    });
    // A search or a name look-up that was cancelled must not hold up the exit.
    runtime.shutdown_background();
    agent_runtime::end_child_processes();
    exit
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
