//! Takes over the terminal, and gives it back however the program leaves.

use std::{
    env,
    io::{self, BufWriter, IsTerminal, Stdout},
    mem::ManuallyDrop,
    panic,
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
};

use crossterm::{
    cursor::Show,
    event::{
        DisableBracketedPaste, DisableFocusChange, EnableBracketedPaste, EnableFocusChange,
        KeyboardEnhancementFlags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
    },
    execute, queue,
    style::Print,
    terminal::{
        BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
        disable_raw_mode, enable_raw_mode,
    },
};
use ratatui::{Frame, Terminal, backend::CrosstermBackend};
use rustix::process::{Signal, kill_current_process_group};

/// Buttons, drags and the wheel. Crossterm's command also asks for every move of the pointer, and
/// each would wake the program.
const MOUSE_ON: &str = "\x1b[?1002h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1002l";
/// Tells Shift+Enter from Enter. A terminal that lacks the protocol ignores it, and asking first
/// would delay the first frame.
const DISTINCT_KEYS: KeyboardEnhancementFlags = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES
    .union(KeyboardEnhancementFlags::REPORT_ALTERNATE_KEYS);
/// Enough for most frames to leave in one write.
const BUFFER_BYTES: usize = 64 * 1024;

/// Whether the terminal is in our modes. A static, since the panic hook needs it.
static TAKEN: AtomicBool = AtomicBool::new(false);

pub(crate) struct Screen {
    /// Its destructor only shows the cursor, as ours does, and panics if the terminal is gone.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    blank: bool,
}

impl Screen {
    pub(crate) fn open() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                give_back();
                report(panic);
            }));
        });
        let output = BufWriter::with_capacity(BUFFER_BYTES, io::stdout());
        let screen = Self {
            terminal: ManuallyDrop::new(Terminal::new(CrosstermBackend::new(output))?),
            blank: true,
        };
        take()?;
        Ok(screen)
    }

    /// Whether there is no frame on show.
    pub(crate) fn is_blank(&self) -> bool {
        self.blank
    }

    pub(crate) fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        // After a suspension, or a panic in some task that the program outlived.
        if !TAKEN.load(Ordering::SeqCst) {
            take()?;
            self.clear()?;
        }
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(render)?;
        self.blank = false;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    /// Makes the next frame a whole one.
    pub(crate) fn clear(&mut self) -> io::Result<()> {
        self.blank = true;
        // `Terminal::clear` would ask where the cursor is, and wait for the answer.
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())
    }

    /// Gives the terminal back until the next frame.
    pub(crate) fn lend(&mut self) {
        give_back();
        self.blank = true;
    }

    /// Calls a user who is looking elsewhere. `text` must be one printable line.
    pub(crate) fn notify(&mut self, text: &str) -> io::Result<()> {
        let mut notice = format!("\x1b]9;agent: {text}\x07");
        if env::var_os("TMUX").is_some() {
            notice = format!("\x1bPtmux;\x1b{notice}\x1b\\");
        }
        // The bell is for terminals that show no notices, and marks the window in tmux.
        execute!(self.terminal.backend_mut(), Print(notice), Print('\x07'))
    }

    /// Gives the terminal back for good, and leaves in it what `farewell` makes for its width.
    pub(crate) fn close(self, farewell: impl FnOnce(u16) -> String) -> io::Result<()> {
        let text = farewell(self.terminal.size()?.width);
        drop(self);
        let gap = if text.is_empty() { "" } else { "\n" };
        execute!(io::stdout(), Print(text), Print(gap))
    }

    /// Returns when the shell lets the job go on.
    pub(crate) fn suspend(&mut self) -> io::Result<()> {
        self.lend();
        Ok(kill_current_process_group(Signal::TSTP)?)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

/// Whether the terminal has hung up.
pub(crate) fn is_gone() -> bool {
    !io::stdout().is_terminal()
}

fn take() -> io::Result<()> {
    enable_raw_mode()?;
    TAKEN.store(true, Ordering::SeqCst);
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        PushKeyboardEnhancementFlags(DISTINCT_KEYS),
        EnableBracketedPaste,
        EnableFocusChange,
        Print(MOUSE_ON)
    )
}

/// Errors are dropped: they mean that no terminal is left to restore.
fn give_back() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        _ = execute!(
            io::stdout(),
            EndSynchronizedUpdate,
            Print(MOUSE_OFF),
            DisableFocusChange,
            DisableBracketedPaste,
            PopKeyboardEnhancementFlags,
            LeaveAlternateScreen,
            Show
        );
        _ = disable_raw_mode();
    }
}
