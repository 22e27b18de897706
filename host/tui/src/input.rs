//! What comes from the terminal and the system: keys, the mouse, and the call to leave.

use std::{io, sync::mpsc as sync_mpsc, thread};

use crossterm::event::{self, Event};
use rustix::{
    event::{PollFd, PollFlags, poll},
    io::retry_on_intr,
};
use tokio::{
    signal::unix::{Signal, SignalKind, signal},
    sync::mpsc,
};

/// `None` stands for a terminal that has hung up.
type Reading = Option<io::Result<Event>>;

/// Crossterm reads on a thread of its own, because it spins for ever on a closed terminal.
pub(crate) struct Input {
    /// Each lets the thread read one event. So no read is under way while a key is handled, and
    /// the key may hand the terminal to another program.
    permits: sync_mpsc::Sender<()>,
    reading: bool,
    readings: mpsc::UnboundedReceiver<Reading>,
    signals: [Signal; 4],
}

impl Input {
    pub(crate) fn start() -> io::Result<Self> {
        let signals = [
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
            signal(SignalKind::interrupt())?,
            signal(SignalKind::quit())?,
        ];
        let (permits, permitted) = sync_mpsc::channel();
        let (sender, readings) = mpsc::unbounded_channel();
        let hang_ups = sender.clone();
        thread::Builder::new().spawn(move || {
            for () in permitted {
                _ = sender.send(Some(event::read()));
            }
        })?;
        thread::Builder::new().spawn(move || {
            if wait_for_hang_up() {
                _ = hang_ups.send(None);
            }
        })?;
        Ok(Self {
            permits,
            reading: false,
            readings,
            signals,
        })
    }

    /// The next event, or `None` when the program must end. Safe to cancel.
    pub(crate) async fn next(&mut self) -> io::Result<Option<Event>> {
        if !self.reading {
            self.reading = self.permits.send(()).is_ok();
        }
        let [terminate, hangup, interrupt, quit] = &mut self.signals;
        tokio::select! {
            reading = self.readings.recv() => {
                self.reading = false;
                reading.flatten().transpose()
            }
            _ = terminate.recv() => Ok(None),
            _ = hangup.recv() => Ok(None),
            _ = interrupt.recv() => Ok(None),
            _ = quit.recv() => Ok(None),
        }
    }

    /// Waits for a program that has the terminal, or gives `None` when this one must end. Call it
    /// only while handling an event, when nothing is being read.
    pub(crate) async fn lend<T>(&mut self, to: impl Future<Output = T>) -> io::Result<Option<T>> {
        let [terminate, hangup, interrupt, quit] = &mut self.signals;
        let outcome = tokio::select! {
            outcome = to => Some(outcome),
            _ = self.readings.recv() => None,
            _ = terminate.recv() => None,
            _ = hangup.recv() => None,
        };
        // A Ctrl+C that was meant for the other program came here too.
        *interrupt = signal(SignalKind::interrupt())?;
        *quit = signal(SignalKind::quit())?;
        Ok(outcome)
    }
}

/// SIGHUP goes to the session's leader, who need not pass it on.
fn wait_for_hang_up() -> bool {
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::HUP)];
    retry_on_intr(|| poll(&mut watched, None)).is_ok()
        && watched[0].revents().contains(PollFlags::HUP)
}
