//! The terminal interface: a front end that knows the engine only by its requests and events.
//!
//! `app` holds all state and does no I/O, `screen` and `input` own the terminal, and the loop here
//! joins them.

mod activity;
mod app;
mod color;
mod command;
mod dialog;
mod diff;
mod editor;
#[cfg(test)]
mod fuzz;
mod input;
mod keymap;
mod list;
mod menu;
mod offscreen;
mod prompt;
mod screen;
mod status;
mod theme;
mod transcript;
mod widgets;
mod wrap;

use std::{
    io,
    path::PathBuf,
    time::{Duration, Instant},
};

use agent_protocol::{Event, Part, Request};
use tokio::{
    sync::mpsc::{UnboundedReceiver, UnboundedSender},
    task::JoinSet,
    time::sleep_until,
};

pub use crate::offscreen::Offscreen;
use crate::{
    app::{App, Effect},
    color::Depth,
    input::Input,
    screen::Screen,
    theme::Theme,
};

/// Changes that come closer together than this share a frame.
const FRAME_GAP: Duration = Duration::from_millis(12);

/// Why the interface ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The user asked to leave.
    Quit,
    /// A signal came, or the terminal went away.
    Interrupted,
    /// The user wants `agent demo` instead.
    ForDemo,
}

/// Takes over the terminal until the user leaves, and gives it back as it was.
pub async fn run(
    requests: UnboundedSender<Request>,
    events: UnboundedReceiver<Event>,
    first_prompt: Option<Vec<Part>>,
    history_file: Option<PathBuf>,
) -> io::Result<Exit> {
    // Signals are caught first, so that none can end the process with the terminal still raw.
    let input = Input::start()?;
    let screen = Screen::open()?;
    let theme = Theme::new(Depth::from_environment(), None);
    let mut interface = Interface {
        app: App::new(requests, theme, history_file),
        screen,
        input,
        pastes: JoinSet::new(),
        wants_demo: false,
    };
    let served = interface.serve(events, first_prompt).await;
    let closed = interface
        .screen
        .close(|width| interface.app.farewell(width));
    match served.and_then(|exit| closed.map(|()| exit)) {
        Err(_) if screen::is_gone() => Ok(Exit::Interrupted),
        ended => ended,
    }
}

struct Interface {
    app: App,
    screen: Screen,
    input: Input,
    /// Reading the clipboard can take seconds, and keys must not wait for it.
    pastes: JoinSet<Result<Part, String>>,
    wants_demo: bool,
}

impl Interface {
    async fn serve(
        &mut self,
        mut events: UnboundedReceiver<Event>,
        mut first_prompt: Option<Vec<Part>>,
    ) -> io::Result<Exit> {
        let mut drawn = Instant::now();
        let mut next_frame = Some(drawn);
        let mut has_begun = false;
        // Whether input waits to be drawn, and whether the last frame drew any.
        let (mut has_input, mut drew_input) = (false, false);
        loop {
            while let Ok(event) = events.try_recv() {
                self.on_event(event)?;
                next_frame = Some(drawn + FRAME_GAP);
            }
            if self.wants_demo {
                return Ok(Exit::ForDemo);
            }
            if !has_begun && self.app.knows_commands() {
                has_begun = true;
                self.app.set_up_if_needed(first_prompt.as_deref());
            }
            if let Some(content) = first_prompt.take_if(|_| has_begun && !self.app.is_setting_up())
                && let Some(effect) = self.app.open_with(content)
                && let Some(exit) = self.perform(effect).await?
            {
                return Ok(exit);
            }
            let now = Instant::now();
            // Frames for events delay neither the first frame nor a key.
            let is_urgent = self.screen.is_blank() || (has_input && !drew_input);
            if is_urgent || next_frame.is_some_and(|due| due <= now) {
                self.screen.draw(|frame| self.app.draw(frame, now))?;
                drawn = Instant::now();
                drew_input = std::mem::take(&mut has_input);
                next_frame = self.app.next_change(now);
            }
            tokio::select! {
                input = self.input.next() => {
                    let Some(input) = input? else {
                        return Ok(Exit::Interrupted);
                    };
                    has_input = true;
                    if let Some(effect) = self.app.on_input(input, Instant::now())
                        && let Some(exit) = self.perform(effect).await?
                    {
                        return Ok(exit);
                    }
                }
                event = events.recv() => {
                    self.on_event(event.ok_or_else(|| io::Error::other("the engine stopped"))?)?;
                }
                Some(Ok(image)) = self.pastes.join_next() => self.app.clipboard_image(image),
                () = sleep_until(next_frame.unwrap_or(now).into()), if next_frame.is_some() => {}
            }
            next_frame = Some(drawn + FRAME_GAP);
        }
    }

    fn on_event(&mut self, event: Event) -> io::Result<()> {
        if let Some(text) = self.app.notification(&event) {
            self.screen.notify(&text)?;
        }
        self.wants_demo |= matches!(event, Event::DemoWanted);
        self.app.on_event(event);
        Ok(())
    }

    /// Returns how the interface ends, if it does.
    async fn perform(&mut self, effect: Effect) -> io::Result<Option<Exit>> {
        match effect {
            Effect::Quit => return Ok(Some(Exit::Quit)),
            Effect::Suspend => self.screen.suspend()?,
            Effect::Repaint => self.screen.clear()?,
            Effect::Copy(text) => transcript::clipboard::copy(&text),
            Effect::ReadClipboard => _ = self.pastes.spawn(prompt::clipboard::image()),
            Effect::Edit(draft) => {
                self.screen.lend();
                match self.input.lend(prompt::external::edit(draft)).await? {
                    Some(result) => self.app.edited(result),
                    None => return Ok(Some(Exit::Interrupted)),
                }
            }
        }
        Ok(None)
    }
}
