//! A program in a pseudo-terminal, seen through a terminal emulator.

use std::{
    io::{Read, Write},
    num::NonZeroU16,
    process::Command,
    sync::{Arc, Condvar, Mutex, MutexGuard},
    thread,
};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::{
    process::{Pid, Signal, kill_process},
    termios::LocalModes,
};

use super::{PATIENCE, eventually};

/// The emulator is given whole frames, so that no test sees half of one.
const FRAME_START: &[u8] = b"\x1b[?2026h";
const FRAME_END: &[u8] = b"\x1b[?2026l";

pub(crate) struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    display: Arc<(Mutex<Display>, Condvar)>,
}

struct Display {
    emulator: vt100::Parser,
    output: Vec<u8>,
    /// How much of `output` the emulator has had.
    shown: usize,
    closed: bool,
}

impl Terminal {
    /// 80 columns by 24 rows.
    pub(crate) fn start(command: &Command) -> Self {
        Self::sized(command, 80, 24)
    }

    /// The program gets only the variables that were set on `command`.
    pub(crate) fn sized(command: &Command, columns: u16, rows: u16) -> Self {
        let pty = native_pty_system().openpty(size(columns, rows)).unwrap();
        let display = Display {
            emulator: vt100::Parser::new(cells(rows), cells(columns), 0),
            output: Vec::new(),
            shown: 0,
            closed: false,
        };
        let display = Arc::new((Mutex::new(display), Condvar::new()));
        let (reader, watched) = (pty.master.try_clone_reader().unwrap(), display.clone());
        thread::spawn(move || watch(reader, &watched));
        Self {
            child: pty.slave.spawn_command(Self::builder(command)).unwrap(),
            keyboard: pty.master.take_writer().unwrap(),
            master: pty.master,
            display,
        }
    }

    /// `command`, for a test that needs a pseudo-terminal of its own.
    pub(crate) fn builder(command: &Command) -> CommandBuilder {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap());
        builder.env_clear();
        builder.env("TERM", "xterm-256color");
        for (name, value) in command.get_envs() {
            if let Some(value) = value {
                builder.env(name, value);
            }
        }
        builder
    }

    pub(crate) fn send(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    pub(crate) fn paste(&mut self, text: &str) {
        self.send(&format!("\x1b[200~{text}\x1b[201~"));
    }

    pub(crate) fn resize(&self, columns: u16, rows: u16) {
        let mut display = self.display();
        display.emulator.set_size(cells(rows), cells(columns));
        self.master.resize(size(columns, rows)).unwrap();
    }

    pub(crate) fn signal(&self, signal: Signal) {
        let pid = self.child.process_id().unwrap().cast_signed();
        kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
    }

    /// The screen's text, with no spaces at the ends of rows.
    pub(crate) fn text(&self) -> String {
        text_of(self.display().emulator.screen())
    }

    /// For the cursor, the colours and the modes.
    pub(crate) fn screen(&self) -> vt100::Screen {
        self.display().emulator.screen().clone()
    }

    /// The first cell of `part`, on a row with no wide character before it.
    #[track_caller]
    pub(crate) fn cell_of(&self, part: &str) -> vt100::Cell {
        let screen = self.screen();
        let text = text_of(&screen);
        let cell = (0..).zip(text.lines()).find_map(|(row, line)| {
            let column = line[..line.find(part)?].chars().count();
            screen.cell(row, column.try_into().ok()?).cloned()
        });
        cell.unwrap_or_else(|| panic!("no {part:?} in:\n{text}"))
    }

    /// All that the program has written, escape codes included.
    pub(crate) fn output(&self) -> String {
        String::from_utf8_lossy(&self.display().output).into_owned()
    }

    /// Whether the terminal driver has echo and line editing off.
    pub(crate) fn is_raw(&self) -> bool {
        let flags = self.master.get_termios().unwrap().local_flags.bits();
        let modes = LocalModes::from_bits_retain(flags);
        !modes.contains(LocalModes::ICANON | LocalModes::ECHO)
    }

    /// Waits until the screen shows `part`, and returns that screen's text.
    #[track_caller]
    pub(crate) fn wait_for(&self, part: &str) -> String {
        self.wait_until(&format!("{part:?} shows"), |text| text.contains(part))
    }

    /// Waits until it shows them all at once. What comes together may be drawn in several frames.
    #[track_caller]
    pub(crate) fn wait_for_all(&self, parts: &[&str]) -> String {
        let all_show = |text: &str| parts.iter().all(|part| text.contains(part));
        self.wait_until(&format!("{parts:?} show"), all_show)
    }

    #[track_caller]
    pub(crate) fn wait_until(&self, what: &str, happened: impl Fn(&str) -> bool) -> String {
        let text = |display: &Display| text_of(display.emulator.screen());
        let text = text(&self.wait(|display| happened(&text(display))));
        assert!(happened(&text), "gave up waiting until {what}:\n{text}");
        text
    }

    /// Waits until the program has written `part`, which may be an escape code.
    #[track_caller]
    pub(crate) fn wait_for_output(&self, part: &str) {
        let written = |display: &Display| String::from_utf8_lossy(&display.output).contains(part);
        let written = written(&self.wait(written));
        assert!(written, "gave up waiting for {part:?}:\n{}", self.text());
    }

    /// Waits for the program to end and for the last of its output, and returns its status.
    #[track_caller]
    pub(crate) fn exit_code(&mut self) -> u32 {
        let closed = self.wait(|_| false).closed;
        assert!(closed, "the program is still running:\n{}", self.text());
        eventually("it ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().exit_code()
    }

    fn wait(&self, done: impl Fn(&Display) -> bool) -> MutexGuard<'_, Display> {
        let waiting = |display: &mut Display| !display.closed && !done(display);
        let changed = &self.display.1;
        let waited = changed.wait_timeout_while(self.display(), PATIENCE, waiting);
        waited.unwrap().0
    }

    fn display(&self) -> MutexGuard<'_, Display> {
        self.display.0.lock().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            _ = self.child.kill();
            _ = self.child.wait();
        }
    }
}

impl Display {
    fn receive(&mut self, bytes: &[u8]) {
        self.output.extend(bytes);
        self.closed = bytes.is_empty();
        // A read can end inside a frame's first code, which the emulator has then had part of.
        let from = self.shown.saturating_sub(FRAME_START.len());
        let recent = &self.output[from..];
        let last = |mark: &[u8]| recent.windows(mark.len()).rposition(|part| part == mark);
        let whole = match last(FRAME_START) {
            Some(start) if last(FRAME_END) < Some(start) && !self.closed => {
                self.shown.max(from + start)
            }
            _ => self.output.len(),
        };
        self.emulator.process(&self.output[self.shown..whole]);
        self.shown = whole;
    }
}

fn watch(mut reader: impl Read, (display, changed): &(Mutex<Display>, Condvar)) {
    let mut buffer = [0; 8192];
    loop {
        let count = reader.read(&mut buffer).unwrap_or(0);
        display.lock().unwrap().receive(&buffer[..count]);
        changed.notify_all();
        if count == 0 {
            return;
        }
    }
}

fn text_of(screen: &vt100::Screen) -> String {
    let rows = screen.rows(0, screen.size().1.get());
    rows.map(|row| row.trim_end().to_owned() + "\n").collect()
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

fn cells(count: u16) -> NonZeroU16 {
    NonZeroU16::new(count).unwrap()
}
