//! What all the cells of a session share: a temporary folder, and a network with only a loopback.

use std::{
    fs::{self, File, OpenOptions},
    io,
    os::{fd::AsRawFd, unix::fs::OpenOptionsExt},
    path::PathBuf,
    process::Stdio,
    sync::Arc,
};

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use crate::Scratch;

pub(super) struct Ground {
    bwrap: PathBuf,
    scratch: Scratch,
    /// The user namespace that owns the network, and the network. Open, they need no process.
    namespaces: Arc<[File; 2]>,
}

impl Ground {
    pub(super) async fn prepare(bwrap: PathBuf, scratch: Scratch) -> io::Result<Self> {
        let mut holder = Command::new(&bwrap)
            .args(["--unshare-user", "--unshare-net", "--dev-bind", "/", "/"])
            .args(["/bin/sh", "-c", "echo $$; read -r _"])
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let mut said = String::new();
        if let Some(stdout) = holder.stdout.take() {
            BufReader::new(stdout).read_line(&mut said).await?;
        }
        let Ok(id) = said.trim().parse::<u32>() else {
            return Err(complaint(&holder.wait_with_output().await?.stderr));
        };
        let open = |kind| File::open(format!("/proc/{id}/ns/{kind}"));
        let ground = Self {
            bwrap,
            scratch,
            namespaces: Arc::new([open("user")?, open("net")?]),
        };
        fs::create_dir(ground.temporary())?;
        let mut mask = OpenOptions::new();
        mask.write(true).create_new(true).mode(0o0);
        mask.open(ground.mask())?;
        holder.wait().await?;
        Ok(ground)
    }

    /// What the cells know as `/tmp`.
    pub(super) fn temporary(&self) -> PathBuf {
        self.scratch.path().join("tmp")
    }

    /// A file that nobody may open, to lay over hidden ones.
    pub(super) fn mask(&self) -> PathBuf {
        self.scratch.path().join("mask")
    }

    /// Bubblewrap, started in the session's network unless it may have the machine's.
    #[expect(
        unsafe_code,
        reason = "bubblewrap cannot join a network, so its process must before it starts"
    )]
    pub(super) fn bwrap(&self, has_network: bool) -> Command {
        let mut command = Command::new(&self.bwrap);
        command.env_clear().current_dir("/");
        if has_network {
            return command;
        }
        let namespaces = self.namespaces.clone();
        let join = move || {
            for namespace in &*namespaces {
                // SAFETY: the call takes no pointer, and the descriptor is open.
                if unsafe { libc::setns(namespace.as_raw_fd(), 0) } != 0 {
                    return Err(io::Error::last_os_error());
                }
            }
            Ok(())
        };
        // SAFETY: the closure makes system calls, and neither allocates nor locks.
        unsafe { command.pre_exec(join) };
        command
    }
}

/// What bubblewrap said as it failed.
pub(super) fn complaint(stderr: &[u8]) -> io::Error {
    let said = agent_protocol::text::printable(&String::from_utf8_lossy(stderr));
    let said = said.trim().trim_start_matches("bwrap: ");
    io::Error::other(match said.trim_end_matches('.') {
        "" => "it ended without a word",
        said => said,
    })
}
