//! Keeps compiled components on disk.

use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
    time::{Duration, SystemTime},
};

use agent_system::{digest::Digest, memory, sealed};
use wasmtime::{Engine, component::Component};

const MAX_BYTES: u64 = 1 << 30;
/// Code that has not been loaded for this long goes when other code is added.
const MAX_IDLE: Duration = Duration::from_hours(30 * 24);
/// How far a file's date may lag behind its last use, so that most loads write nothing.
const DATE_LAG: Duration = Duration::from_hours(24);

/// The key is the component alone, so that a change to the manifest costs no compiling.
pub(crate) fn compiled(
    engine: &Engine,
    folder: &Path,
    bytes: &[u8],
) -> wasmtime::Result<Component> {
    let mut configuration = DefaultHasher::new();
    engine
        .precompile_compatibility_hash()
        .hash(&mut configuration);
    let name = format!("{:016x}-{}", configuration.finish(), Digest::of(bytes));
    let path = folder.join(name);
    if let Some(component) = load(engine, &path) {
        return Ok(component);
    }
    let component = Component::from_binary(engine, bytes)?;
    prune(folder);
    // A cache that cannot be written only costs time.
    _ = sealed::write(&path, &component.serialize()?);
    memory::release_freed();
    Ok(component)
}

#[expect(unsafe_code, reason = "wasmtime cannot check machine code")]
fn load(engine: &Engine, path: &Path) -> Option<Component> {
    // The code is mapped, not copied, so that agents share its pages.
    drop(sealed::read(path, MAX_BYTES)?);
    if is_idle_for(DATE_LAG, path) {
        _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    }
    // SAFETY: the checksum shows that the file is as `compiled` wrote it, which is whole and never
    // in place, in a folder that is private to the user and closed to file tools and plugins.
    unsafe { Component::deserialize_file(engine, path) }.ok()
}

/// An agent that has a removed file mapped keeps it.
fn prune(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_idle_for(MAX_IDLE, &entry.path()) {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn is_idle_for(time: Duration, path: &Path) -> bool {
    let used = path.metadata().and_then(|file| file.modified());
    used.is_ok_and(|used| used.elapsed().is_ok_and(|idle| idle > time))
}
