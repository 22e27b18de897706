//! What a headless run prints, as it goes and at its end.

use std::io;

use agent_protocol::{Event, Level, Outcome, Refusal, StopReason, text::call_summary};

use crate::{args::OutputFormat, output};

pub(super) struct Printer {
    format: OutputFormat,
    /// It may also become the run's outcome, and is not printed twice.
    last_error: Option<String>,
}

impl Printer {
    pub(super) fn new(format: OutputFormat) -> Self {
        let last_error = None;
        Self { format, last_error }
    }

    pub(super) fn show(&mut self, event: &Event) -> io::Result<()> {
        match event {
            Event::Notice { level, text } => {
                output::leveled(*level, text);
                if *level == Level::Error {
                    self.last_error = Some(text.clone());
                }
            }
            Event::Retry { wait_ms, error, .. } => {
                let seconds = wait_ms.div_ceil(1000);
                output::note(format_args!("warning: {error} Retrying in {seconds} s."));
            }
            Event::TurnEnded(_) => return Ok(()),
            _ if self.format != OutputFormat::Text => {}
            _ => activity(event).into_iter().for_each(output::note),
        }
        match self.format {
            OutputFormat::StreamJson => output::json(event),
            _ => Ok(()),
        }
    }

    pub(super) fn conclude(self, outcome: Outcome) -> io::Result<()> {
        outcome.refused.iter().map(describe).for_each(output::note);
        let (text, is_text) = (&outcome.text, self.format == OutputFormat::Text);
        match outcome.stop_reason {
            StopReason::Error if self.last_error.as_ref() != Some(text) => {
                output::leveled(Level::Error, text);
            }
            StopReason::Error | StopReason::Cancelled => {}
            _ if is_text && !text.is_empty() => output::line(text.trim_end())?,
            _ => {}
        }
        if let Some(explanation) = outcome.stop_reason.explanation() {
            output::note(explanation);
        }
        match is_text {
            true => Ok(()),
            false => output::json(&Event::TurnEnded(outcome)),
        }
    }
}

/// A line for someone who watches the run.
fn activity(event: &Event) -> Option<String> {
    Some(match event {
        Event::ToolStarted { name, input, .. } => format!("• {name} {}", call_summary(input)),
        Event::SubagentStarted(it) => format!("  ◆ {}: {} on {}", it.id, it.name, it.model),
        Event::SubagentEvent { id, event }
            if let Event::ToolStarted { name, input, .. } = &**event =>
        {
            format!("  • {id}: {name} {}", call_summary(input))
        }
        Event::ToolRewritten { input, plugins, .. } => {
            let plugins = plugins.join(" and ");
            format!("  changed by {plugins} to {}", call_summary(input))
        }
        Event::CompactionEnded {
            tokens_before,
            tokens_after: Some(after),
        } => format!("Compacted the conversation from about {tokens_before} tokens to {after}."),
        Event::Draft { text } => format!("Draft: {text}"),
        _ => return None,
    })
}

fn describe(refusal: &Refusal) -> String {
    let Refusal { tool, reason, .. } = refusal;
    let call = call_summary(&refusal.input);
    let advice = advice(refusal).map(|advice| format!("\n  {advice}"));
    format!("refused: {tool} {call}: {reason}.") + &advice.unwrap_or_default()
}

fn advice(Refusal { reason, rules, .. }: &Refusal) -> Option<String> {
    if !rules.is_empty() {
        let flag = |rule: &String| format!("--allow {}", output::shell_word(rule));
        let flags = Vec::from_iter(rules.iter().map(flag));
        Some(format!("To allow it: {}", flags.join(" ")))
    } else if reason.contains("is a protected path") {
        Some("No rule allows that. Approve it in the terminal interface, or pass -y.".to_owned())
    } else if reason.starts_with("it adds a plugin") {
        Some("To load it for one run, pass -y.".to_owned())
    } else {
        None
    }
}
