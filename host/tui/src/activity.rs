//! What is under way, and the line that says so.

use std::time::{Duration, Instant};

use agent_protocol::Event;
use ratatui::text::Span;

use crate::{
    theme::Theme,
    wrap::{self, Row},
};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const BAR_CELLS: usize = 20;
pub(crate) const SPINNER_STEP: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Activity {
    turn: Option<Instant>,
    retry: Option<Retry>,
    compaction: Option<Instant>,
    /// By name, in the order that they started.
    commands: Vec<(String, Instant)>,
    /// What a command has last said that it is at, and its name.
    progress: Option<(String, String)>,
    /// The calls that the user started, by id.
    calls: Vec<(String, Instant)>,
}

struct Retry {
    attempt: u32,
    since: Instant,
    wait: Duration,
}

impl Activity {
    pub(crate) fn is_busy(&self) -> bool {
        self.holds_conversation() || !self.commands.is_empty() || !self.calls.is_empty()
    }

    /// Whether a message would have to wait.
    pub(crate) fn holds_conversation(&self) -> bool {
        self.turn.is_some() || self.compaction.is_some()
    }

    pub(crate) fn is_running(&self, command: &str) -> bool {
        self.commands.iter().any(|(name, _)| name == command)
    }

    pub(crate) fn start_turn(&mut self) {
        self.turn.get_or_insert_with(Instant::now);
    }

    pub(crate) fn start_command(&mut self, name: &str) {
        self.commands.push((name.to_owned(), Instant::now()));
    }

    pub(crate) fn follow(&mut self, event: &Event) {
        match event {
            Event::TurnStarted { .. } => self.start_turn(),
            Event::TurnEnded(_) => (self.turn, self.retry) = (None, None),
            Event::Retry {
                attempt, wait_ms, ..
            } => {
                self.retry = Some(Retry {
                    attempt: *attempt,
                    since: Instant::now(),
                    wait: Duration::from_millis(*wait_ms),
                });
            }
            Event::CompactionStarted => self.compaction = Some(Instant::now()),
            Event::CompactionEnded { .. } => (self.compaction, self.retry) = (None, None),
            Event::Progress {
                name,
                text,
                percent,
            } => {
                let bar = percent.map(bar).unwrap_or_default();
                self.progress = Some((name.clone(), wrap::label(text) + &bar));
            }
            Event::Question { .. } => self.progress = None,
            Event::CommandEnded { name, .. } => {
                self.progress.take_if(|(owner, _)| owner == name);
                end(&mut self.commands, name);
            }
            Event::ToolStarted {
                call_id,
                by_user: true,
                ..
            } => self.calls.push((call_id.clone(), Instant::now())),
            Event::ToolFinished(result) => end(&mut self.calls, &result.call_id),
            _ => {}
        }
    }

    /// `interrupt` names the key that does.
    pub(crate) fn row(&self, now: Instant, interrupt: &str, theme: &Theme) -> Option<Row> {
        let (doing, since) = match (self.compaction, self.commands.last(), self.turn) {
            (Some(since), ..) => ("Compacting".to_owned(), since),
            (_, Some((name, since)), _) => match &self.progress {
                Some((owner, doing)) if owner == name => (doing.clone(), *since),
                _ => (format!("Running /{name}"), *since),
            },
            (.., Some(since)) => ("Working".to_owned(), since),
            _ => ("Running".to_owned(), self.calls.first()?.1),
        };
        let elapsed = now.duration_since(since);
        let (doing, style, mut aside) = match &self.retry {
            Some(retry) if let Some(left) = retry.seconds_left(now) => (
                format!("Retrying in {}", time(left)),
                theme.warning,
                format!(" (attempt {})", retry.attempt),
            ),
            _ => (doing, theme.accent, format!(" {}", time(elapsed.as_secs()))),
        };
        if !interrupt.is_empty() {
            aside += &format!(" · {interrupt} to interrupt");
        }
        Some(Row::from(vec![
            Span::styled(format!("{} {doing}", spinner(elapsed)), style),
            Span::styled(aside, theme.muted),
        ]))
    }
}

fn bar(percent: u8) -> String {
    let full = usize::from(percent.min(100)) * BAR_CELLS / 100;
    let (done, left) = ("█".repeat(full), "░".repeat(BAR_CELLS - full));
    format!(" {done}{left} {percent}%")
}

fn end(running: &mut Vec<(String, Instant)>, name: &str) {
    if let Some(index) = running.iter().position(|(other, _)| other == name) {
        running.remove(index);
    }
}

impl Retry {
    fn seconds_left(&self, now: Instant) -> Option<u64> {
        let left = self.wait.checked_sub(now.duration_since(self.since))?;
        Some(left.as_secs() + 1)
    }
}

pub(crate) fn spinner(elapsed: Duration) -> &'static str {
    let step = elapsed.as_millis() / SPINNER_STEP.as_millis();
    SPINNER[step as usize % SPINNER.len()]
}

pub(crate) fn time(seconds: u64) -> String {
    match seconds / 60 {
        0 => format!("{seconds}s"),
        minutes => format!("{minutes}m {:02}s", seconds % 60),
    }
}
