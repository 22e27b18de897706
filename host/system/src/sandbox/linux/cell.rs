//! One run of bubblewrap, as the agent holds it.

use std::{
    fs::File,
    io::{self, IoSlice},
    mem::MaybeUninit,
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        unix::fs::MetadataExt,
    },
    path::Path,
    process::Stdio,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, Interest},
    net::UnixStream,
    process::{Child, Command},
    sync::watch,
    task::AbortHandle,
};

use super::{
    ground::{Ground, complaint},
    links::KeptLink,
    mounts,
    placeholders::Placeholder,
    wire::{self, Charter, Program},
};
use crate::{
    process::{Leader, Streams, Watched, spawn_watched},
    sandbox::layout::Layout,
};

/// How long anything waits for a cell to end.
const PATIENCE: Duration = Duration::from_secs(5);

/// Once it is dropped, it ends with the last program in it.
pub(super) struct Cell {
    pub(super) layout: Layout,
    /// Of the layout's places, in order.
    identities: Vec<Identity>,
    control: UnixStream,
    /// Its sender goes when the cell has ended and its placeholders are gone.
    lasts: watch::Receiver<()>,
    tenancy: AbortHandle,
}

/// An inode's number can be used again, but not with the same time of birth.
type Identity = Option<(u64, Option<SystemTime>)>;

fn identity(path: impl AsRef<Path>) -> Identity {
    let found = path.as_ref().symlink_metadata().ok()?;
    (!found.is_symlink()).then(|| (found.ino(), found.created().ok()))
}

impl Cell {
    pub(super) async fn open(ground: &Arc<Ground>, layout: Layout) -> io::Result<Self> {
        let placeholders = layout.absent.iter().map(|path| Placeholder::hold(path));
        let placeholders = placeholders.collect::<io::Result<Vec<_>>>()?;
        let identities = layout.places.keys().map(identity).collect();
        let charter = wire::frame(&charter(&layout))?;
        let (mut control, theirs) = socket_pair()?;
        let mut bwrap = ground.bwrap(layout.network);
        mounts::arrange(&mut bwrap, &layout, ground);
        // As an open file, the binary is at hand even if it is hidden or has been replaced.
        bwrap.args(["--", "/proc/self/fd/1", wire::FLAG]);
        bwrap.stdout(File::open("/proc/self/exe")?);
        bwrap.stdin(theirs).stderr(Stdio::piped());
        let (mut child, watched) = spawn_watched(bwrap)?;
        let errors = child.stderr.take();
        let links = layout.links.iter().cloned();
        let (lasting, lasts) = watch::channel(());
        let tenancy = Tenancy {
            child,
            watched: Some(watched),
            _links: links.map(|(path, text)| KeptLink { path, text }).collect(),
            _held: (placeholders, ground.clone(), lasting),
        };
        let tenancy = tokio::spawn(tenancy.last()).abort_handle();
        if agree(&mut control, &charter).await.is_err() {
            let mut said = Vec::new();
            if let Some(mut errors) = errors {
                errors.read_to_end(&mut said).await?;
            }
            return Err(complaint(&said));
        }
        Ok(Self {
            layout,
            identities,
            control,
            lasts,
            tenancy,
        })
    }

    /// Replacing a file from outside, as editors do, takes away what was mounted on it.
    pub(super) fn is_intact(&self) -> bool {
        let now = self.layout.places.keys().map(identity);
        self.lasts.has_changed().is_ok() && now.eq(self.identities.iter().copied())
    }

    /// An error means that the program has not started.
    pub(super) async fn start(&self, command: &Command, streams: &Streams) -> io::Result<Leader> {
        let program = wire::frame(&Program::from(command.as_std()))?;
        let (mut channel, theirs) = socket_pair()?;
        let [stdin, stdout, stderr] = streams.0.each_ref().map(AsFd::as_fd);
        let passed = [theirs.as_fd(), stdin, stdout, stderr];
        let send = || order_start(&self.control, &passed);
        self.control.async_io(Interest::WRITABLE, send).await?;
        drop(theirs);
        agree(&mut channel, &program).await?;
        Ok(Leader::Remote(channel))
    }

    /// Waits for the cell to end, unless something runs in it.
    pub(super) async fn rest(&mut self) {
        let ending = async {
            if agree(&mut self.control, &[wire::REST]).await.is_err() {
                _ = self.lasts.changed().await;
            }
        };
        _ = tokio::time::timeout(PATIENCE, ending).await;
    }
}

/// A cell that ends when it is dropped, even if a daemon is left in it.
pub(super) struct Transient(pub(super) Cell);

impl Drop for Transient {
    fn drop(&mut self) {
        self.0.tenancy.abort();
    }
}

fn charter(layout: &Layout) -> Charter {
    let pinned = layout.pinned.iter().map(|path| {
        let inode = identity(path).map_or(0, |(inode, _)| inode);
        (path.into(), inode)
    });
    Charter {
        network: layout.network,
        sockets: layout.sockets,
        pinned: pinned.collect(),
    }
}

/// Our end, and a blocking one for the server.
fn socket_pair() -> io::Result<(UnixStream, OwnedFd)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((UnixStream::from_std(ours)?, theirs.into()))
}

/// Sends `message`, and waits for the byte that answers it.
async fn agree(socket: &mut UnixStream, message: &[u8]) -> io::Result<()> {
    socket.write_all(message).await?;
    socket.read_u8().await.map(|_| ())
}

fn order_start(control: &UnixStream, passed: &[BorrowedFd<'_>; 4]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(passed));
    let order = [IoSlice::new(&[wire::START])];
    rustix::net::sendmsg(control, &order, &mut attached, SendFlags::NOSIGNAL)?;
    Ok(())
}

/// Bubblewrap's process, and what must last as long as it does.
struct Tenancy {
    child: Child,
    watched: Option<Watched>,
    _links: Vec<KeptLink>,
    _held: (Vec<Placeholder>, Arc<Ground>, watch::Sender<()>),
}

impl Tenancy {
    async fn last(mut self) {
        if self.child.wait().await.is_ok_and(|status| status.success())
            && let Some(watched) = self.watched.take()
        {
            watched.release();
        }
    }
}

impl Drop for Tenancy {
    /// No placeholder may go while a program could take its place. The reaper stops every process
    /// before it kills any, so bubblewrap's end is the sign.
    fn drop(&mut self) {
        drop(self.watched.take());
        let limit = Instant::now() + PATIENCE;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < limit {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
