//! Reads and writes that neither hang, nor follow a path elsewhere, nor stop half way.

use std::{
    fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions, TryLockError},
    io::{self, Read, Write},
    os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt},
    path::Path,
    sync::LazyLock,
    thread,
    time::{Duration, Instant},
};

use agent_core::permissions::Target;
use rustix::fs::OFlags;
use tempfile::NamedTempFile;

use crate::paths;

/// A child shares its parent's locks until it has started its program, so a lock can outlast a
/// killed agent by a moment. Only a process's first second of locking waits for that, since the
/// wait holds up its thread.
static PATIENT_UNTIL: LazyLock<Instant> = LazyLock::new(|| Instant::now() + Duration::from_secs(1));
const LOCK_PAUSE: Duration = Duration::from_millis(5);

/// Opens a regular file that the gate has judged.
pub fn open(target: &Target) -> io::Result<File> {
    still_resolved(target)?;
    open_regular(&target.path)
}

/// The whole of a file that the gate has judged, if it has at most `limit` bytes.
pub fn read(target: &Target, limit: u64) -> io::Result<Vec<u8>> {
    read_up_to(open(target)?, limit)
}

/// The whole of a regular file that no tool chose, if it has at most `limit` bytes.
pub fn read_path(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_up_to(open_regular(path)?, limit)
}

/// Like [`read_path`], for a caller that may want only the start.
pub fn open_path(path: &Path, limit: u64) -> io::Result<File> {
    let file = open_regular(path)?;
    require_within(file.metadata()?.len(), limit)?;
    Ok(file)
}

/// Like [`read_path`], for UTF-8 text that people write. It drops a byte order mark.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    text(&read_path(path, limit)?).map(str::to_owned)
}

/// UTF-8 text, less any byte order mark.
pub fn text(bytes: &[u8]) -> io::Result<&str> {
    let text = str::from_utf8(bytes).map_err(|_| {
        io::Error::new(
            io::ErrorKind::InvalidData,
            "it is not UTF-8 text; save it as UTF-8",
        )
    })?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// Turns "not found" into `None`.
pub fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Creates or replaces a file that the gate has judged, and any folders above it.
pub fn write(target: &Target, bytes: &[u8]) -> io::Result<()> {
    still_resolved(target)?;
    write_path(&target.path, bytes)
}

/// Creates or replaces a user's file in one step, keeping its mode, owner and links.
pub fn write_path(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = &paths::resolve(path)?;
    let Some(old) = optional(fs::metadata(path))? else {
        fs::create_dir_all(parent(path)?)?;
        return put_in_place(draft(path, bytes, 0o666)?, path);
    };
    require_regular(&old)?;
    // A rename would get past a file's own want of write permission, so ask for that first.
    let file = OpenOptions::new().read(true).write(true).open(path)?;
    if old.nlink() > 1 {
        return overwrite(file, bytes);
    }
    let draft = match draft(path, bytes, 0o600) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            return overwrite(file, bytes);
        }
        other => other?,
    };
    if std::os::unix::fs::fchown(draft.as_file(), Some(old.uid()), Some(old.gid())).is_err() {
        return overwrite(file, bytes);
    }
    draft.as_file().set_permissions(old.permissions())?;
    put_in_place(draft, path)
}

/// Creates or replaces one of the agent's own files in one step, for this user alone.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    create_private_folder(parent(path)?)?;
    put_in_place(draft(path, bytes, 0o600)?, path)
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens one of the agent's own files to read and append to, creating it for this user alone.
pub fn open_private(path: &Path) -> io::Result<File> {
    create_private_folder(parent(path)?)?;
    let file = OpenOptions::new()
        .read(true)
        .append(true)
        .create(true)
        .mode(0o600)
        .open(path)?;
    require_regular(&file.metadata()?)?;
    Ok(file)
}

/// Like [`open_private`], and locks the file until it is dropped. It fails with `WouldBlock` if
/// another keeps it locked.
pub fn lock_private(path: &Path) -> io::Result<File> {
    let limit = *PATIENT_UNTIL;
    loop {
        let file = open_private(path)?;
        match file.try_lock() {
            Ok(()) if file.metadata()?.nlink() > 0 => return Ok(file),
            // Its last holder has just removed it.
            Ok(()) => {}
            Err(TryLockError::WouldBlock) if Instant::now() < limit => thread::sleep(LOCK_PAUSE),
            Err(error) => return Err(error.into()),
        }
    }
}

/// Keeps other processes that lock `folder` waiting until the returned file is dropped. A folder
/// that is missing is made, for this user alone.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    create_private_folder(folder)?;
    let lock = File::open(folder)?;
    lock.lock()?;
    Ok(lock)
}

/// A background command may have put a link on the path while the user read the question.
fn still_resolved(target: &Target) -> io::Result<()> {
    if paths::resolve(&target.path)? == target.path {
        return Ok(());
    }
    Err(io::Error::other(
        "a link appeared on its path after the call was approved",
    ))
}

fn open_regular(path: &Path) -> io::Result<File> {
    // Without NONBLOCK, opening a named pipe waits for a writer.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, rustix::fs::Mode::empty())?);
    require_regular(&file.metadata()?)?;
    Ok(file)
}

fn require_regular(metadata: &Metadata) -> io::Result<()> {
    match metadata.file_type() {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        _ => Err(io::Error::other(
            "it is a device, pipe or socket, not a regular file",
        )),
    }
}

fn read_up_to(file: File, limit: u64) -> io::Result<Vec<u8>> {
    let size = file.metadata()?.len();
    require_within(size, limit)?;
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    require_within(bytes.len() as u64, limit)?;
    Ok(bytes)
}

fn require_within(size: u64, limit: u64) -> io::Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it is larger than the limit of {limit} bytes"),
    ))
}

fn parent(path: &Path) -> io::Result<&Path> {
    path.parent()
        .ok_or_else(|| io::ErrorKind::IsADirectory.into())
}

/// The new content, on disk beside `path`. The umask applies to `mode`.
fn draft(path: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let mut draft = tempfile::Builder::new()
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(parent(path)?)?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

fn put_in_place(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.persist(path)?;
    Ok(())
}

/// For a file that a rename would part from its hard links or its owner. A failed write is undone.
fn overwrite(mut file: File, bytes: &[u8]) -> io::Result<()> {
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    let put = |bytes: &[u8]| {
        file.write_all_at(bytes, 0)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_data()
    };
    put(bytes).inspect_err(|_| _ = put(&old))
}
