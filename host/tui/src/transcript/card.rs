//! A subagent's card, under the call that it serves: who it is, what it does, what it has used.

use agent_protocol::{
    Event, StopReason, Subagent, Usage,
    text::{call_summary, count, dollars},
};
use ratatui::text::Span;
use serde_json::json;

use super::{
    Transcript,
    block::{Block, Look, counted},
    call::State,
    line::Line,
};
use crate::wrap::{self, Row};

/// How many of its calls show while it runs and is folded.
const LATEST_STEPS: usize = 3;

pub(super) struct Card {
    subagent: Subagent,
    steps: Vec<Step>,
    usage: Usage,
    is_retrying: bool,
    ending: Option<StopReason>,
}

struct Step {
    call_id: String,
    /// Fit to show.
    text: String,
    /// Unknown until it has ended.
    failed: Option<bool>,
}

impl Transcript {
    pub(crate) fn start_subagent(&mut self, subagent: &Subagent) {
        let served = subagent.call_id.as_ref();
        let mut cards = self.cards.values().copied();
        let is_served = |&entry: &usize| match &self.entries[entry].block {
            Block::Call(call) => call.cards.iter().any(|it| it.serves(served)),
            _ => false,
        };
        let open = served.and_then(|id| self.open_calls.get(id).copied());
        let entry = open.or_else(|| cards.find(is_served)).unwrap_or_else(|| {
            let (id, input) = (stand_in(subagent.id), json!({ "task": subagent.task }));
            self.start_call(&id, "subagent", &input, false);
            self.entries.len() - 1
        });
        self.cards.insert(subagent.id, entry);
        if let Block::Call(call) = self.entries[entry].block_mut() {
            call.cards.push(Card {
                subagent: subagent.clone(),
                steps: Vec::new(),
                usage: Usage::default(),
                is_retrying: false,
                ending: None,
            });
        }
    }

    pub(crate) fn follow_subagent(&mut self, id: u32, event: &Event) {
        if let Some(card) = self.card(id) {
            card.follow(event);
        }
    }

    pub(crate) fn end_subagent(&mut self, id: u32, reason: StopReason) {
        if let Some(card) = self.card(id) {
            card.ending = Some(reason);
        }
        self.cards.remove(&id);
        let state = match reason {
            StopReason::EndTurn => State::Done(String::new()),
            _ => State::Failed(String::new()),
        };
        self.set_state(&stand_in(id), state);
        self.open_calls.remove(&stand_in(id));
    }

    fn card(&mut self, id: u32) -> Option<&mut Card> {
        match self.entries[*self.cards.get(&id)?].block_mut() {
            Block::Call(call) => call.cards.iter_mut().find(|it| it.subagent.id == id),
            _ => None,
        }
    }
}

/// The id of the block that holds the card of a subagent that serves no call.
fn stand_in(id: u32) -> String {
    format!("subagent:{id}")
}

impl Card {
    fn serves(&self, call_id: Option<&String>) -> bool {
        call_id.is_some() && self.subagent.call_id.as_ref() == call_id
    }

    fn follow(&mut self, event: &Event) {
        self.is_retrying = matches!(event, Event::Retry { .. });
        match event {
            Event::Reply(reply) => self.usage += reply.usage,
            Event::ToolStarted {
                call_id,
                name,
                input,
                ..
            } => self.steps.push(Step {
                call_id: call_id.clone(),
                text: wrap::label(&format!("{name} {}", call_summary(input))),
                failed: None,
            }),
            Event::ToolRewritten { call_id, input, .. } if let Some(step) = self.step(call_id) => {
                step.text += &wrap::label(&format!(" ↻ {}", call_summary(input)));
            }
            Event::ToolFinished(result) if let Some(step) = self.step(&result.call_id) => {
                step.failed = Some(result.is_error);
            }
            _ => {}
        }
    }

    fn step(&mut self, call_id: &str) -> Option<&mut Step> {
        self.steps.iter_mut().rfind(|step| step.call_id == call_id)
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.text.as_str())
    }

    pub(super) fn lines(&self, look: &Look) -> Vec<Line> {
        let theme = look.theme;
        let shown = match self.ending {
            _ if look.is_open => self.steps.len(),
            None => LATEST_STEPS.min(self.steps.len()),
            Some(_) => 0,
        };
        let steps = self.steps[self.steps.len() - shown..].iter().map(|step| {
            let mark = match step.failed {
                None if self.ending.is_none() => Span::styled("  ● ", theme.accent),
                Some(false) => Span::styled("  ✓ ", theme.success),
                _ => Span::styled("  ✗ ", theme.error),
            };
            Row::from(vec![mark, Span::styled(step.text.clone(), theme.muted)])
        });
        let margin = "  ".repeat(self.subagent.depth as usize);
        let room = look.width.saturating_sub(margin.len());
        let rows = [self.heading(look)].into_iter().chain(steps);
        let lines = rows.map(|row| Line::new(wrap::clip_row(row, room)));
        Vec::from_iter(lines.map(|line| line.after(margin.clone().into())))
    }

    fn heading(&self, look: &Look) -> Row {
        let theme = look.theme;
        let (state, style) = match self.ending {
            None if self.is_retrying => ("retrying", theme.warning),
            None => ("working", theme.accent),
            Some(StopReason::EndTurn) => ("done", theme.success),
            Some(StopReason::MaxTurns | StopReason::MaxTokens) => ("unfinished", theme.warning),
            Some(StopReason::Cancelled) => ("stopped", theme.warning),
            _ => ("failed", theme.error),
        };
        let Usage {
            input_tokens,
            output_tokens,
            cost_usd,
            ..
        } = self.usage;
        let tokens = input_tokens.saturating_add(output_tokens);
        let facts = [
            (!self.steps.is_empty()).then(|| counted(self.steps.len(), "call")),
            (tokens > 0).then(|| format!("{} tokens", count(tokens))),
            cost_usd.map(dollars),
            Some(wrap::label(&self.subagent.model)),
        ];
        let facts = facts.into_iter().flatten().map(|fact| format!(" · {fact}"));
        Row::from(vec![
            Span::styled("◆ ", style),
            Span::styled(wrap::label(&self.subagent.name), theme.strong),
            Span::styled(" · ", theme.muted),
            Span::styled(state, style),
            Span::styled(String::from_iter(facts), theme.muted),
        ])
    }
}
