//! `agent -p`: one turn, with the answer on standard output and all else on standard error.

mod printer;

use agent_protocol::{Event, Outcome, Request, StopReason, split_command};
use agent_runtime::{Builder, Driver, Error, Tally};
use anyhow::{Context, anyhow};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use self::printer::Printer;
use crate::{
    Exit,
    args::{OutputFormat, RunArgs},
    interactive::first_message,
    output, piped,
    stop::Stop,
};

pub(crate) async fn run(agent: Builder, args: &RunArgs) -> anyhow::Result<Exit> {
    let format = args.output_format;
    let (agent, request) = prepare(agent, args).await.inspect_err(|error| {
        // Scripts that asked for JSON get their one result even when no turn could start.
        if format != OutputFormat::Text {
            let outcome = Outcome::plain(error.to_string(), StopReason::Error);
            _ = output::json(&Event::TurnEnded(outcome));
        }
    })?;
    let mut printer = Printer::new(format);
    let front_end = async |requests, events| follow(request, &mut printer, requests, events).await;
    let (outcome, session_id) = agent.serve(front_end).await;
    let outcome = outcome?.in_session(session_id);
    let exit = match outcome.stop_reason {
        StopReason::EndTurn => Exit::Success,
        StopReason::Cancelled => Exit::Interrupted,
        _ => Exit::Failure,
    };
    printer.conclude(outcome)?;
    Ok(exit)
}

async fn prepare(agent: Builder, args: &RunArgs) -> anyhow::Result<(Driver, Request)> {
    let mut agent = agent.build()?.driver(args.session_choice()).await?;
    // Piped text is data, so it is a command only if the user's own words are.
    let is_command = args
        .prompt
        .as_deref()
        .and_then(split_command)
        .is_some_and(|(name, _)| agent.has_command(name));
    if let Some(problem) = agent.missing_model().filter(|_| !is_command) {
        // A warning may be the cause, such as a `model` that was misspelled or is untrusted.
        agent.take_events().iter().for_each(output::notice);
        return Err(Error::Usage(problem).into());
    }
    let prompt = piped::prompt(args.prompt.as_deref())?;
    if let Some((name, arguments)) = split_command(&prompt).filter(|_| is_command) {
        let (name, arguments) = (name.to_owned(), arguments.to_owned());
        return Ok((agent, Request::Command { name, arguments }));
    }
    let missing =
        || Error::Usage("there is no prompt. Write it after -p, or pipe it in".to_owned());
    let content = first_message(&agent, &prompt, &args.image)?.ok_or_else(missing)?;
    Ok((agent, Request::Prompt(content.into())))
}

/// Shows events until all the work is done, which includes any turn that a plugin starts.
async fn follow(
    request: Request,
    printer: &mut Printer,
    requests: UnboundedSender<Request>,
    mut events: UnboundedReceiver<Event>,
) -> anyhow::Result<Outcome> {
    let mut stop = Stop::listen()?;
    let mut tally = Tally::new(matches!(request, Request::Command { .. }));
    requests.send(request)?;
    requests.send(Request::Close)?;
    let mut interrupted = false;
    loop {
        let event = tokio::select! {
            event = events.recv() => Some(event.context("the engine stopped")?),
            () = stop.asked() => None,
        };
        match event {
            None => {
                interrupted = true;
                _ = requests.send(Request::Cancel);
            }
            Some(Event::Closed) if interrupted => {
                let mut outcome = tally.total();
                (outcome.stop_reason, outcome.is_error) = (StopReason::Cancelled, true);
                return Ok(outcome);
            }
            Some(Event::Closed) => return Ok(tally.total()),
            Some(event) => {
                printer.show(&event).map_err(|error| {
                    anyhow!("the turn was cancelled, since its output cannot be written: {error}")
                })?;
                tally.add(event);
            }
        }
    }
}
