//! Finds the command hooks that may run: those of settings, Claude Code's files and plugins.

use std::{path::PathBuf, sync::Arc};

use agent_bridges::hooks::{CommandHooks, HookSettings, Source, Surroundings};
use agent_core::Hook;
use agent_packages::{Native, Scope};
use agent_system::{digest::Digest, files, jsonc};
use agent_wasm::Plugin;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Place, ProjectFiles,
    plugins::Plugins,
    reload::{Inputs, Loader},
    sessions::FileStore,
    settings::Settings,
};

const MAX_FILE_BYTES: u64 = 4_000_000;

/// Whether the hooks in Claude Code's settings are used, once trusted.
#[derive(Clone, Copy, Debug, serde::Serialize, Deserialize, schemars::JsonSchema)]
pub(crate) struct UsesClaudes(pub(crate) bool);

impl Default for UsesClaudes {
    fn default() -> Self {
        Self(true)
    }
}

/// Whatever it looks at is added to `inputs`.
pub(crate) fn find(
    plugins: &Plugins,
    settings: &Settings,
    running: &[Arc<Plugin>],
    inputs: &mut Inputs,
    warnings: &mut Vec<String>,
) -> Vec<Source> {
    let mut found = vec![Ok(Source {
        origin: "the settings".to_owned(),
        plugin_root: None,
        hooks: settings.hooks.clone(),
    })];
    for file in ClaudeFile::all(plugins, settings) {
        inputs.add_file(&file.path);
        found.extend(file.source(plugins).transpose());
    }
    let of_plugins = running.iter().map(|it| of_plugin(&plugins.place, it));
    found.extend(of_plugins.filter_map(Result::transpose));
    let found = found.into_iter();
    let found = found.filter_map(|it| it.map_err(|warning| warnings.push(warning)).ok());
    found.filter(|source| !source.hooks.is_empty()).collect()
}

/// `None` if there are no hooks.
pub(crate) fn hook(
    sources: &[Source],
    loader: &Loader,
    settings: &Settings,
    warnings: &mut Vec<String>,
) -> Option<Arc<dyn Hook>> {
    if sources.is_empty() {
        return None;
    }
    let files = FileStore::of(&loader.plugins.place.home);
    let surroundings = Surroundings {
        workspace: loader.wiring.workspace().clone(),
        hidden_variables: agent_providers::key_variables(&settings.providers),
        session_file: Box::new(move |id| Some(files.path(id))),
    };
    Some(Arc::new(CommandHooks::new(sources, surroundings, warnings)))
}

/// An error is a warning.
fn of_plugin(place: &Place, plugin: &Plugin) -> Result<Option<Source>, String> {
    let (name, granted) = (plugin.name(), plugin.granted());
    let (root, file) = (granted.snapshot().folder(), Native::HOOKS.file);
    let Some(root) = root.filter(|root| root.join(file).is_file()) else {
        return Ok(None);
    };
    let skipped = |problem: String| format!("Skipped the hooks of the plugin `{name}`: {problem}.");
    let package = granted.package().map_err(skipped)?;
    let approves = |scope: &Scope| {
        let grants = place.trust().grants(scope);
        grants.is_ok_and(|grants| grants.trusts_programs(&package))
    };
    if ![Scope::User, place.project_scope()].iter().any(approves) {
        return Err(skipped(format!(
            "they are native programs, which need approval. Run `agent plugin trust {name}`"
        )));
    }
    let written = Native::HOOKS.read(&package);
    let written = written.map_err(|error| skipped(error.to_string()))?;
    let hooks = HookSettings::deserialize(Value::Object(written));
    Ok(Some(Source {
        origin: format!("the plugin `{name}`"),
        plugin_root: Some(root.to_owned()),
        hooks: hooks.map_err(|error| skipped(format!("{file}: {error}")))?,
    }))
}

/// One of Claude Code's settings files. Its hooks were written for another program, so even the
/// user's own wait for trust.
pub(crate) struct ClaudeFile {
    /// As people and the trust records name it.
    pub(crate) name: &'static str,
    pub(crate) scope: Scope,
    path: PathBuf,
    /// Whether it is the project's, and any of the files says `disableAllHooks`.
    is_overruled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object of settings")]
struct ClaudeSettings {
    hooks: HookSettings,
    disable_all_hooks: bool,
}

impl ClaudeFile {
    /// Those that count, whether or not they exist.
    pub(crate) fn all(plugins: &Plugins, settings: &Settings) -> Vec<Self> {
        let Plugins { place, options, .. } = plugins;
        // Claude Code may be the client that is served, and runs them itself.
        if !settings.claude_hooks.0 || options.serves_plugins {
            return Vec::new();
        }
        let home = place.home.user_folder();
        let mut all = Vec::from_iter(home.as_ref().map(|home| Self {
            name: "~/.claude/settings.json",
            scope: Scope::User,
            path: home.join(".claude/settings.json"),
            is_overruled: false,
        }));
        if options.project_files != ProjectFiles::None && home.as_deref() != Some(place.root()) {
            let names = [".claude/settings.json", ".claude/settings.local.json"];
            all.extend(names.map(|name| Self {
                name,
                scope: place.project_scope(),
                path: place.root().join(name),
                is_overruled: false,
            }));
        }
        // A project cannot turn off the user's guards.
        let disables = |file: &Self| file.parse(place).is_ok_and(|it| it.disable_all_hooks);
        let is_off = all.iter().any(disables);
        for file in &mut all {
            file.is_overruled = is_off && file.is_the_projects();
        }
        all
    }

    pub(crate) fn is_the_projects(&self) -> bool {
        matches!(self.scope, Scope::Project(_))
    }

    fn parse(&self, place: &Place) -> Result<ClaudeSettings, String> {
        let path = self.path.display();
        let leads_out = || {
            let target = place.workspace.target(&self.path);
            target.is_ok_and(|it| it.relative.is_none() && it.path.exists())
        };
        if self.is_the_projects() && leads_out() {
            return Err(format!(
                "{path} leads outside the workspace; put a copy there instead"
            ));
        }
        let bytes = files::optional(files::read_path(&self.path, MAX_FILE_BYTES));
        let bytes = bytes.map_err(|error| format!("{path}: {error}"))?;
        let parse = |bytes: Vec<u8>| jsonc::parse::<Option<ClaudeSettings>>(&self.path, &bytes);
        let parsed = bytes.map(parse).transpose().map_err(|it| it.to_string())?;
        Ok(parsed.flatten().unwrap_or_default())
    }

    /// `None` if it has none, or they are turned off.
    pub(crate) fn hooks(&self, place: &Place) -> Result<Option<HookSettings>, String> {
        let settings = self.parse(place)?;
        let is_on = !self.is_overruled && !settings.disable_all_hooks;
        Ok(Some(settings.hooks).filter(|hooks| is_on && !hooks.is_empty()))
    }

    pub(crate) fn is_trusted(&self, place: &Place, digest: Digest) -> bool {
        let grants = place.trust().grants(&self.scope);
        grants.is_ok_and(|it| it.trusts_settings(self.name, digest))
    }

    /// An error is a warning.
    fn source(&self, plugins: &Plugins) -> Result<Option<Source>, String> {
        let (Plugins { place, options, .. }, name) = (plugins, self.name);
        let hooks = self.hooks(place);
        let digest = hooks.as_ref().ok().and_then(Option::as_ref).map(digest_of);
        let is_covered = options.project_files == ProjectFiles::All
            && self.is_the_projects()
            && place.first_seen.note(name, digest);
        let hooks = hooks.map_err(|problem| format!("Skipped Claude Code's hooks: {problem}."))?;
        if digest.is_some_and(|digest| !is_covered && !self.is_trusted(place, digest)) {
            return Err(format!(
                "The hooks in {name} do not run yet. Run `agent trust` to review them, or \
                 `agent config set claudeHooks false` to leave them to Claude Code."
            ));
        }
        Ok(hooks.map(|hooks| Source {
            origin: name.to_owned(),
            plugin_root: None,
            hooks,
        }))
    }
}

/// Claude Code rewrites the rest of its files often, so trust covers the hooks alone.
pub(crate) fn digest_of(hooks: &HookSettings) -> Digest {
    Digest::of(json!(hooks).to_string().as_bytes())
}
