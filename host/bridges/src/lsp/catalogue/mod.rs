//! Which server serves a file: the built-in ones, as the settings change and add to them.

mod built_in;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::Duration,
};

use agent_system::process::find_program;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::built_in::BUILT_INS;

const DEFAULT_WAIT_SECONDS: u16 = 3;
/// How much of a project is looked through for the languages that it has.
const MAX_SURVEYED: usize = 50_000;
/// Where a project installs its own tools.
const PROJECT_FOLDERS: [&str; 2] = ["node_modules/.bin", ".venv/bin"];

/// What is left out stays as the built-in server of that name has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    default,
    rename_all = "camelCase",
    expecting = "an object such as {\"disabled\": true}, or one with `command` and `extensions`"
)]
pub struct ServerSettings {
    disabled: bool,
    command: Option<String>,
    args: Option<Vec<String>>,
    env: BTreeMap<String, String>,
    extensions: Option<Vec<String>>,
    language_id: Option<String>,
    root_markers: Option<Vec<String>>,
    initialization_options: Option<Value>,
    settings: Option<Value>,
    wait_seconds: Option<u16>,
}

/// A server that the settings leave on. It may not be installed.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Definition {
    pub(super) name: String,
    commands: Vec<(String, Vec<String>)>,
    /// In lower case, without the dot.
    extensions: Vec<String>,
    root_markers: Vec<String>,
    is_users_choice: bool,
    language_id: Option<String>,
    pub(super) env: BTreeMap<String, String>,
    pub(super) initialization_options: Value,
    pub(super) settings: Value,
    /// How long an edit waits for it.
    pub(super) wait: Duration,
}

impl Definition {
    fn new(name: &str, given: &ServerSettings) -> Result<Self, String> {
        let built_in = BUILT_INS.iter().find(|it| it.name == name);
        let owned = |words: &[&str]| Vec::from_iter(words.iter().map(ToString::to_string));
        let commands = match &given.command {
            Some(program) => vec![(program.clone(), given.args.clone().unwrap_or_default())],
            None => Vec::from_iter(built_in.iter().flat_map(|it| it.commands).map(|words| {
                let args = given.args.clone().unwrap_or_else(|| owned(&words[1..]));
                (words[0].to_owned(), args)
            })),
        };
        let extensions = given.extensions.clone();
        let extensions = extensions.or(built_in.map(|it| owned(it.extensions)));
        let extensions = extensions.unwrap_or_default();
        if commands.is_empty() || extensions.is_empty() {
            return Err(format!(
                "Skipped the language server `{name}`. Give it a `command` and `extensions`, or \
                 use a built-in name: {}.",
                built_in_names()
            ));
        }
        let bare = |it: &String| it.trim().trim_start_matches(['*', '.']).to_lowercase();
        let root_markers = given.root_markers.clone();
        let root_markers = root_markers.or(built_in.map(|it| owned(it.root_markers)));
        let wait = given.wait_seconds.unwrap_or(DEFAULT_WAIT_SECONDS);
        Ok(Self {
            name: name.to_owned(),
            commands,
            extensions: extensions.iter().map(bare).collect(),
            root_markers: root_markers.unwrap_or_default(),
            is_users_choice: given.command.is_some(),
            language_id: given.language_id.clone(),
            env: given.env.clone(),
            initialization_options: given.initialization_options.clone().unwrap_or_default(),
            settings: given.settings.clone().unwrap_or_default(),
            wait: Duration::from_secs(wait.into()),
        })
    }

    pub(super) fn language_of(&self, file: &Path) -> String {
        let extension = extension(file).unwrap_or_default();
        let usual = match &*extension {
            "rs" => "rust",
            "py" | "pyi" => "python",
            "ts" | "mts" | "cts" => "typescript",
            "tsx" => "typescriptreact",
            "js" | "mjs" | "cjs" => "javascript",
            "jsx" => "javascriptreact",
            "c" | "h" => "c",
            "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => "cpp",
            _ => &self.name,
        };
        self.language_id.as_deref().unwrap_or(usual).to_owned()
    }

    fn installed(&self, root: &Path) -> Option<Installed> {
        self.commands.iter().find_map(|(program, args)| {
            Some(Installed {
                name: self.name.clone(),
                program: locate(program, root)?,
                args: args.clone(),
            })
        })
    }

    /// The outermost folder with a marker, so that one server sees all of a workspace's members.
    fn folder_for(&self, file: &Path, root: &Path) -> PathBuf {
        let folders = file.ancestors().skip(1);
        let marked = folders
            .take_while(|folder| folder.starts_with(root))
            .filter(|folder| self.root_markers.iter().any(|it| folder.join(it).exists()));
        marked.last().unwrap_or(root).to_owned()
    }
}

/// A server's program, as found on this machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Installed {
    pub name: String,
    pub program: PathBuf,
    pub args: Vec<String>,
}

/// All that decides which process serves a file.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Launch {
    pub(super) definition: Definition,
    pub(super) installed: Installed,
    pub(super) folder: PathBuf,
    pub(super) hidden_variables: Vec<String>,
}

/// Why a file has no server. Each holds a sentence that says what to do.
pub(super) enum Unserved {
    /// Nobody asked for one.
    Quietly(String),
    /// The settings name a program that is not there.
    Wrongly(String),
}

/// The servers of one workspace. Making it does no I/O.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    root: PathBuf,
    /// Those that the settings add come first.
    definitions: Vec<Definition>,
    hidden_variables: Vec<String>,
}

impl Catalogue {
    pub fn new(
        root: &Path,
        settings: &BTreeMap<String, ServerSettings>,
        hidden_variables: Vec<String>,
        warnings: &mut Vec<String>,
    ) -> Self {
        let settings = settings.iter().map(|(name, it)| (name.to_lowercase(), it));
        let settings = BTreeMap::from_iter(settings);
        let added = settings.keys().map(String::as_str);
        let added = added.filter(|name| BUILT_INS.iter().all(|it| it.name != *name));
        let unchanged = ServerSettings::default();
        let mut definitions = Vec::new();
        for name in added.chain(BUILT_INS.iter().map(|it| it.name)) {
            let given = settings.get(name).copied().unwrap_or(&unchanged);
            match Definition::new(name, given) {
                Ok(_) if given.disabled => {}
                Ok(definition) => definitions.push(definition),
                Err(warning) => warnings.push(warning),
            }
        }
        Self {
            root: root.to_owned(),
            definitions,
            hidden_variables,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.definitions.is_empty()
    }

    pub fn installed(&self) -> Vec<Installed> {
        let all = self.definitions.iter();
        all.filter_map(|it| it.installed(&self.root)).collect()
    }

    /// The installed servers that the settings name, or whose language the project has files in.
    pub fn of_use(&self) -> Vec<Installed> {
        let entries = ignore::Walk::new(&self.root).take(MAX_SURVEYED).flatten();
        let present = BTreeSet::from_iter(entries.filter_map(|entry| extension(entry.path())));
        let wanted = self.definitions.iter().filter(|definition| {
            let mut extensions = definition.extensions.iter();
            definition.is_users_choice || extensions.any(|it| present.contains(it))
        });
        wanted.filter_map(|it| it.installed(&self.root)).collect()
    }

    pub(super) fn still_has(&self, launch: &Launch) -> bool {
        self.definitions.contains(&launch.definition)
            && self.hidden_variables == launch.hidden_variables
    }

    pub(super) fn launch_for(&self, file: &Path) -> Result<Launch, Unserved> {
        if !file.starts_with(&self.root) {
            let reason = "Language servers see only the project's own files.";
            return Err(Unserved::Quietly(reason.to_owned()));
        }
        let extension = extension(file).unwrap_or_default();
        let mut definitions = self.definitions.iter();
        let Some(definition) = definitions.find(|it| it.extensions.contains(&extension)) else {
            let reason = "No language server is turned on for this kind of file.";
            return Err(Unserved::Quietly(reason.to_owned()));
        };
        let Some(installed) = definition.installed(&self.root) else {
            return Err(missing(definition));
        };
        Ok(Launch {
            folder: definition.folder_for(file, &self.root),
            definition: definition.clone(),
            installed,
            hidden_variables: self.hidden_variables.clone(),
        })
    }
}

fn missing(definition: &Definition) -> Unserved {
    let name = &definition.name;
    let programs = definition.commands.iter().map(|(program, _)| &**program);
    let programs = Vec::from_iter(programs).join("` or `");
    let reason = format!("The language server `{name}` is not installed: there is no `{programs}`");
    match definition.is_users_choice {
        true => Unserved::Wrongly(format!(
            "{reason}. Check `languageServers.{name}.command`; arguments go in `args`."
        )),
        false => Unserved::Quietly(format!("{reason}.")),
    }
}

/// A project's own programs count, since no server starts before the project may run code.
fn locate(program: &str, root: &Path) -> Option<PathBuf> {
    if let Some(rest) = program.strip_prefix("~/") {
        return Some(std::env::home_dir()?.join(rest)).filter(|path| path.is_file());
    }
    if program.contains('/') {
        return Some(root.join(program)).filter(|path| path.is_file());
    }
    let own = PROJECT_FOLDERS.map(|folder| root.join(folder).join(program));
    find_program(program, None).or_else(|| own.into_iter().find(|path| path.is_file()))
}

fn extension(file: &Path) -> Option<String> {
    Some(file.extension()?.to_str()?.to_lowercase())
}

fn built_in_names() -> String {
    BUILT_INS.map(|it| it.name).join(", ")
}
