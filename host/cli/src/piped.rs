//! The prompt, from the command line and from standard input.

use std::io::{self, IsTerminal, Stdin};

use agent_runtime::Error;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::output;

const MAX_BYTES: usize = 10_000_000;
/// Callers often leave a pipe open that they never write to.
const PATIENCE: Timespec = Timespec {
    tv_sec: 3,
    tv_nsec: 0,
};

/// `typed`, followed by whatever is piped in.
pub(crate) fn prompt(typed: Option<&str>) -> anyhow::Result<String> {
    let stdin = io::stdin();
    let typed = typed.filter(|text| !text.trim().is_empty());
    if stdin.is_terminal() {
        return Ok(typed.unwrap_or_default().to_owned());
    }
    let Some(bytes) = read(&stdin, typed.is_some())? else {
        return Ok(typed.unwrap_or_default().to_owned());
    };
    let piped = String::from_utf8_lossy(&bytes);
    let piped =
        Some(piped.trim_start_matches('\u{feff}').trim_end()).filter(|text| !text.is_empty());
    Ok(Vec::from_iter(typed.into_iter().chain(piped)).join("\n\n"))
}

/// `None` if the input is `optional` and nothing comes. Once something has, its end is waited for,
/// since a build may be silent for minutes.
fn read(stdin: &Stdin, optional: bool) -> anyhow::Result<Option<Vec<u8>>> {
    let (mut bytes, mut chunk, mut patient) = (Vec::new(), vec![0; 64 * 1024], true);
    loop {
        if patient && poll(&mut [PollFd::new(stdin, PollFlags::IN)], Some(&PATIENCE))? == 0 {
            if optional && bytes.trim_ascii().is_empty() {
                output::note(format_args!(
                    "warning: nothing came on standard input for {} seconds, so it is left out. \
                     Add `</dev/null` to skip the wait, or save a slow command's output to a \
                     file first.",
                    PATIENCE.tv_sec
                ));
                return Ok(None);
            }
            output::note("Waiting for the end of standard input.");
            patient = false;
        }
        match rustix::io::read(stdin, &mut chunk[..])? {
            0 => return Ok(Some(bytes)),
            count => bytes.extend_from_slice(&chunk[..count]),
        }
        if bytes.len() > MAX_BYTES {
            let problem = format!(
                "standard input is over {MAX_BYTES} bytes. Save it to a file and name that in \
                 the prompt"
            );
            return Err(Error::Usage(problem).into());
        }
    }
}
