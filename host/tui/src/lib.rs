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
mod input;
mod keymap;
mod list;
mod menu;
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
    time::sleep_until,
};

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
    let app = App::new(requests, theme, history_file);
    match serve(app, screen, input, events, first_prompt).await {
        Err(_) if screen::is_gone() => Ok(Exit::Interrupted),
        ended => ended,
    }
}

async fn serve(
    mut app: App,
    mut screen: Screen,
    mut input: Input,
    mut events: UnboundedReceiver<Event>,
    mut first_prompt: Option<Vec<Part>>,
) -> io::Result<Exit> {
    let mut drawn = Instant::now();
    let mut next_frame = Some(drawn);
    loop {
        while let Ok(event) = events.try_recv() {
            app.on_event(event);
            next_frame = Some(drawn + FRAME_GAP);
        }
        if let Some(content) = first_prompt.take_if(|_| app.knows_commands())
            && app.open_with(content) == Some(Effect::Quit)
        {
            return Ok(Exit::Quit);
        }
        let now = Instant::now();
        // Events that were waiting at the start do not delay the first frame.
        if screen.is_blank() || next_frame.is_some_and(|due| due <= now) {
            screen.draw(|frame| app.draw(frame, now))?;
            drawn = Instant::now();
            next_frame = app.next_change(now);
        }
        tokio::select! {
            input = input.next() => {
                let Some(input) = input? else {
                    return Ok(Exit::Interrupted);
                };
                match app.on_input(input, Instant::now()) {
                    Some(Effect::Quit) => return Ok(Exit::Quit),
                    Some(Effect::Suspend) => screen.suspend()?,
                    Some(Effect::Repaint) => screen.clear()?,
                    Some(Effect::Copy(text)) => _ = transcript::clipboard::copy(&text),
                    Some(Effect::Edit(draft)) => {
                        screen.lend();
                        app.edited(prompt::external::edit(draft).await);
                    }
                    Some(Effect::ReadClipboard) => {
                        app.clipboard_image(prompt::clipboard::image().await);
                    }
                    None => {}
                }
            }
            event = events.recv() => {
                app.on_event(event.ok_or_else(|| io::Error::other("the engine stopped"))?);
            }
            () = sleep_until(next_frame.unwrap_or(now).into()), if next_frame.is_some() => {}
        }
        next_frame = Some(drawn + FRAME_GAP);
    }
}
