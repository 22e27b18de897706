//! The process inside a cell, which starts its commands and collects all that ends there.

use std::{
    collections::BTreeMap,
    env,
    io::{self, IoSliceMut, Read, Write},
    mem::MaybeUninit,
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    path::Path,
    process::{Command, exit},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx},
    io::Errno,
    net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg},
    process::{self, DumpableBehavior, Pid, PidfdFlags, RawPid, WaitOptions},
};

use super::{
    filter,
    wire::{self, Charter, Program},
};
use crate::process::{end_session, session_lasts, spawn_in_session};

/// Nothing wakes the server when a process that lost its parent ends.
const ORPHAN_CHECK: Timespec = Timespec {
    tv_sec: 1,
    tv_nsec: 0,
};
/// How many milliseconds killed processes get to be gone.
const DYING_TIME: usize = 2000;
/// The wait status of a shell that cannot start a program.
const CANNOT_START: i32 = 126 << 8;

static IS_OFFERED: AtomicBool = AtomicBool::new(false);

/// The first thing for `main` to call. It does not return in a process that was started as a
/// cell's server. A program that never calls it has no sandbox.
pub fn serve_if_asked() {
    IS_OFFERED.store(true, Ordering::Relaxed);
    if env::args_os().skip(1).eq([wire::FLAG]) {
        if let Err(error) = Server::open().and_then(Server::serve) {
            _ = writeln!(io::stderr(), "{error}");
            exit(1);
        }
        exit(0);
    }
}

pub(super) fn is_offered() -> bool {
    IS_OFFERED.load(Ordering::Relaxed)
}

struct Server {
    /// `None` once the agent has closed it.
    control: Option<UnixStream>,
    is_resting: bool,
    started: BTreeMap<RawPid, Started>,
}

struct Started {
    leader: Pid,
    channel: UnixStream,
    /// Readable when the leader ends, and `None` after that.
    ending: Option<OwnedFd>,
}

impl Server {
    fn open() -> io::Result<Self> {
        close_inherited()?;
        // Commands run as the same user, and must not get at its memory or its sockets.
        process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        process::set_child_subreaper(Some(process::getpid()))?;
        let mut control = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        let charter: Charter = wire::read_frame(&control)?;
        for (path, inode) in &charter.pinned {
            require_mounted(path.as_ref(), *inode)?;
        }
        filter::apply(&charter)?;
        control.write_all(&[wire::YES])?;
        Ok(Self {
            control: Some(control),
            is_resting: false,
            started: BTreeMap::new(),
        })
    }

    fn serve(mut self) -> io::Result<()> {
        loop {
            let (has_order, hung_up) = self.wait()?;
            // First, so that a command that was cancelled is gone before the next starts.
            for id in hung_up {
                self.let_go(id);
            }
            let order = has_order.then(|| self.take_order()).flatten();
            let has_children = self.collect();
            if self.is_resting && !has_children {
                return Ok(());
            }
            if let (Some(wire::REST), Some(control)) = (order, &mut self.control) {
                _ = control.write_all(&[wire::YES]);
            }
        }
    }

    /// Whether an order has come, and the commands that the agent is done with.
    fn wait(&self) -> io::Result<(bool, Vec<RawPid>)> {
        let channels = self.started.values().map(|it| it.channel.as_fd());
        let endings = self.started.values().flat_map(|it| &it.ending);
        let watched = channels.chain(self.control.iter().map(AsFd::as_fd));
        let watched = watched.chain(endings.map(AsFd::as_fd));
        let mut watched =
            Vec::from_iter(watched.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN)));
        match poll(&mut watched, Some(&ORPHAN_CHECK)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let mut ready = watched.iter().map(|it| !it.revents().is_empty());
        let ids = self.started.keys().copied();
        let hung_up = ids.filter(|_| ready.next() == Some(true)).collect();
        let has_order = self.control.is_some() && ready.next() == Some(true);
        Ok((has_order, hung_up))
    }

    fn let_go(&mut self, id: RawPid) {
        let Some(mut started) = self.started.remove(&id) else {
            return;
        };
        if matches!(started.channel.read(&mut [0]), Ok(1)) || !self.collect() {
            return;
        }
        end_session(started.leader);
        for _ in 0..DYING_TIME {
            if !self.collect() || !session_lasts(started.leader) {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn take_order(&mut self) -> Option<u8> {
        let (order, passed) = receive(self.control.as_ref()?).unzip();
        self.is_resting = order != Some(wire::START);
        if order.is_none() {
            self.control = None;
        }
        if let Ok([channel, stdin, stdout, stderr]) = <[OwnedFd; 4]>::try_from(passed?) {
            // Closing the channel tells the agent, if it still listens.
            _ = self.start(channel.into(), [stdin, stdout, stderr]);
        }
        order
    }

    fn start(&mut self, mut channel: UnixStream, streams: [OwnedFd; 3]) -> io::Result<()> {
        let program: Program = wire::read_frame(&channel)?;
        let [stdin, stdout, stderr] = streams;
        let mut errors = std::fs::File::from(stderr.try_clone()?);
        channel.write_all(&[wire::YES])?;
        let mut command = Command::new(&program.path);
        command.args(program.arguments).current_dir(&program.folder);
        command.env_clear().envs(program.variables);
        command.stdin(stdin).stdout(stdout).stderr(stderr);
        let leader = match spawn_in_session(command) {
            Ok(leader) => leader,
            Err(error) => {
                let (path, folder) = (program.path.display(), program.folder.display());
                _ = writeln!(errors, "The sandbox cannot run {path} in {folder}: {error}");
                return channel.write_all(&CANNOT_START.to_be_bytes());
            }
        };
        let started = Started {
            leader,
            channel,
            ending: process::pidfd_open(leader, PidfdFlags::empty()).ok(),
        };
        self.started.insert(leader.as_raw_nonzero().get(), started);
        Ok(())
    }

    /// Reports the commands that have ended. Returns whether any process is left.
    fn collect(&mut self) -> bool {
        loop {
            let (id, status) = match process::wait(WaitOptions::NOHANG) {
                Ok(Some((id, status))) => (id.as_raw_nonzero().get(), status),
                left => return left.is_ok(),
            };
            if let Some(started) = self.started.get_mut(&id) {
                started.ending = None;
                _ = started.channel.write_all(&status.as_raw().to_be_bytes());
            }
        }
    }
}

/// Whatever started the agent may have left it a file or a socket, which would lead outside.
#[expect(unsafe_code, reason = "the descriptors have no owner to drop")]
fn close_inherited() -> io::Result<()> {
    // SAFETY: the server has opened nothing yet, so no value holds any of these descriptors.
    match unsafe { libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// An order with its descriptors, or `None` at the end.
fn receive(control: &UnixStream) -> Option<(u8, Vec<OwnedFd>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    let mut order = [0];
    let into = &mut [IoSliceMut::new(&mut order)];
    let received = recvmsg(control, into, &mut attached, RecvFlags::CMSG_CLOEXEC).ok()?;
    let mut passed = Vec::new();
    for message in attached.drain() {
        if let RecvAncillaryMessage::ScmRights(descriptors) = message {
            passed.extend(descriptors);
        }
    }
    (received.bytes == 1).then_some((order[0], passed))
}

/// A program in an older cell could swap the folder for a link while bubblewrap mounts it, and so
/// have another place made writable.
fn require_mounted(path: &Path, inode: u64) -> io::Result<()> {
    let found = statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::INO)?;
    if found.stx_ino == inode && found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT) {
        return Ok(());
    }
    let problem = format!("{} changed while the sandbox opened", path.display());
    Err(io::Error::other(problem))
}
