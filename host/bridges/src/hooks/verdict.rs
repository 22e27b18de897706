//! Reads what a hook decided from its exit status and its output.

use std::process::Output;

use agent_protocol::text::shortened;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::events::Event;

const BLOCKING_STATUS: i32 = 2;
const NO_REASON: &str = "no reason was given";
const MAX_QUOTED_CHARS: usize = 2000;

#[derive(Default)]
pub(super) struct Verdict {
    pub(super) block: Option<String>,
    pub(super) ask: Option<String>,
    pub(super) allow: bool,
    /// Why all work must stop.
    pub(super) halt: Option<String>,
    /// For the model.
    pub(super) context: Option<String>,
    /// For the user.
    pub(super) message: Option<String>,
    /// The call's arguments, by Claude Code's names.
    pub(super) input: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    #[serde(rename = "continue")]
    go_on: Option<bool>,
    stop_reason: Option<String>,
    system_message: Option<String>,
    decision: Option<Decision>,
    reason: Option<String>,
    hook_specific_output: Option<Specific>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Specific {
    permission_decision: Option<Decision>,
    permission_decision_reason: Option<String>,
    updated_input: Option<Map<String, Value>>,
    additional_context: Option<String>,
}

/// From the most lenient to the strictest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Decision {
    #[serde(alias = "approve")]
    Allow,
    Ask,
    #[serde(alias = "block")]
    Deny,
}

impl Verdict {
    /// `name` opens a sentence about the hook. An error is a clause.
    pub(super) fn read(event: Event, output: &Output, name: &str) -> Result<Self, String> {
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        let (stdout, stderr) = (stdout.trim_start_matches('\u{feff}').trim(), stderr.trim());
        match output.status.code() {
            Some(0) => Self::of_success(event, stdout),
            Some(BLOCKING_STATUS) => {
                let printed = || Self::of_success(event, stdout).ok()?.block;
                let reason = filled(Some(stderr.to_owned())).or_else(printed);
                Ok(Self {
                    block: Some(reason.unwrap_or_else(|| format!("{name} gave no reason."))),
                    ..Self::default()
                })
            }
            code => {
                let (status, said) = (output.status, shortened(stderr, MAX_QUOTED_CHARS));
                let hint = match code {
                    // The shell could not start it, and its own words for this cause mislead.
                    Some(126 | 127) => "If the script has CRLF line endings, save it with LF. ",
                    _ => "",
                };
                let failure =
                    format!("it failed ({status}), and only status 2 blocks. {hint}{said}");
                Err(failure.trim_end().to_owned())
            }
        }
    }

    fn of_success(event: Event, stdout: &str) -> Result<Self, String> {
        let takes_text = matches!(event, Event::SessionStart | Event::UserPromptSubmit);
        let unreadable = |error| format!("its reply cannot be read ({error})");
        match serde_json::from_str(stdout) {
            Ok(reply @ Value::Object(_)) => Reply::deserialize(reply)
                .map(Self::from)
                .map_err(unreadable),
            // A guard whose quoting went wrong must not pass for one that has no objection.
            Err(error) if stdout.starts_with('{') && !takes_text => Err(unreadable(error)),
            _ => Ok(Self {
                context: filled(takes_text.then(|| stdout.to_owned())),
                ..Self::default()
            }),
        }
    }
}

impl From<Reply> for Verdict {
    fn from(reply: Reply) -> Self {
        let specific = reply.hook_specific_output.unwrap_or_default();
        let decision = specific.permission_decision.max(reply.decision);
        let or_none = |reason: Option<String>| reason.unwrap_or_else(|| NO_REASON.to_owned());
        let reason = or_none(filled(specific.permission_decision_reason).or(filled(reply.reason)));
        Self {
            block: (decision == Some(Decision::Deny)).then(|| reason.clone()),
            ask: (decision == Some(Decision::Ask)).then_some(reason),
            allow: decision == Some(Decision::Allow),
            halt: (reply.go_on == Some(false)).then(|| or_none(filled(reply.stop_reason))),
            context: filled(specific.additional_context),
            message: filled(reply.system_message),
            input: specific.updated_input,
        }
    }
}

fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}
