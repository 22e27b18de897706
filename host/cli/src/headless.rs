//! `agent -p`: one turn, with the answer on standard output and all else on standard error.

use agent_protocol::{
    Event, Outcome, Refusal, Request, StopReason, split_command, text::call_summary,
};
use agent_runtime::{Builder, Driver, Error, Tally};
use anyhow::{Context, anyhow};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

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
            _ = output::json(&Event::TurnEnded(Outcome::plain(
                error.to_string(),
                StopReason::Error,
            )));
        }
    })?;
    let (outcome, session_id) = agent
        .serve(async |requests, events| follow(request, format, requests, events).await)
        .await;
    let outcome = outcome?.in_session(session_id);

    for refusal in &outcome.refused {
        output::note(describe(refusal));
    }
    match outcome.stop_reason {
        StopReason::Error => output::note(format_args!("error: {}", outcome.text)),
        StopReason::Cancelled => {}
        _ if format == OutputFormat::Text && !outcome.text.is_empty() => {
            output::line(outcome.text.trim_end())?
        }
        _ => {}
    }
    if let Some(explanation) = outcome.stop_reason.explanation() {
        output::note(explanation);
    }
    let exit = match outcome.stop_reason {
        StopReason::EndTurn => Exit::Success,
        StopReason::Cancelled => Exit::Interrupted,
        _ => Exit::Failure,
    };
    if format != OutputFormat::Text {
        output::json(&Event::TurnEnded(outcome))?;
    }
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
        return Ok((
            agent,
            Request::Command {
                name: name.to_owned(),
                arguments: arguments.to_owned(),
            },
        ));
    }
    let missing =
        || Error::Usage("there is no prompt. Write it after -p, or pipe it in".to_owned());
    let content = first_message(&agent, &prompt, &args.image)?.ok_or_else(missing)?;
    Ok((agent, Request::Prompt(content.into())))
}

/// Shows events until all the work is done, which includes any turn that a plugin starts.
async fn follow(
    request: Request,
    format: OutputFormat,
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
                show(&event, format).map_err(|error| {
                    anyhow!("the turn was cancelled, since its output cannot be written: {error}")
                })?;
                tally.add(event);
            }
        }
    }
}

fn show(event: &Event, format: OutputFormat) -> std::io::Result<()> {
    match event {
        Event::Notice { .. } => output::notice(event),
        Event::Retry { wait_ms, error, .. } => {
            output::note(format_args!(
                "warning: {error} Retrying in {} s.",
                wait_ms.div_ceil(1000)
            ));
        }
        Event::TurnEnded(_) => return Ok(()),
        _ if format != OutputFormat::Text => {}
        Event::ToolStarted { name, input, .. } => {
            output::note(format_args!("• {name} {}", call_summary(input)))
        }
        Event::SubagentStarted(it) => {
            output::note(format_args!("  ◆ {}: {} on {}", it.id, it.name, it.model));
        }
        Event::SubagentEvent { id, event }
            if let Event::ToolStarted { name, input, .. } = &**event =>
        {
            output::note(format_args!("  • {id}: {name} {}", call_summary(input)));
        }
        Event::ToolRewritten { input, plugins, .. } => {
            output::note(format_args!(
                "  changed by {} to {}",
                plugins.join(" and "),
                call_summary(input)
            ));
        }
        Event::CompactionEnded {
            tokens_before,
            tokens_after: Some(after),
        } => {
            output::note(format_args!(
                "Compacted the conversation from about {tokens_before} tokens to {after}."
            ));
        }
        Event::Draft { text } => output::note(format_args!("Draft: {text}")),
        _ => {}
    }
    if format == OutputFormat::StreamJson {
        output::json(event)
    } else {
        Ok(())
    }
}

fn describe(
    Refusal {
        tool,
        input,
        reason,
        rules,
        ..
    }: &Refusal,
) -> String {
    let refused = format!("refused: {tool} {}: {reason}.", call_summary(input));
    if rules.is_empty() && reason.contains("is a protected path") {
        return format!(
            "{refused}\n  No rule allows that. Approve it in the terminal interface, or pass -y."
        );
    } else if rules.is_empty() && reason.starts_with("it adds a plugin") {
        return format!("{refused}\n  To load it for one run, pass -y.");
    } else if rules.is_empty() {
        return refused;
    }
    let flags: Vec<_> = rules
        .iter()
        .map(|rule| format!("--allow '{}'", rule.replace('\'', r"'\''")))
        .collect();
    format!("{refused}\n  To allow it: {}", flags.join(" "))
}
