//! The settings files: reading, changing and trusting them.

use std::path::{Path, PathBuf};

use agent_system::{
    digest::Digest,
    files,
    jsonc::{self, JsonError},
    sandbox::is_placeholder,
};
use serde_json::Value;

use super::{keys, layer::Layer};
use crate::{Error, Options, Place, ProjectFiles};

const MAX_BYTES: u64 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsScope {
    User,
    /// Shared through the repository.
    Project,
    /// For this checkout alone.
    Local,
    /// The project's `.mcp.json`.
    Servers,
}

impl SettingsScope {
    /// Where to save what the user decides for this project alone. An application that takes
    /// nothing from the project leaves nothing in it either.
    pub(crate) fn personal(place: &Place, options: &Options) -> Self {
        let is_apart =
            options.project_files == ProjectFiles::None && place.home.user_folder().is_none();
        match place.project_folder() {
            Some(_) if !is_apart => Self::Local,
            _ => Self::User,
        }
    }

    fn file_name(self) -> &'static str {
        match self {
            Self::User | Self::Project => "settings.json",
            Self::Local => "settings.local.json",
            Self::Servers => ".mcp.json",
        }
    }

    pub(super) fn layer_name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
            Self::Servers => ".mcp.json",
        }
    }

    /// Where a project's file is, from its root.
    pub(crate) fn in_project(self) -> PathBuf {
        match self {
            Self::Servers => self.file_name().into(),
            _ => Path::new(".agent").join(self.file_name()),
        }
    }
}

/// A settings file, as it was when read.
pub struct SettingsFile<'a> {
    place: &'a Place,
    pub(crate) scope: SettingsScope,
    path: PathBuf,
    /// `None` if it does not exist.
    bytes: Option<Vec<u8>>,
}

impl<'a> SettingsFile<'a> {
    pub(crate) fn read(place: &'a Place, scope: SettingsScope) -> Result<Self, Error> {
        let path = match scope {
            SettingsScope::User => place.home.settings(),
            _ => project_path(place, scope)?,
        };
        let bytes = files::optional(files::read_path(&path, MAX_BYTES)).map_err(|error| {
            Error::Usage(format!(
                "cannot read {}: {error}. Mend or remove it",
                path.display()
            ))
        })?;
        Ok(Self {
            place,
            scope,
            path,
            bytes,
        })
    }

    /// Those of the project's two files that exist, in the order that they apply.
    pub(crate) fn of_project(place: &'a Place) -> Result<Vec<Self>, Error> {
        let mut found = Vec::new();
        if place.project_folder().is_some_and(|folder| folder.is_dir()) {
            for scope in [SettingsScope::Project, SettingsScope::Local] {
                found.extend(Some(Self::read(place, scope)?).filter(|file| file.bytes.is_some()));
            }
        }
        Ok(found)
    }

    /// The project's `.mcp.json`, if it has one. It applies before the other two.
    pub(crate) fn of_servers(place: &'a Place) -> Result<Option<Self>, Error> {
        let scope = SettingsScope::Servers;
        let path = place.root().join(scope.in_project());
        let exists = path.exists() && !is_placeholder(&path);
        exists.then(|| Self::read(place, scope)).transpose()
    }

    /// Where the files would be.
    pub(crate) fn paths(place: &Place) -> [PathBuf; 4] {
        let project = |scope: SettingsScope| place.root().join(scope.in_project());
        [
            place.home.settings(),
            project(SettingsScope::Servers),
            project(SettingsScope::Project),
            project(SettingsScope::Local),
        ]
    }

    /// What trusting it records.
    pub(crate) fn grant(&self) -> (&'static str, Digest) {
        (self.scope.file_name(), Digest::of(self.bytes()))
    }

    /// Whether it holds what it did when this was first asked.
    pub(super) fn is_as_first_seen(&self) -> bool {
        let (name, digest) = self.grant();
        self.place.first_seen.note(name, Some(digest))
    }

    /// Those of the project's files that have not been seen by now came after the start.
    pub(super) fn note_the_rest_as_absent(place: &Place) {
        use SettingsScope::{Local, Project, Servers};
        for scope in [Project, Local, Servers] {
            place.first_seen.note(scope.file_name(), None);
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// What it sets, by key. An error if it is not valid.
    pub(crate) fn values(&self) -> Result<Vec<(String, Value)>, Error> {
        let mut layer = self.layer()?;
        if self.scope != SettingsScope::User {
            layer.drop_user_only();
        }
        Ok(keys::flatten(&layer.document)
            .into_iter()
            .map(|(key, value)| (key, value.clone()))
            .collect())
    }

    pub(crate) fn is_trusted(&self) -> Result<bool, Error> {
        let Some(bytes) = self
            .bytes
            .as_ref()
            .filter(|_| self.scope != SettingsScope::User)
        else {
            return Ok(true);
        };
        let grants = self.place.trust().grants(&self.place.project_scope())?;
        Ok(grants.trusts_settings(self.scope.file_name(), Digest::of(bytes)))
    }

    /// Trusts the bytes that were read, whatever the file holds by now. Returns any warning.
    fn trust(&self) -> Result<Option<String>, Error> {
        let (trust, scope) = (self.place.trust(), self.place.project_scope());
        let (name, digest) = self.grant();
        let warning = trust.set_aside_if_damaged(&scope)?;
        trust.update(&scope, |grants| grants.approve_settings(name, digest))?;
        Ok(warning)
    }

    /// Changes one setting and no other byte. A file that was trusted stays so. Returns warnings.
    pub fn set(
        place: &'a Place,
        scope: SettingsScope,
        key: &str,
        value: Value,
    ) -> Result<Vec<String>, Error> {
        let mut change = Layer::of_value(key, value.clone(), place)?;
        if let Some(unknown) = keys::review(&change.document).unknown.pop() {
            return Err(Error::Usage(unknown));
        }
        if scope != SettingsScope::User && !change.drop_user_only().is_empty() {
            return Err(Error::Usage(format!(
                "a project cannot set that `{key}`. Use --scope user"
            )));
        }
        let keys = keys::split(key)?;
        Self::rewrite(place, scope, |path, bytes| {
            jsonc::set(path, bytes, &keys, &value)
        })
    }

    /// Like [`Self::set`], for items of a list of strings.
    pub(crate) fn edit_list(
        place: &'a Place,
        scope: SettingsScope,
        key: &str,
        add: &[String],
        remove: &[String],
    ) -> Result<Vec<String>, Error> {
        let keys = keys::split(key)?;
        // A list would otherwise take the place of a value of the wrong type.
        Self::read(place, scope)?.layer()?;
        Self::rewrite(place, scope, |path, bytes| {
            jsonc::edit_list(path, bytes, &keys, add, remove)
        })
    }

    pub(super) fn rewrite(
        place: &'a Place,
        scope: SettingsScope,
        change: impl FnOnce(&Path, &[u8]) -> Result<String, JsonError>,
    ) -> Result<Vec<String>, Error> {
        // Two changes at once must not lose one of them.
        let home = place.home.root();
        let lock = files::lock_folder(home);
        let _lock = lock.map_err(Error::io("write to", home))?;

        let mut file = Self::read(place, scope)?;
        let was_trusted = file.is_trusted().unwrap_or(false);
        let text = change(&file.path, file.bytes()).map_err(|error| {
            Error::Usage(format!(
                "{error}. Nothing was changed; mend that file first"
            ))
        })?;
        let old = file.bytes.replace(text.into_bytes());
        let mut warnings = file.layer()?.warnings;
        file.save(old.is_none())
            .map_err(Error::io("write", &file.path))?;
        if scope != SettingsScope::User {
            let (name, new) = file.grant();
            place
                .first_seen
                .follow(name, old.as_deref().map(Digest::of), new);
        }
        match (scope, was_trusted) {
            (SettingsScope::User, _) => {}
            (_, true) => warnings.extend(file.trust()?),
            (_, false) => warnings.push(format!(
                "{} is not trusted yet. Run `agent trust`.",
                file.path.display()
            )),
        }
        Ok(warnings)
    }

    fn save(&self, is_new: bool) -> std::io::Result<()> {
        if is_new && self.scope == SettingsScope::User && !self.path.is_symlink() {
            return files::write_private(&self.path, self.bytes());
        }
        files::write_path(&self.path, self.bytes())?;
        let ignore = self.path.with_file_name(".gitignore");
        if is_new && self.scope == SettingsScope::Local && ignore.symlink_metadata().is_err() {
            files::write_path(&ignore, b"/settings.local.json\n")?;
        }
        Ok(())
    }

    pub(super) fn layer(&self) -> Result<Layer, Error> {
        match self.scope {
            SettingsScope::Servers => Layer::of_servers(&self.path, self.bytes(), self.place),
            _ => Layer::of_file(&self.path, self.bytes(), self.place),
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or_default()
    }
}

/// A repository can hold a link to anywhere, and these files load with no question.
fn project_path(place: &Place, scope: SettingsScope) -> Result<PathBuf, Error> {
    if scope != SettingsScope::Servers && place.project_folder().is_none() {
        return Err(Error::usage(
            "this folder's .agent is your own, not a project's. Use --scope user",
        ));
    }
    let path = place.root().join(scope.in_project());
    match place.workspace.target(&path) {
        Ok(target) if target.relative.is_some() => Ok(path),
        _ => Err(Error::Usage(format!(
            "{} leads outside the workspace. Put a real file there, or pass --no-project",
            path.display()
        ))),
    }
}
