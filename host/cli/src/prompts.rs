//! Questions on standard error, answered on standard input.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use agent_protocol::text::printable;
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};

const MAX_LINE_BYTES: u64 = 1_000_000;

/// `None` for an empty answer, and at the end of the input.
pub(crate) fn line(question: &str) -> io::Result<Option<String>> {
    write!(io::stderr(), "{} ", printable(question))?;
    let mut answer = String::new();
    let length = io::stdin()
        .lock()
        .take(MAX_LINE_BYTES)
        .read_line(&mut answer)?;
    if length as u64 == MAX_LINE_BYTES {
        let problem = format!("the answer is over {MAX_LINE_BYTES} bytes. Give one short line");
        return Err(io::Error::other(problem));
    }
    if length == 0 || !io::stdin().is_terminal() {
        writeln!(io::stderr())?;
    }
    Ok(Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty()))
}

/// Anything but yes is no.
pub(crate) fn confirm(question: &str) -> io::Result<bool> {
    let answer = line(&format!("{question} [y/N]"))?.unwrap_or_default();
    Ok(["y", "yes"].contains(&answer.to_lowercase().as_str()))
}

/// Like [`line`], but what is typed does not show.
pub(crate) fn secret(question: &str) -> io::Result<Option<String>> {
    let Ok(usual) = tcgetattr(io::stdin()) else {
        return line(question);
    };
    let mut hidden = usual.clone();
    hidden.local_modes.remove(LocalModes::ECHO);
    hidden.local_modes.insert(LocalModes::ECHONL);
    tcsetattr(io::stdin(), OptionalActions::Now, &hidden)?;
    let answer = line(question);
    tcsetattr(io::stdin(), OptionalActions::Now, &usual)?;
    answer
}
