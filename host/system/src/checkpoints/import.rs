//! Stores a listing as a snapshot, with one run of `git fast-import`.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, BufWriter, Read, Write},
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::Path,
};

use rustix::fs::{Mode, OFlags};
use tokio_util::sync::CancellationToken;

use super::{
    git::{Git, REFS},
    ledger::Ledger,
    manifest::{self, FILES, NOTES},
    scan::{self, Found, Kind, Listing, MAX_FILE_BYTES},
};

/// Returns the id of the snapshot's tree. A file that cannot be read becomes left out.
pub(super) fn import(
    git: &Git,
    root: &Path,
    listing: &mut Listing,
    last: Option<&Ledger>,
    cancel: &CancellationToken,
) -> io::Result<String> {
    let mut running = git.start(&["fast-import", "--quiet", "--done", "--force", "--depth=0"])?;
    let stream = Stream {
        out: BufWriter::new(running.input()?),
        root,
        cancel,
    };
    match stream.commit(listing, last) {
        // Git has stopped, and will say why.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        written => written?,
    }
    let answer = running.finish()?;
    let id = String::from_utf8_lossy(&answer);
    let id = id.split_whitespace().nth(2).map(str::to_owned);
    id.ok_or_else(|| io::Error::other("git did not name the snapshot. Upgrade git"))
}

struct Stream<'a, W> {
    out: W,
    root: &'a Path,
    cancel: &'a CancellationToken,
}

impl<W: Write> Stream<'_, W> {
    /// The commit has no parent, so that dropping its ref frees what only it holds.
    fn commit(mut self, listing: &mut Listing, last: Option<&Ledger>) -> io::Result<()> {
        let (name, time) = (listing.started.as_nanos(), listing.started.as_secs());
        writeln!(self.out, "commit {REFS}/{name}")?;
        writeln!(self.out, "committer agent <> {time} +0000\ndata 0")?;
        if let Some(last) = last {
            writeln!(self.out, "M 040000 {} \"\"", last.id)?;
        }
        for index in self.delete_outdated(&listing.entries, last)? {
            scan::unless_cancelled(self.cancel)?;
            self.add(&mut listing.entries[index])?;
        }
        let notes = manifest::notes(listing);
        if last.is_none_or(|last| manifest::notes(&last.listing) != notes) {
            writeln!(self.out, "M 100644 inline {NOTES}")?;
            self.data(&postcard::to_allocvec(&notes).map_err(io::Error::other)?)?;
        }
        writeln!(self.out, "ls \"\"\n\ndone")?;
        self.out.flush()
    }

    /// Returns the indices of the entries whose content has to be added.
    fn delete_outdated(&mut self, now: &[Found], last: Option<&Ledger>) -> io::Result<Vec<usize>> {
        let before = last.iter().flat_map(|last| &last.listing.entries);
        let mut before = before.filter(|found| found.has_content()).peekable();
        let mut missing = Vec::new();
        for (index, found) in now.iter().enumerate().filter(|(_, it)| it.has_content()) {
            let mut is_stored = false;
            while let Some(old) = before.next_if(|old| old.path <= found.path) {
                is_stored = old == found && last.is_some_and(|last| last.had_settled(old));
                if !is_stored {
                    self.about("D", &old.path)?;
                }
            }
            missing.extend((!is_stored).then_some(index));
        }
        before.try_for_each(|old| self.about("D", &old.path))?;
        Ok(missing)
    }

    fn add(&mut self, found: &mut Found) -> io::Result<()> {
        let path = self.root.join(&found.path);
        let (command, content) = match found.kind {
            Kind::File { mode } if mode & 0o100 == 0 => ("M 100644 inline", read(&path)),
            Kind::File { .. } => ("M 100755 inline", read(&path)),
            _ => {
                let target = fs::read_link(&path).map(|it| it.into_os_string().into_vec());
                ("M 120000 inline", target)
            }
        };
        let Ok(content) = content else {
            found.kind = Kind::LeftOut;
            return Ok(());
        };
        self.about(command, &found.path)?;
        self.data(&content)
    }

    /// A command that ends with a path, which is quoted so that no name can end the line.
    fn about(&mut self, command: &str, path: &OsStr) -> io::Result<()> {
        write!(self.out, "{command} \"{FILES}/")?;
        for &byte in path.as_bytes() {
            match byte {
                b'"' | b'\\' | ..b' ' => write!(self.out, "\\{byte:03o}")?,
                _ => self.out.write_all(&[byte])?,
            }
        }
        writeln!(self.out, "\"")
    }

    fn data(&mut self, content: &[u8]) -> io::Result<()> {
        writeln!(self.out, "data {}", content.len())?;
        self.out.write_all(content)?;
        writeln!(self.out)
    }
}

/// Since the scan, the file may have grown, or given way to a link or a pipe.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    let mut content = Vec::new();
    match file.take(MAX_FILE_BYTES + 1).read_to_end(&mut content)? as u64 {
        ..=MAX_FILE_BYTES => Ok(content),
        _ => Err(io::ErrorKind::FileTooLarge.into()),
    }
}
