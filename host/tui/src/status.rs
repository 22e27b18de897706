//! The two lines around the prompt: what the turn is doing, and what the session is set to.

use std::time::{Duration, Instant};

use agent_protocol::{Mode, Status, Usage};
use ratatui::text::Span;

use crate::{
    theme::Theme,
    wrap::{self, Row},
};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
pub(crate) const SPINNER_STEP: Duration = Duration::from_millis(100);

/// A turn under way.
pub(crate) struct Turn {
    started: Instant,
    retry: Option<Retry>,
}

struct Retry {
    attempt: u32,
    since: Instant,
    wait: Duration,
}

impl Turn {
    pub(crate) fn start() -> Self {
        Self {
            started: Instant::now(),
            retry: None,
        }
    }

    pub(crate) fn wait_to_retry(&mut self, attempt: u32, wait: Duration) {
        self.retry = Some(Retry {
            attempt,
            since: Instant::now(),
            wait,
        });
    }

    pub(crate) fn row(&self, now: Instant, theme: &Theme) -> Row {
        let elapsed = now.duration_since(self.started);
        let step = elapsed.as_millis() / SPINNER_STEP.as_millis();
        let spinner = SPINNER[step as usize % SPINNER.len()];
        let (doing, style) = match self.retry.as_ref().and_then(|retry| retry.countdown(now)) {
            Some(countdown) => (countdown, theme.warning),
            None => (format!("Working {}", time(elapsed.as_secs())), theme.accent),
        };
        Row::from(vec![
            Span::styled(format!("{spinner} {doing}"), style),
            Span::styled(" · Esc to interrupt", theme.muted),
        ])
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

pub(crate) fn model(status: &Status) -> String {
    wrap::label(status.model.as_deref().unwrap_or("no model"))
}

/// The status line. The folder gives way first when it is too long.
pub(crate) fn row(status: &Status, usage: Usage, width: usize, theme: &Theme) -> Row {
    let mode_style = match status.mode {
        Mode::Ask => theme.text,
        Mode::Edit => theme.warning,
        Mode::Plan => theme.accent,
    };
    let mode = format!("{} mode", status.mode);
    let tokens = match (usage.input_tokens, usage.output_tokens) {
        (0, 0) => String::new(),
        (input, output) => format!("  {} in · {} out", count(input), count(output)),
    };
    let room = width.saturating_sub(mode.len() + wrap::width(&tokens));
    let place = format!(" · {} · {}", model(status), wrap::label(&status.folder));
    let place = wrap::clip(&place, room);
    let gap = " ".repeat(room.saturating_sub(wrap::width(&place)));
    Row::from(vec![
        Span::styled(mode, mode_style),
        Span::styled(place + &gap + &tokens, theme.muted),
    ])
}

fn count(tokens: u64) -> String {
    match tokens {
        ..1_000 => tokens.to_string(),
        1_000..999_950 => format!("{:.1}k", tokens as f64 / 1e3),
        _ => format!("{:.1}M", tokens as f64 / 1e6),
    }
}
