//! A plugin's files, read once, so that what is hashed is what runs.

use std::{
    collections::BTreeMap,
    fs::{self, Metadata},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use agent_system::{
    digest::Digest,
    files,
    jsonc::{self, JsonError},
};
use semver::{Version, VersionReq};
use serde::Deserialize;

use crate::{MANIFEST, Manifest};

const HOST_VERSION: &str = env!("CARGO_PKG_VERSION");
const LEFT_OUT: [&str; 5] = [".git", "target", "node_modules", "__pycache__", ".venv"];
pub(crate) const MAX_BYTES: u64 = 100_000_000;
pub(crate) const MAX_ENTRIES: usize = 10_000;

#[derive(Debug, thiserror::Error)]
pub enum PackageError {
    #[error("{0} has no {MANIFEST}. Name a plugin's folder, or add that file")]
    NoManifest(PathBuf),
    #[error("cannot read {path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error(
        "{0} is over the limit of {MAX_ENTRIES} files or {MAX_BYTES} bytes. \
         Move what the plugin does not need out of its folder"
    )]
    TooLarge(PathBuf),
    #[error("{0}. Mend the manifest")]
    Manifest(#[from] JsonError),
    #[error("{manifest}: {problem}")]
    Invalid { manifest: PathBuf, problem: String },
    #[error(
        "`main` in {manifest} names {main}, which is not a regular file in that folder. \
         Build the plugin, or correct `main`"
    )]
    NoMain { manifest: PathBuf, main: String },
    #[error("it needs agent {0}, and this is {HOST_VERSION}. Upgrade agent")]
    Host(VersionReq),
    #[error("the approved copy in {0} is damaged. Approve the plugin again to replace it")]
    DamagedSnapshot(PathBuf),
}

#[derive(Debug)]
pub struct Package {
    manifest: Manifest,
    /// By path from the plugin's folder, with `/` between the parts.
    files: BTreeMap<String, Vec<u8>>,
    digest: Digest,
}

impl Package {
    /// Whether a change to something of this name, or under it, leaves a plugin as it is.
    pub fn leaves_out(name: &std::ffi::OsStr) -> bool {
        LEFT_OUT.iter().any(|left_out| name == *left_out)
    }

    pub fn read(folder: &Path) -> Result<Self, PackageError> {
        if !folder.join(MANIFEST).exists() {
            return Err(PackageError::NoManifest(folder.to_owned()));
        }
        let mut room = MAX_BYTES;
        let mut contents = BTreeMap::new();
        for (name, _) in list(folder)? {
            let path = folder.join(&name);
            let bytes = files::read_path(&path, room).map_err(|cause| match cause.kind() {
                io::ErrorKind::FileTooLarge => PackageError::TooLarge(folder.to_owned()),
                _ => PackageError::Io { path, cause },
            })?;
            room -= bytes.len() as u64;
            contents.insert(name, bytes);
        }
        Self::from_files(folder, contents)
    }

    /// `folder` is only for errors.
    pub(crate) fn from_files(
        folder: &Path,
        files: BTreeMap<String, Vec<u8>>,
    ) -> Result<Self, PackageError> {
        let path = folder.join(MANIFEST);
        let bytes = files
            .get(MANIFEST)
            .ok_or_else(|| PackageError::NoManifest(folder.to_owned()))?;
        let manifest = read_manifest(&path, bytes)?;
        let digest = Digest::of_pieces(
            files
                .iter()
                .flat_map(|(name, bytes)| [name.as_bytes(), bytes]),
        );
        let package = Self {
            manifest,
            files,
            digest,
        };
        match &package.manifest.main {
            Some(main) if package.main().is_none() => Err(PackageError::NoMain {
                manifest: path,
                main: main.clone(),
            }),
            _ => Ok(package),
        }
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// SHA-256 over the sorted paths and their contents, each after its length.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn files(&self) -> &BTreeMap<String, Vec<u8>> {
        &self.files
    }

    /// The bytes of the component or the script.
    pub fn main(&self) -> Option<&[u8]> {
        self.files
            .get(self.manifest.main_path()?)
            .map(Vec::as_slice)
    }

    /// Writes the files into an empty folder.
    pub fn write_into(&self, folder: &Path) -> io::Result<()> {
        self.files.iter().try_for_each(|(name, bytes)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mode = if Self::is_program(bytes) {
                0o777
            } else {
                0o666
            };
            let mut options = fs::File::options();
            let mut file = options.write(true).create_new(true).mode(mode).open(path)?;
            file.write_all(bytes)
        })
    }

    /// Modes are no part of the digest, so a file's mode follows from its bytes.
    pub(crate) fn is_program(file: &[u8]) -> bool {
        file.starts_with(b"#!")
    }
}

/// `path` is only for errors.
pub(crate) fn read_manifest(path: &Path, bytes: &[u8]) -> Result<Manifest, PackageError> {
    check_host(path, bytes)?;
    let manifest: Manifest = jsonc::parse(path, bytes)?;
    manifest.check().map_err(|problem| PackageError::Invalid {
        manifest: path.to_owned(),
        problem,
    })?;
    Ok(manifest)
}

/// Comes before the rest is parsed, since a newer plugin may use keys that this host rejects.
fn check_host(path: &Path, manifest: &[u8]) -> Result<(), PackageError> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with `name`, `version` and `description`")]
    struct Needs {
        requires: Option<VersionReq>,
    }
    let host = Version::parse(HOST_VERSION);
    match jsonc::parse::<Needs>(path, manifest)?.requires {
        Some(needed) if !host.is_ok_and(|host| needed.matches(&host)) => {
            Err(PackageError::Host(needed))
        }
        _ => Ok(()),
    }
}

/// The regular files, in order. Links are no part of a plugin.
pub(crate) fn list(folder: &Path) -> Result<BTreeMap<String, Metadata>, PackageError> {
    let mut found = BTreeMap::new();
    let mut pending = vec![String::new()];
    let mut seen = 0;
    while let Some(prefix) = pending.pop() {
        let path = folder.join(&prefix);
        let failed = |cause| PackageError::Io {
            path: path.clone(),
            cause,
        };
        for entry in fs::read_dir(&path).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            seen += 1;
            if seen > MAX_ENTRIES {
                return Err(PackageError::TooLarge(folder.to_owned()));
            }
            if Package::leaves_out(&entry.file_name()) {
                continue;
            }
            let name = entry.file_name().into_string();
            let name = name.map_err(|name| {
                failed(io::Error::other(format!(
                    "the name {name:?} is not UTF-8; rename it"
                )))
            })?;
            let metadata = entry.metadata().map_err(failed)?;
            if metadata.is_dir() {
                pending.push(format!("{prefix}{name}/"));
            } else if metadata.is_file() {
                found.insert(format!("{prefix}{name}"), metadata);
            }
        }
    }
    Ok(found)
}
