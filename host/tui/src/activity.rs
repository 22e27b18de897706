//! What is under way, and the line that says so.

use std::time::{Duration, Instant};

use ratatui::text::Span;

use crate::{theme::Theme, wrap::Row};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
pub(crate) const SPINNER_STEP: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Activity {
    turn: Option<Instant>,
    retry: Option<Retry>,
    compaction: Option<Instant>,
    /// By name, in the order that they started.
    commands: Vec<(String, Instant)>,
}

struct Retry {
    attempt: u32,
    since: Instant,
    wait: Duration,
}

impl Activity {
    pub(crate) fn is_busy(&self) -> bool {
        self.holds_conversation() || !self.commands.is_empty()
    }

    /// Whether a message would have to wait.
    pub(crate) fn holds_conversation(&self) -> bool {
        self.turn.is_some() || self.compaction.is_some()
    }

    pub(crate) fn start_turn(&mut self) {
        self.turn.get_or_insert_with(Instant::now);
    }

    pub(crate) fn end_turn(&mut self) {
        (self.turn, self.retry) = (None, None);
    }

    pub(crate) fn wait_to_retry(&mut self, attempt: u32, wait: Duration) {
        let since = Instant::now();
        self.retry = Some(Retry {
            attempt,
            since,
            wait,
        });
    }

    pub(crate) fn set_compacting(&mut self, compacting: bool) {
        self.compaction = compacting.then(Instant::now);
    }

    pub(crate) fn start_command(&mut self, name: &str) {
        self.commands.push((name.to_owned(), Instant::now()));
    }

    pub(crate) fn end_command(&mut self, name: &str) {
        if let Some(index) = self
            .commands
            .iter()
            .position(|(running, _)| running == name)
        {
            self.commands.remove(index);
        }
    }

    pub(crate) fn row(&self, now: Instant, theme: &Theme) -> Option<Row> {
        let (doing, since) = match (self.compaction, self.commands.last()) {
            (Some(since), _) => ("Compacting".to_owned(), since),
            (None, Some((name, since))) => (format!("Running /{name}"), *since),
            (None, None) => ("Working".to_owned(), self.turn?),
        };
        let elapsed = now.duration_since(since);
        let step = elapsed.as_millis() / SPINNER_STEP.as_millis();
        let spinner = SPINNER[step as usize % SPINNER.len()];
        let (doing, style) = match self.retry.as_ref().and_then(|retry| retry.countdown(now)) {
            Some(countdown) => (countdown, theme.warning),
            None => (format!("{doing} {}", time(elapsed.as_secs())), theme.accent),
        };
        Some(Row::from(vec![
            Span::styled(format!("{spinner} {doing}"), style),
            Span::styled(" · Esc to interrupt", theme.muted),
        ]))
    }
}

impl Retry {
    fn countdown(&self, now: Instant) -> Option<String> {
        let left = self.wait.checked_sub(now.duration_since(self.since))?;
        let left = time(left.as_secs() + 1);
        Some(format!("Retrying in {left} (attempt {})", self.attempt))
    }
}

fn time(seconds: u64) -> String {
    match seconds / 60 {
        0 => format!("{seconds}s"),
        minutes => format!("{minutes}m {:02}s", seconds % 60),
    }
}
