//! Finds the plugins that are there, and works out which of them may run.

mod bundled;
mod check;
mod configure;
mod for_run;
mod index;
mod installed;
mod listing;
mod locate;
pub mod market;
mod placing;
mod proposal;
mod providers;
mod review;
mod secrets;
mod self_test;
mod shelf;
mod version;

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

use agent_bridges::mcp::{Pool, sign_in::SignIns};
use agent_packages::{Name, Package, Scope};
use agent_system::digest::Digest;
use agent_wasm::{Log, Sandbox};

use self::locate::Located;
pub(crate) use self::{
    bundled::is_bundled,
    configure::fits,
    installed::Installed,
    proposal::{Proposal, Stay},
    providers::PluginProviders,
    secrets::secrets,
};
pub use self::{
    check::{Grade, Report},
    configure::Configurable,
    installed::{Origin, State},
    listing::Listed,
    review::Review,
};
use crate::{
    Error, Options, Place, ProjectFiles,
    reload::Inputs,
    settings::{Effective, Settings},
};

/// The plugins of one user and workspace.
pub struct Plugins {
    pub(crate) place: Place,
    pub(crate) options: Options,
    pub(crate) sandbox: Arc<Sandbox>,
    pub(crate) sign_ins: SignIns,
    /// `None` where no model would use a server.
    pub(crate) mcp: Option<Pool>,
    pub(crate) language_servers: Arc<agent_bridges::lsp::Pool>,
    for_run: Mutex<HashMap<PathBuf, for_run::Pinned>>,
    /// Those that the model loaded for this run, by name.
    for_now: Mutex<BTreeMap<String, proposal::Accepted>>,
    /// The folders that `--trust-project` covers.
    project_at_start: OnceLock<Vec<String>>,
}

impl Plugins {
    pub fn new(place: Place, options: Options) -> Self {
        Self {
            sandbox: Sandbox::new(&place.home),
            mcp: (!options.serves_plugins).then(Pool::default),
            sign_ins: SignIns::new(&place.home),
            place,
            options,
            language_servers: Arc::default(),
            for_run: Mutex::default(),
            for_now: Mutex::default(),
            project_at_start: OnceLock::new(),
        }
    }

    /// Every plugin, in the order that hooks run. Whatever it looks at is added to `inputs`.
    pub(crate) async fn find(
        &self,
        settings: &Settings,
        inputs: &mut Inputs,
        warnings: &mut Vec<String>,
    ) -> Vec<Installed> {
        warnings.extend(self.settle_lock().err().map(|error| format!("{error}.")));
        let mut found = Vec::from_iter(bundled::all());
        let shelves = [
            (Origin::User, Some(self.place.home.plugins())),
            (Origin::Project, self.project_shelf()),
        ];
        for (origin, shelf) in shelves {
            let Some(shelf) = shelf else { continue };
            found.extend(self.read_shelf(origin, &shelf, inputs, warnings).await);
        }
        for folder in &self.options.plugin_folders {
            found.push(
                self.load_for_run(Origin::Folder, self.resolve(folder), inputs)
                    .await,
            );
        }
        found.extend(self.found_for_now());
        let mut installed: Vec<_> = found
            .into_iter()
            .map(|found| found.settle(&settings.plugins))
            .collect();
        installed::shadow_duplicates(&mut installed);
        installed.sort_by(|a, b| (a.origin, &a.name).cmp(&(b.origin, &b.name)));
        installed
    }

    /// For commands that look once.
    pub(crate) async fn survey(&self) -> Result<(Effective, Vec<Installed>), Error> {
        let mut effective = Effective::load(&self.place, &self.options)?;
        let installed = self
            .find(
                &effective.settings,
                &mut Inputs::default(),
                &mut effective.warnings,
            )
            .await;
        Ok((effective, installed))
    }

    /// Withdraws every approval of a plugin, the user's and this project's.
    pub fn untrust(&self, name: &str) -> Result<(), Error> {
        let trust = self.place.trust();
        // One record that cannot be read must not leave the other's approval standing.
        let scopes = [Scope::User, self.place.project_scope()];
        let [for_user, for_project] = scopes.map(|scope| trust.revoke(&scope, name));
        if for_user? | for_project? {
            return Ok(());
        }
        Err(Error::Failed(format!(
            "no plugin `{name}` has been approved. See `agent plugin list`; a bundled one is \
             turned off with the setting `plugins.disabled`"
        )))
    }

    pub async fn log(&self, name: &str) -> Result<String, Error> {
        let name = Name::try_from(name.to_owned()).map_err(Error::Usage)?;
        let log = Log::of(&self.place.home, &name)
            .read()
            .map_err(Error::io("read", &self.place.home.logs()))?;
        if log.is_empty() && self.survey().await?.1.iter().all(|it| it.name != *name) {
            return Err(self.no_such(&name));
        }
        Ok(log)
    }

    /// A repository can hold a link to anywhere.
    fn read(&self, origin: Origin, folder: &Path) -> Result<Package, String> {
        if origin == Origin::Project && !self.resolve(folder).starts_with(self.place.root()) {
            return Err(format!(
                "{} leads outside the workspace. Put a real folder there",
                folder.display()
            ));
        }
        Package::read(folder).map_err(|error| error.to_string())
    }

    fn project_shelf(&self) -> Option<PathBuf> {
        let folder = self
            .place
            .project_folder()
            .filter(|_| self.options.project_files != ProjectFiles::None)?;
        Some(folder.join("plugins"))
    }

    /// `None` where a project has none, or a link would lead a write out of it.
    fn writable_shelf(&self, origin: Origin) -> Option<PathBuf> {
        match origin {
            Origin::Project => self
                .project_shelf()
                .filter(|shelf| self.resolve(shelf).starts_with(self.place.root())),
            _ => Some(self.place.home.plugins()),
        }
    }

    pub(crate) fn scope(&self, origin: Origin) -> Scope {
        match origin {
            Origin::Project => self.place.project_scope(),
            Origin::Bundled | Origin::User | Origin::Folder => Scope::User,
        }
    }

    /// Whose stored data and secrets a plugin gets. One from elsewhere that has the same name gets
    /// none of them.
    pub(crate) fn identity(
        &self,
        origin: Origin,
        folder: Option<&Path>,
        name: &str,
        digest: Option<Digest>,
    ) -> String {
        match (origin, folder) {
            (Origin::Folder, Some(folder)) => format!(
                "folder-{:.32}/{name}",
                Digest::of(folder.as_os_str().as_encoded_bytes())
            ),
            (Origin::Bundled, _) => format!("bundled/{name}"),
            _ => {
                let lineage = self.lineage(origin, name, digest);
                format!("{}{lineage}/{name}", self.scope(origin).key())
            }
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.place
            .workspace
            .target(path)
            .map_or_else(|_| path.to_owned(), |target| target.path)
    }

    fn no_such(&self, name: &str) -> Error {
        let shelf = self.place.home.plugins();
        Error::Failed(format!(
            "there is no plugin `{name}`. See `agent plugin list`, or put its folder in {}",
            shelf.display()
        ))
    }
}

fn broken(name: &str, problem: &str) -> Error {
    Error::Failed(format!("the plugin `{name}` is broken: {problem}"))
}
