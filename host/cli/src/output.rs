//! All that the binary prints goes through here, so that no text can act on the terminal.

use std::{
    fmt::Display,
    io::{self, Write},
    time::Duration,
};

use agent_protocol::{
    Event, Level,
    text::{self, printable},
};
use indicatif::ProgressBar;
use serde::Serialize;

/// A line of the result, on standard output.
pub(crate) fn line(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(&text.to_string()))
}

/// One JSON value on one line of standard output.
pub(crate) fn json(value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    io::stdout().write_all(&line)
}

/// A line about the run, on standard error. The run goes on if nobody reads that.
pub(crate) fn note(text: impl Display) {
    _ = io::stderr().write_all((printable(&text.to_string()) + "\n").as_bytes());
}

/// Prints the event if it is a notice.
pub(crate) fn notice(event: &Event) {
    if let Event::Notice { level, text } = event {
        leveled(*level, text);
    }
}

pub(crate) fn leveled(level: Level, text: &str) {
    match level {
        Level::Info => note(text),
        Level::Warning => note(format_args!("warning: {text}")),
        Level::Error => note(format_args!("error: {text}")),
    }
}

pub(crate) fn warnings(warnings: &[String]) {
    for warning in warnings {
        leveled(Level::Warning, warning);
    }
}

/// The text as it must be typed in a shell.
pub(crate) fn shell_word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or(text.into()).into_owned()
}

pub(crate) fn table<const N: usize>(rows: &[[String; N]]) -> io::Result<()> {
    table_within(rows, usize::MAX)
}

/// On a terminal, each row is cut to one line.
pub(crate) fn fitted_table<const N: usize>(rows: &[[String; N]]) -> io::Result<()> {
    let columns = rustix::termios::tcgetwinsize(io::stdout()).map(|size| size.ws_col);
    let columns = columns.ok().filter(|&count| count > 0);
    table_within(rows, columns.map_or(usize::MAX, usize::from))
}

fn table_within<const N: usize>(rows: &[[String; N]], width: usize) -> io::Result<()> {
    // One cell's escape code must not swallow the rest.
    let cells = |row: &[String; N]| row.each_ref().map(|cell| printable(cell));
    let table = text::table(&Vec::from_iter(rows.iter().map(cells)));
    let lines = table
        .lines()
        .map(|line| text::shortened(line, width) + "\n");
    io::stdout().write_all(String::from_iter(lines).as_bytes())
}

/// Shows a spinner, where there is a terminal, while `work` runs.
pub(crate) async fn while_busy<T>(message: String, work: impl Future<Output = T>) -> T {
    let spinner = ProgressBar::new_spinner().with_message(printable(&message));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let result = work.await;
    spinner.finish_and_clear();
    result
}
