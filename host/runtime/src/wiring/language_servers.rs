//! Whether this project's language servers may run, and what they add to a session.

use std::sync::Arc;

use agent_bridges::lsp::{self, Catalogue, EditChecks};
use agent_core::{Hook, Tool};
use agent_system::{Workspace, digest::Digest};

use crate::{
    Options, Place, ProjectFiles,
    plugins::Plugins,
    settings::{Effective, Settings},
};

/// What trusting them records. The code that they run changes with every edit, so no content is
/// part of it.
pub(crate) fn grant() -> (&'static str, Digest) {
    ("language servers", Digest::of(b""))
}

/// The `lsp` tool, and the hook that checks edits.
type Services = (Option<Arc<dyn Tool>>, Option<Arc<dyn Hook>>);

impl Plugins {
    /// Starts no server, and ends those that the settings or the user's trust no longer cover.
    pub(crate) fn wire_language_servers(
        &self,
        settings: &Settings,
        workspace: &Arc<Workspace>,
        warnings: &mut Vec<String>,
    ) -> Services {
        let pool = &self.language_servers;
        let catalogue = self.language_catalogue(settings, warnings);
        let is_on = !catalogue.is_empty() && self.options.project_files != ProjectFiles::None;
        let is_trusted = is_on
            && (self.options.project_files == ProjectFiles::All || self.trusts_language_servers());
        pool.configure(catalogue, is_trusted);
        let tool = is_trusted.then(|| lsp::tool(pool.clone(), workspace.clone()));
        // Without trust, all that the checks do is tell the user what they are missing.
        let checks = || Arc::new(EditChecks::new(pool.clone(), workspace.clone())) as _;
        (tool, is_on.then(checks))
    }

    /// What a user must read before they run, unless they are trusted or none would.
    pub(crate) fn describe_language_servers(&self, looks_ahead: bool) -> Option<Vec<String>> {
        if self.options.project_files != ProjectFiles::Trusted || self.trusts_language_servers() {
            return None;
        }
        // The project's settings are reviewed at the same time, and may add servers.
        let options = Options {
            project_files: ProjectFiles::All,
            ..self.options.clone()
        };
        let as_it_is_now = Place {
            first_seen: Default::default(),
            ..self.place.clone()
        };
        let settings = Effective::load(&as_it_is_now, &options).ok()?.settings;
        let catalogue = self.language_catalogue(&settings, &mut Vec::new());
        let servers = match looks_ahead {
            true => catalogue.installed(),
            false => catalogue.of_use(),
        };
        if servers.is_empty() {
            return None;
        }
        let heading = "These language servers would check edits and answer questions about code:";
        let warning = "They are native programs, not plugins, and no sandbox holds them in any \
            mode. They run this project's build scripts and macros, also those that the model \
            writes. This covers the servers that are installed later too, also in the project's \
            node_modules or .venv.";
        let rows = servers.iter().map(|server| {
            let (program, args) = (server.program.display(), server.args.join(" "));
            let row = format!("  {:10} {program} {args}", server.name);
            row.trim_end().to_owned()
        });
        let lines = [heading.to_owned()].into_iter().chain(rows);
        Some(lines.chain([warning.to_owned()]).collect())
    }

    fn trusts_language_servers(&self) -> bool {
        let (name, digest) = grant();
        let grants = self.place.trust().grants(&self.place.project_scope());
        grants.is_ok_and(|grants| grants.trusts_settings(name, digest))
    }

    fn language_catalogue(&self, settings: &Settings, warnings: &mut Vec<String>) -> Catalogue {
        let keys = agent_providers::key_variables(&settings.providers);
        Catalogue::new(
            self.place.root(),
            &settings.language_servers,
            keys,
            warnings,
        )
    }
}
