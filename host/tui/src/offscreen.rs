//! The interface with no terminal, for benchmarks.

use std::time::Instant;

use agent_protocol::Event;
use ratatui::{Terminal, backend::TestBackend};
use tokio::sync::mpsc::unbounded_channel;

use crate::{app::App, color::Depth, theme::Theme};

#[doc(hidden)]
pub struct Offscreen {
    app: App,
    terminal: Terminal<TestBackend>,
}

impl Offscreen {
    pub fn new(columns: u16, rows: u16) -> Self {
        let (requests, _) = unbounded_channel();
        let Ok(terminal) = Terminal::new(TestBackend::new(columns, rows));
        let app = App::new(requests, Theme::new(Depth::True, None), None);
        Self { app, terminal }
    }

    pub fn receive(&mut self, event: Event) {
        self.app.on_event(event);
    }

    /// Lays out a frame, paints it, and finds the cells that changed.
    pub fn draw(&mut self) {
        let Ok(_) = self
            .terminal
            .draw(|frame| self.app.draw(frame, Instant::now()));
    }

    pub fn text(&self) -> String {
        self.terminal.backend().to_string()
    }
}
