//! Shows what a fetch, a push or a compile is at.

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use agent_protocol::text::printable;
use agent_runtime::plugins::{
    Plugins,
    market::{Market, Progress},
};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output;

/// One line on a terminal, and elsewhere a line for each step.
#[derive(Clone)]
pub(crate) struct Meter(ProgressBar);

impl Default for Meter {
    fn default() -> Self {
        let style = ProgressStyle::with_template("{spinner} {wide_msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
        Self(ProgressBar::new_spinner().with_style(style))
    }
}

impl Meter {
    pub(crate) fn market<'a>(&self, plugins: &'a Plugins) -> Market<'a> {
        let meter = self.clone();
        plugins.market(io::stdin().is_terminal(), move |it| meter.show(&it))
    }

    /// Clears the line when `work` is done.
    pub(crate) async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        let result = work.await;
        self.0.disable_steady_tick();
        self.0.finish_and_clear();
        result
    }

    fn show(&self, progress: &Progress<'_>) {
        let Self(bar) = self;
        if bar.is_hidden() {
            if !matches!(progress, Progress::Transferred(..)) {
                output::note(progress);
            }
            return;
        }
        if bar.is_finished() {
            bar.reset();
        }
        // Git may be asking for a password, which a redraw would wipe out.
        match progress {
            Progress::Compiling(_) => bar.enable_steady_tick(Duration::from_millis(100)),
            _ => bar.disable_steady_tick(),
        }
        bar.set_message(printable(&progress.to_string()));
    }
}
