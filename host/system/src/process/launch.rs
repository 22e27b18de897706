//! Starts a program without copying the agent's page tables, which takes as long as a short
//! command runs.
//!
//! `posix_spawn` does the same, but its child could not name itself to the reaper.

#![expect(
    unsafe_code,
    reason = "the standard library forks for a child that must do anything before it starts"
)]

use std::{
    convert::Infallible,
    ffi::{CString, OsStr, c_char, c_int, c_void},
    io,
    mem::{self, MaybeUninit},
    os::{
        fd::{AsRawFd, BorrowedFd},
        unix::{ffi::OsStrExt, process::ExitStatusExt},
    },
    process::{Command, ExitStatus},
    ptr,
    sync::LazyLock,
};

use rustix::process::{Pid, PidfdFlags, WaitOptions, getpid, pidfd_open, waitpid};
use tokio::{
    io::{Interest, unix::AsyncFd},
    task::JoinHandle,
};

use super::{
    Streams, Watched,
    reaper::{announce, watch},
};

const STACK_BYTES: usize = 64 * 1024;

/// The task that collects a child, whether or not anyone waits for it.
pub(super) type Ending = JoinHandle<io::Result<ExitStatus>>;

/// Linux has told of a child's end through a descriptor since 5.3.
pub(super) fn is_possible() -> bool {
    static HAS_PIDFD: LazyLock<bool> =
        LazyLock::new(|| pidfd_open(getpid(), PidfdFlags::empty()).is_ok());
    *HAS_PIDFD
}

/// Runs the program at the path in `command`, with only the variables that are set there.
pub(super) fn launch(command: &Command, streams: &Streams) -> io::Result<(Ending, Watched)> {
    let program = Program::of(command)?;
    let (leader, watched) = watch(|reaper| program.start(streams, reaper).map(|id| (id, id)))?;
    let ended = pidfd_open(leader, PidfdFlags::empty())?;
    // SAFETY: an owned descriptor stays open, and the same, for as long as it lives.
    let ended = unsafe { AsyncFd::register_with_interest(ended, Interest::READABLE) }?;
    let ending = tokio::spawn(async move {
        _ = ended.readable().await?;
        collect(leader)
    });
    Ok((ending, watched))
}

fn collect(child: Pid) -> io::Result<ExitStatus> {
    let ended = rustix::io::retry_on_intr(|| waitpid(Some(child), WaitOptions::empty()))?;
    let (_, status) = ended.ok_or(io::ErrorKind::NotFound)?;
    Ok(ExitStatus::from_raw(status.as_raw()))
}

/// A command in the form that the system takes.
struct Program {
    /// The first is the program's path.
    arguments: Vec<CString>,
    variables: Vec<CString>,
    folder: CString,
}

/// All that the child needs. It lives in memory that the two share until the program starts.
struct Plan<'a> {
    program: &'a Program,
    arguments: Vec<*const c_char>,
    variables: Vec<*const c_char>,
    streams: &'a Streams,
    reaper: BorrowedFd<'a>,
    /// The signals that were blocked before.
    mask: libc::sigset_t,
    failure: Option<io::Error>,
}

impl Program {
    fn of(command: &Command) -> io::Result<Self> {
        let text = |text: &OsStr| CString::new(text.as_bytes());
        let arguments = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        let variables = command.get_envs().filter_map(|(name, value)| {
            let variable = [name.as_bytes(), b"=", value?.as_bytes()].concat();
            Some(CString::new(variable))
        });
        let folder = command.get_current_dir().unwrap_or(".".as_ref());
        Ok(Self {
            arguments: arguments.map(text).collect::<Result<_, _>>()?,
            variables: variables.collect::<Result<_, _>>()?,
            folder: text(folder.as_os_str())?,
        })
    }

    fn start(&self, streams: &Streams, reaper: BorrowedFd<'_>) -> io::Result<Pid> {
        let mut plan = Plan {
            program: self,
            arguments: pointers(&self.arguments),
            variables: pointers(&self.variables),
            streams,
            reaper,
            // SAFETY: a set of signals is plain bits.
            mask: unsafe { mem::zeroed() },
            failure: None,
        };
        // The element's size gives the stack its alignment.
        let mut stack = Box::<[u128]>::new_uninit_slice(STACK_BYTES / size_of::<u128>());
        let top = stack.as_mut_ptr_range().end.cast();
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: this thread stands still until the child has started the program or ended, so
        // `plan` and `stack` last and are the child's alone. With every signal blocked, none of
        // the agent's handlers runs in the child.
        let id = unsafe {
            let mut all = MaybeUninit::uninit();
            libc::sigfillset(all.as_mut_ptr());
            libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), &raw mut plan.mask);
            let id = checked(libc::clone(child, top, flags, (&raw mut plan).cast()));
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const plan.mask, ptr::null_mut());
            id?
        };
        let id = Pid::from_raw(id).ok_or(io::ErrorKind::NotFound)?;
        match plan.failure {
            Some(failure) => collect(id).and(Err(failure)),
            None => Ok(id),
        }
    }
}

/// Other threads go on in the same memory, so nothing here may allocate, lock or panic.
extern "C" fn child(plan: *mut c_void) -> c_int {
    // SAFETY: `start` passes its plan, and does not touch it until this is over.
    let plan = unsafe { &mut *plan.cast::<Plan<'_>>() };
    let Err(failure) = plan.carry_out();
    plan.failure = Some(failure);
    libc::EXIT_FAILURE
}

impl Plan<'_> {
    fn carry_out(&self) -> io::Result<Infallible> {
        announce(self.reaper)?;
        rustix::process::chdir(&*self.program.folder)?;
        // SAFETY: the descriptors are open, and both lists hold C strings and end with a null. The
        // child has its own tables of descriptors and of handlers.
        unsafe {
            for (number, stream) in (0..).zip(&self.streams.0) {
                checked(libc::dup2(stream.as_raw_fd(), number))?;
            }
            for signal in 1..=libc::SIGRTMAX() {
                let mut action: libc::sigaction = mem::zeroed();
                libc::sigaction(signal, ptr::null(), &raw mut action);
                let is_handled = !matches!(action.sa_sigaction, libc::SIG_DFL | libc::SIG_IGN);
                // Rust programs ignore SIGPIPE, and others count on it.
                if is_handled || signal == libc::SIGPIPE {
                    libc::signal(signal, libc::SIG_DFL);
                }
            }
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const self.mask, ptr::null_mut());
            let (arguments, variables) = (self.arguments.as_ptr(), self.variables.as_ptr());
            libc::execve(*arguments, arguments, variables);
        }
        Err(io::Error::last_os_error())
    }
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    let pointers = strings.iter().map(|string| string.as_ptr());
    pointers.chain([ptr::null()]).collect()
}

fn checked(result: c_int) -> io::Result<c_int> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(result),
    }
}
