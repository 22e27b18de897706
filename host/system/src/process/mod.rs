//! Child processes that have no terminal and do not outlive the agent.

mod reaper;

use std::{
    env, io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
    time::Duration,
};

use rustix::process::Pid;
use tokio::{
    io::AsyncReadExt,
    net::unix::pipe,
    process::{Child, Command},
};

use self::reaper::Watched;
pub use self::reaper::end_all;

const CHUNK: usize = 64 * 1024;
/// The most that a pipe can hold on Linux without privilege.
const MAX_PIPE_BYTES: usize = 1024 * 1024;

/// A program in a session of its own, with its output and errors in one stream.
///
/// Dropping it before it exits kills all that it started. What it leaves running in the background
/// when it exits ends with the agent.
pub struct Process {
    child: Child,
    output: pipe::Receiver,
    watched: Watched,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        let output = pipe::Receiver::from_owned_fd(reader.into())?;
        let (child, watched) = spawn_watched(command)?;
        Ok(Self {
            child,
            output,
            watched,
        })
    }

    /// Passes on the output until the program itself exits, whoever else still holds the pipe.
    pub async fn finish(mut self, mut on_output: impl FnMut(&[u8])) -> io::Result<ExitStatus> {
        let mut chunk = vec![0; CHUNK];
        let mut open = true;
        let status = loop {
            tokio::select! {
                status = self.child.wait() => break status?,
                read = self.output.read(&mut chunk), if open => match read? {
                    0 => open = false,
                    count => on_output(&chunk[..count]),
                },
            }
        };
        // Not `try_read`, which trusts a readiness that the runtime may not have seen yet.
        let mut drained = 0;
        while open && drained < MAX_PIPE_BYTES {
            match rustix::io::read(&self.output, &mut chunk[..]) {
                Ok(0) => open = false,
                Ok(count) => {
                    on_output(&chunk[..count]);
                    drained += count;
                }
                Err(_) => break,
            }
        }
        tokio::spawn(tend_background(self.output, self.watched));
        Ok(status)
    }
}

/// Starts `command` in a new session, which leaves it without a terminal to wait on.
#[expect(
    unsafe_code,
    reason = "the standard library has no stable way to start a session"
)]
fn spawn_watched(mut command: Command) -> io::Result<(Child, Watched)> {
    reaper::start()?;
    // SAFETY: the closure makes one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let child = command.spawn()?;
    let leader = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
    let leader = leader.ok_or_else(|| io::Error::other("the new process has no id"))?;
    Ok((child, Watched::new(leader)?))
}

/// Discards what background processes write, so that they neither block nor die of a closed pipe,
/// and stops watching them once they are gone, since their id may then be given to a stranger.
async fn tend_background(mut output: pipe::Receiver, watched: Watched) {
    _ = tokio::io::copy(&mut output, &mut tokio::io::sink()).await;
    while watched.has_members().await {
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
    watched.release();
}

/// Finds a program on `PATH`, passing over relative entries and any in `distrusted`.
pub fn find_program(name: &str, distrusted: Option<&Path>) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(name));
    candidates.find(|program| {
        let runs = program
            .metadata()
            .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
        runs && distrusted.is_none_or(|folder| {
            program
                .canonicalize()
                .is_ok_and(|real| !real.starts_with(folder))
        })
    })
}
