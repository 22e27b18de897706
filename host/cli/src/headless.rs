//! `agent -p`: one turn, with the answer on standard output and all else on standard error.

use std::io;

use agent_protocol::{
    Event, Level, Outcome, Part, Refusal, Request, StopReason, Usage, text::call_summary,
};
use agent_runtime::{Agent, Error, Place};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc::{UnboundedReceiver, UnboundedSender},
};

use crate::{
    Exit,
    args::{OutputFormat, RunArgs},
    interactive::first_message,
    output, piped,
};

pub(crate) async fn run(place: Place, args: &RunArgs) -> anyhow::Result<Exit> {
    let format = args.output_format;
    let (agent, content) = prepare(place, args).await.inspect_err(|error| {
        if format != OutputFormat::Text {
            _ = output::json(&Event::TurnEnded(failed_start(error)));
        }
    })?;
    let outcome = agent
        .serve(async |requests, events| turn(content, format, requests, events).await)
        .await?;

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
    Ok(match outcome.stop_reason {
        StopReason::EndTurn => Exit::Success,
        StopReason::Cancelled => Exit::Interrupted,
        _ => Exit::Failure,
    })
}

async fn prepare(place: Place, args: &RunArgs) -> anyhow::Result<(Agent, Vec<Part>)> {
    let agent = Agent::new(place, args.options()).await?;
    let prompt = piped::prompt(args.prompt.as_deref())?;
    let content = first_message(&agent, &prompt, &args.image)?;
    let missing =
        || Error::Usage("there is no prompt. Write it after -p, or pipe it in".to_owned());
    Ok((agent, content.ok_or_else(missing)?))
}

async fn turn(
    content: Vec<Part>,
    format: OutputFormat,
    requests: UnboundedSender<Request>,
    mut events: UnboundedReceiver<Event>,
) -> anyhow::Result<Outcome> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    requests.send(Request::Prompt { content })?;
    loop {
        let event = tokio::select! {
            event = events.recv() => Some(event.ok_or_else(|| anyhow::anyhow!("the engine stopped"))?),
            _ = interrupt.recv() => None,
            _ = terminate.recv() => None,
        };
        let Some(event) = event else {
            requests.send(Request::Cancel)?;
            continue;
        };
        show(&event, format)?;
        if let Event::TurnEnded(outcome) = event {
            return Ok(outcome);
        }
    }
}

fn show(event: &Event, format: OutputFormat) -> io::Result<()> {
    match event {
        Event::Notice {
            level: Level::Info,
            text,
        } => output::note(text),
        Event::Notice {
            level: Level::Warning,
            text,
        } => output::note(format_args!("warning: {text}")),
        Event::Notice {
            level: Level::Error,
            text,
        } => output::note(format_args!("error: {text}")),
        Event::Retry { wait_ms, error, .. } => {
            output::note(format_args!(
                "warning: {error} Retrying in {} s.",
                wait_ms.div_ceil(1000)
            ));
        }
        Event::ToolStarted { name, input, .. } if format == OutputFormat::Text => {
            output::note(format_args!("• {name} {}", call_summary(input)));
        }
        _ => {}
    }
    match (format, event) {
        (OutputFormat::StreamJson, _) | (OutputFormat::Json, Event::TurnEnded(_)) => {
            output::json(event)
        }
        _ => Ok(()),
    }
}

fn describe(
    Refusal {
        tool,
        input,
        reason,
        rules,
    }: &Refusal,
) -> String {
    let refused = format!("refused: {tool} {}: {reason}.", call_summary(input));
    if rules.is_empty() {
        return refused;
    }
    let flags: Vec<_> = rules
        .iter()
        .map(|rule| format!("--allow '{}'", rule.replace('\'', r"'\''")))
        .collect();
    format!("{refused}\n  To allow it: {}", flags.join(" "))
}

/// Scripts that asked for JSON get their one result even when no turn could start.
fn failed_start(error: &anyhow::Error) -> Outcome {
    Outcome {
        text: error.to_string(),
        session_id: String::new(),
        is_error: true,
        stop_reason: StopReason::Error,
        refused: Vec::new(),
        usage: Usage::default(),
    }
}
