//! Puts text on the clipboard of the machine that the terminal is on.

use std::{
    env,
    io::{self, Write},
    process::{Command, Stdio},
    thread,
};

use base64::{Engine, engine::general_purpose::STANDARD};

/// Terminals do not say whether it worked.
pub(crate) fn copy(text: &str) {
    let mut terminal = io::stdout().lock();
    // If the terminal is gone, the next frame finds that out.
    _ = write!(terminal, "\x1b]52;c;{}\x07", STANDARD.encode(text)).and_then(|()| terminal.flush());
    if env::var_os("TMUX").is_some() {
        let text = text.to_owned();
        thread::spawn(move || through_tmux(&text));
    }
}

/// As it is set up by default, tmux drops the sequence from programs, but sends its own when asked.
fn through_tmux(text: &str) -> io::Result<()> {
    let mut tmux = Command::new("tmux")
        .args(["load-buffer", "-w", "-"])
        // A relative folder on `PATH` must not find a program in the project.
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let written = tmux
        .stdin
        .take()
        .map_or(Ok(()), |mut input| input.write_all(text.as_bytes()));
    tmux.wait().and(written)
}
