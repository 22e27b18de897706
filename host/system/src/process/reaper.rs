//! Ends the agent's children however the agent itself ends.
//!
//! A process that is killed runs no code of its own, so a small shell script waits on a pipe from
//! it, and kills the sessions that it was told of when that pipe closes.

use std::{
    fs,
    io::{self, Write},
    os::{
        fd::{AsFd, BorrowedFd},
        unix::process::CommandExt,
    },
    process::{Child, ChildStdin, Command, Stdio},
    sync::Mutex,
};

use agent_core::lock;
use rustix::process::{Pid, RawPid, Signal, kill_process_group};

static REAPER: Mutex<Option<Child>> = Mutex::new(None);

/// Starts `command` in a new session, which leaves it without a terminal to wait on.
#[expect(
    unsafe_code,
    reason = "the standard library has no stable way to start a session"
)]
pub(crate) fn spawn_watched(
    mut command: tokio::process::Command,
) -> io::Result<(tokio::process::Child, Watched)> {
    watch(|reaper| {
        let copy = reaper.try_clone_to_owned()?;
        // SAFETY: the closure makes two system calls, and neither allocates nor locks.
        let child = unsafe { command.pre_exec(move || announce(copy.as_fd())) }.spawn()?;
        let leader = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let leader = leader.ok_or_else(|| io::Error::other("the new process has no id"))?;
        Ok((child, leader))
    })
}

/// `start` is given the reaper's input, on which its child must [`announce`] itself.
pub(super) fn watch<T>(
    start: impl FnOnce(BorrowedFd<'_>) -> io::Result<(T, Pid)>,
) -> io::Result<(T, Watched)> {
    // Held throughout, so that the next order is about this same child.
    let mut reaper = lock(&REAPER);
    let pipe = orders(&mut reaper)?;
    let started = start(pipe.as_fd());
    let told = match &started {
        Ok((_, leader)) => pipe.write_all(format!("watch {leader}\n").as_bytes()),
        Err(_) => pipe.write_all(b"failed\n"),
    };
    drop(reaper);
    let (child, leader) = started?;
    let watched = Watched { leader };
    told.map(|()| (child, watched))
}

/// A child starts its session and names itself, since the agent may be killed before it has
/// learned the id.
pub(super) fn announce(reaper: BorrowedFd<'_>) -> io::Result<()> {
    let leader = rustix::process::setsid()?;
    let mut line = io::Cursor::new([0; 32]);
    writeln!(line, "starting {}", leader.as_raw_nonzero())?;
    rustix::io::write(reaper, &line.get_ref()[..line.position() as usize])?;
    Ok(())
}

/// The reaper's input. It is started if it does not run.
fn orders(reaper: &mut Option<Child>) -> io::Result<&mut ChildStdin> {
    if reaper
        .as_mut()
        .is_none_or(|child| !matches!(child.try_wait(), Ok(None)))
    {
        *reaper = Some(start()?);
    }
    let pipe = reaper.as_mut().and_then(|child| child.stdin.as_mut());
    pipe.ok_or(io::ErrorKind::BrokenPipe.into())
}

fn start() -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", "eval \"$SCRIPT\"", "agent-reaper"])
        .env_clear()
        .env("SCRIPT", include_str!("reaper.sh"))
        .current_dir("/")
        // Out of the agent's group, it is not hit by what is aimed at that.
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}

/// For a sandbox's server, which collects its children itself and needs no lasting reaper.
#[cfg(target_os = "linux")]
#[expect(
    unsafe_code,
    reason = "the standard library has no stable way to start a session"
)]
pub(crate) fn spawn_in_session(mut command: Command) -> io::Result<Pid> {
    let detach = || Ok(rustix::process::setsid().map(|_| ())?);
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    let child = unsafe { command.pre_exec(detach) }.spawn()?;
    Ok(Pid::from_child(&child))
}

/// Kills a session and its descendants before it returns.
#[cfg(target_os = "linux")]
pub(crate) fn end_session(leader: Pid) {
    if let Ok(mut reaper) = start() {
        if let Some(orders) = &mut reaper.stdin {
            _ = writeln!(orders, "end {}", leader.as_raw_nonzero());
        }
        _ = reaper.wait();
    }
    _ = kill_process_group(leader, Signal::KILL);
}

/// Whether any process of a session is left, even one that has ended and waits to be collected.
#[cfg(target_os = "linux")]
pub(crate) fn session_lasts(leader: Pid) -> bool {
    rustix::process::test_kill_process_group(leader).is_ok() || is_listed_session(leader)
}

/// Ends every child that is left, and waits until they are gone. For a program about to exit.
pub fn end_all() {
    if let Some(mut reaper) = lock(&REAPER).take() {
        // Waiting closes its input first.
        _ = reaper.wait();
    }
}

fn tell(order: &str, leader: Pid) -> io::Result<()> {
    let mut reaper = lock(&REAPER);
    let pipe = reaper.as_mut().and_then(|child| child.stdin.as_mut());
    let line = format!("{order} {}\n", leader.as_raw_nonzero());
    pipe.ok_or(io::ErrorKind::BrokenPipe)?
        .write_all(line.as_bytes())
}

/// A session that the reaper knows of. Dropping it kills the session and its descendants.
pub(crate) struct Watched {
    leader: Pid,
}

impl Watched {
    pub(super) async fn has_members(&self) -> bool {
        let leader = self.leader;
        if rustix::process::test_kill_process_group(leader).is_ok() {
            return true;
        }
        if is_newest_process(leader) {
            return false;
        }
        let listed = tokio::task::spawn_blocking(move || is_listed_session(leader));
        listed.await.unwrap_or(true)
    }

    /// For a session that has ended by itself.
    pub(crate) fn release(self) {
        _ = tell("forget", self.leader);
        std::mem::forget(self);
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        // Stopped and not killed, the group keeps its children for the reaper to find.
        let stopped = kill_process_group(self.leader, Signal::STOP).is_ok();
        if !stopped && !is_listed_session(self.leader) {
            _ = tell("forget", self.leader);
        } else if tell("end", self.leader).is_err() {
            _ = kill_process_group(self.leader, Signal::KILL);
        }
    }
}

/// Whether Linux has given out no id since, which spares most commands a list of all processes.
fn is_newest_process(id: Pid) -> bool {
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let newest = load.split_whitespace().last().map(str::parse);
    newest == Some(Ok(id.as_raw_nonzero().get()))
}

/// Programs such as `timeout` move to a group of their own. On Linux, /proc still lists them.
///
/// It runs after many commands, so it opens no file for each process.
fn is_listed_session(leader: Pid) -> bool {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.any(|id| getsid(id) == leader.as_raw_nonzero().get())
}

// SAFETY: this is the signature that POSIX gives, and the call takes any number.
#[expect(
    unsafe_code,
    reason = "rustix assumes that no session is 0, as that of a kernel thread is"
)]
unsafe extern "C" {
    safe fn getsid(process: RawPid) -> RawPid;
}
