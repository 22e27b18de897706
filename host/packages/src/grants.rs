//! The record of what the user has approved.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
};

use agent_system::{Home, digest::Digest, files};
use serde::{Deserialize, Serialize};

use crate::{Package, trusted::Approval};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 16_000_000;

/// Whom a grant is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    User,
    /// A repository, by the path that its work trees share.
    Project(PathBuf),
}

impl Scope {
    /// A name for the scope that is fit for a file.
    pub fn key(&self) -> String {
        match self {
            Self::User => "user".to_owned(),
            Self::Project(path) => {
                format!("{:.32}", Digest::of(path.as_os_str().as_encoded_bytes()))
            }
        }
    }
}

/// The approved digests of one scope, by name and oldest first. All are remembered, so that
/// switching branch does not ask again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    settings: BTreeMap<String, Vec<Digest>>,
    pub(crate) plugins: BTreeMap<String, Vec<Approval>>,
    /// The versions whose native programs may run as well.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) programs: BTreeMap<String, BTreeSet<Digest>>,
}

impl Grants {
    pub fn trusts_settings(&self, file_name: &str, digest: Digest) -> bool {
        self.settings
            .get(file_name)
            .is_some_and(|approved| approved.contains(&digest))
    }

    pub fn approve_settings(&mut self, file_name: &str, digest: Digest) {
        let approved = self.settings.entry(file_name.to_owned()).or_default();
        if !approved.contains(&digest) {
            approved.push(digest);
        }
    }

    pub fn trusts_programs(&self, package: &Package) -> bool {
        let approved = self.programs.get(&*package.manifest().name);
        approved.is_some_and(|approved| approved.contains(&package.digest()))
    }

    pub fn approve_programs(&mut self, package: &Package) {
        let name = package.manifest().name.to_string();
        let approved = self.programs.entry(name).or_default();
        approved.insert(package.digest());
    }

    fn versions(&self) -> BTreeSet<Digest> {
        let approvals = self.plugins.values().flatten();
        approvals.map(|approval| approval.digest).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.settings.is_empty() && self.plugins.is_empty()
    }
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    #[serde(flatten)]
    rest: T,
}

#[derive(Debug, thiserror::Error)]
pub enum TrustError {
    #[error("cannot use {path}: {cause}. Check its permissions and the disk's free space")]
    Io { path: PathBuf, cause: io::Error },
    #[error("{path} is too large for a record of trust. Move it away, and approve again")]
    TooLarge { path: PathBuf },
    #[error(
        "{path} is damaged ({cause}), so nothing in it is trusted. Mend it and try again, \
         delete it, or approve anew"
    )]
    Damaged {
        path: PathBuf,
        cause: serde_json::Error,
    },
    #[error("{path} was written by a newer agent (format {version}). Upgrade agent")]
    Newer { path: PathBuf, version: u32 },
}

/// One file for each scope, in a folder that no tool can reach.
#[derive(Clone, Debug)]
pub struct TrustStore {
    pub(crate) folder: PathBuf,
}

impl TrustStore {
    pub fn new(home: &Home) -> Self {
        Self {
            folder: home.trust(),
        }
    }

    pub fn grants(&self, scope: &Scope) -> Result<Grants, TrustError> {
        Self::read(self.path(scope))
    }

    fn read(path: PathBuf) -> Result<Grants, TrustError> {
        let bytes = match files::read_path(&path, MAX_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                return Err(TrustError::TooLarge { path });
            }
            bytes => files::optional(bytes).map_err(at(&path))?,
        };
        let Some(bytes) = bytes else {
            return Ok(Grants::default());
        };
        let damaged = |cause| TrustError::Damaged {
            path: path.clone(),
            cause,
        };
        let Stored { version, rest } = serde_json::from_slice(&bytes).map_err(damaged)?;
        if version > VERSION {
            return Err(TrustError::Newer { path, version });
        }
        serde_json::from_value(rest).map_err(damaged)
    }

    /// Makes way for an approval, and returns a sentence for the user if that took anything.
    pub fn set_aside_if_damaged(&self, scope: &Scope) -> Result<Option<String>, TrustError> {
        let _lock = files::lock_folder(&self.folder).map_err(at(&self.folder))?;
        let Err(TrustError::Damaged { path, cause }) = self.grants(scope) else {
            return Ok(None);
        };
        // Named after its content, so that it takes the place of no earlier one.
        let content = Digest::of(files::read_path(&path, MAX_BYTES).map_err(at(&path))?);
        let aside = path.with_extension(format!("{content:.8}.damaged"));
        fs::rename(&path, &aside).map_err(at(&path))?;
        Ok(Some(format!(
            "{} was damaged ({cause}), so all that it approved needs approval again. It is kept \
             as {}.",
            path.display(),
            aside.display()
        )))
    }

    /// Changes a scope's grants, while other processes wait. A record that cannot be read is never
    /// written over.
    pub fn update<T>(
        &self,
        scope: &Scope,
        change: impl FnOnce(&mut Grants) -> T,
    ) -> Result<T, TrustError> {
        let path = self.path(scope);
        let _lock = files::lock_folder(&self.folder).map_err(at(&self.folder))?;
        let mut grants = self.grants(scope)?;
        let before = grants.versions();
        let result = change(&mut grants);
        self.note_use(&(&before - &grants.versions()));
        let stored = serde_json::to_vec_pretty(&Stored {
            version: VERSION,
            rest: grants,
        });
        let written = stored
            .map_err(io::Error::from)
            .and_then(|bytes| files::write_private(&path, &bytes));
        written.map_err(at(&path))?;
        if let Some(approved) = self.approved_anywhere() {
            self.prune(&approved);
        }
        Ok(result)
    }

    /// The plugins' versions that any scope approves, unless some scope's record cannot be read.
    fn approved_anywhere(&self) -> Option<BTreeSet<Digest>> {
        let mut approved = BTreeSet::new();
        for entry in fs::read_dir(&self.folder).ok()? {
            let path = entry.ok()?.path();
            if path.extension().is_some_and(|it| it == "json") {
                approved.extend(Self::read(path).ok()?.versions());
            }
        }
        Some(approved)
    }

    /// The file that holds a scope's grants.
    pub fn path(&self, scope: &Scope) -> PathBuf {
        self.folder.join(scope.key() + ".json")
    }
}

pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> TrustError {
    move |cause| TrustError::Io {
        path: path.to_owned(),
        cause,
    }
}
