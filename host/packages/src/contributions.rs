//! What a plugin adds, from its `list` functions and its data files.

use std::{fmt, path::Path};

use agent_core::{HookEvent, ToolSpec, WidgetSpec};
use agent_protocol::{CommandSpec, Theme};
use agent_system::jsonc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{Manifest, Package, ProviderSpec, documents};

const MAX_ENTRIES: usize = 200;
const MAX_ENTRY_BYTES: usize = 64_000;
const MIN_INTERVAL_MS: u32 = 250;
const MAX_LOGO: (usize, usize) = (8, 60);

/// A kind of extension, under the name of its interface or its folder.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Tools,
    Commands,
    Hooks,
    Themes,
    Widgets,
    Compaction,
    Providers,
    Skills,
    Agents,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One item of a `list`, as the guest gave it.
pub struct Entry {
    pub kind: Kind,
    pub name: String,
    pub description: String,
    pub details: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Contributions {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<ToolSpec>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<CommandSpec>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hooks: Vec<HookSpec>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub themes: Vec<Theme>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub widgets: Vec<WidgetSpec>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub compaction: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub providers: Vec<ProviderSpec>,
    /// The skills, commands and agents that are Markdown files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub documents: Vec<(Kind, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookSpec {
    #[serde(rename = "name")]
    pub event: HookEvent,
    /// Patterns of the tools that it watches. Empty means all.
    #[serde(default)]
    pub tools: Vec<String>,
}

impl Contributions {
    /// Checks the entries and adds the package's data files. Each error says how to mend it.
    pub fn new(package: &Package, entries: Vec<Entry>) -> Result<Self, Vec<String>> {
        if entries.len() > MAX_ENTRIES {
            return Err(vec![format!(
                "it lists {} things; the limit is {MAX_ENTRIES}",
                entries.len()
            )]);
        }
        let (mut added, mut problems) = (Self::default(), Vec::new());
        for entry in entries {
            let place = format!("{} {:.70}", entry.kind, format!("{:?}", entry.name));
            problems.extend(
                added
                    .add(entry, package.manifest())
                    .err()
                    .map(|problem| format!("{place}: {problem}")),
            );
        }
        for (path, bytes) in package.files() {
            let Some((Kind::Themes, name)) = documents::classify(path) else {
                continue;
            };
            let theme =
                jsonc::parse::<Theme>(Path::new(path), bytes).map_err(|error| error.to_string());
            let checked = theme.and_then(|theme| {
                added
                    .add_theme(name, theme)
                    .map_err(|problem| format!("{path}: {problem}"))
            });
            problems.extend(checked.err());
        }
        let files = package.files().keys();
        let documents = files.filter_map(|path| documents::classify(path));
        let documents = documents.filter(|(kind, _)| *kind != Kind::Themes);
        added.documents = documents.map(|(kind, name)| (kind, name.into())).collect();
        if problems.is_empty() {
            Ok(added)
        } else {
            Err(problems)
        }
    }

    /// The names of each kind that it has any of.
    pub fn names(&self) -> Vec<(Kind, Vec<String>)> {
        fn each<T>(items: &[T], name: fn(&T) -> String) -> Vec<String> {
            items.iter().map(name).collect()
        }
        let mut names = vec![
            (Kind::Tools, each(&self.tools, |it| it.name.clone())),
            (Kind::Commands, each(&self.commands, |it| it.name.clone())),
            (Kind::Hooks, each(&self.hooks, |it| it.event.to_string())),
            (Kind::Themes, each(&self.themes, |it| it.name.clone())),
            (Kind::Widgets, each(&self.widgets, |it| it.name.clone())),
            (Kind::Compaction, self.compaction.clone()),
            (Kind::Providers, each(&self.providers, |it| it.name.clone())),
            (Kind::Skills, Vec::new()),
            (Kind::Agents, Vec::new()),
        ];
        for (kind, names) in &mut names {
            let documents = self.documents.iter().filter(|(other, _)| other == kind);
            names.extend(documents.map(|(_, name)| name.clone()));
        }
        names.retain(|(_, names)| !names.is_empty());
        names
    }

    fn add(&mut self, entry: Entry, manifest: &Manifest) -> Result<(), String> {
        self.check_name(entry.kind, &entry.name)?;
        match entry.kind {
            Kind::Tools => self.tools.push(checked_tool(parse(&entry)?)?),
            Kind::Commands => self.commands.push(parse(&entry)?),
            Kind::Themes => self.add_theme(&entry.name, parse(&entry)?)?,
            Kind::Hooks => {
                let hook: HookSpec = parse(&entry)?;
                if !manifest.capabilities.may_hook(hook.event) {
                    return Err(format!(
                        r#"the manifest needs "capabilities": {{ "hooks": ["{}"] }}"#,
                        hook.event
                    ));
                }
                self.hooks.push(hook);
            }
            Kind::Widgets => {
                let widget: WidgetSpec = parse(&entry)?;
                if widget
                    .interval_ms
                    .is_some_and(|interval| interval < MIN_INTERVAL_MS)
                {
                    return Err(format!("`intervalMs` must be at least {MIN_INTERVAL_MS}"));
                }
                self.widgets.push(widget);
            }
            Kind::Compaction if manifest.capabilities.compaction => {
                self.compaction.push(entry.name)
            }
            Kind::Providers => {
                let provider: ProviderSpec = parse(&entry)?;
                let granted = &manifest.capabilities.providers;
                self.providers.push(provider.checked(granted)?);
            }
            Kind::Skills | Kind::Agents => return Err("write it as a Markdown file".to_owned()),
            Kind::Compaction => {
                return Err(
                    r#"the manifest needs "capabilities": { "compaction": true }"#.to_owned(),
                );
            }
        }
        Ok(())
    }

    fn add_theme(&mut self, name: &str, theme: Theme) -> Result<(), String> {
        self.check_name(Kind::Themes, name)?;
        let (lines, columns) = MAX_LOGO;
        let fits =
            |line: &String| line.chars().count() <= columns && !line.contains(char::is_control);
        if theme.logo.len() > lines || !theme.logo.iter().all(fits) {
            return Err(format!(
                "`logo` can have up to {lines} lines of up to {columns} printable characters"
            ));
        }
        self.themes.push(Theme {
            name: name.to_owned(),
            ..theme
        });
        Ok(())
    }

    fn check_name(&self, kind: Kind, name: &str) -> Result<(), String> {
        let plain = name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if !plain || name.len() > 64 || !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return Err(
                "a name is up to 64 letters, digits, `_` and `-`, with a letter first".to_owned(),
            );
        }
        let mut taken = self
            .names()
            .into_iter()
            .filter(|(other, _)| *other == kind)
            .flat_map(|(_, names)| names);
        if taken.any(|other| other.eq_ignore_ascii_case(name)) {
            return Err("the name is used twice; give each its own".to_owned());
        }
        Ok(())
    }
}

/// The details, with the name and the description among them.
fn parse<T: DeserializeOwned>(entry: &Entry) -> Result<T, String> {
    if entry.description.len() + entry.details.len() > MAX_ENTRY_BYTES {
        return Err(format!(
            "its description and details are over {MAX_ENTRY_BYTES} bytes; shorten them"
        ));
    }
    let mut fields: Map<String, Value> = serde_json::from_str(&entry.details)
        .map_err(|error| format!("its details must be a JSON object: {error}"))?;
    fields.insert("name".to_owned(), entry.name.as_str().into());
    fields.insert("description".to_owned(), entry.description.as_str().into());
    T::deserialize(Value::Object(fields)).map_err(|error| format!("mend its details: {error}"))
}

fn checked_tool(tool: ToolSpec) -> Result<ToolSpec, String> {
    if tool.name.to_lowercase().starts_with("mcp__") {
        return Err(
            "names that start with `mcp__` are kept for MCP servers; choose another".to_owned(),
        );
    }
    if tool.parameters["type"] != "object" {
        return Err(r#"its schema must have "type": "object" at the root"#.to_owned());
    }
    agent_core::compile_schema(&tool.parameters)
        .map_err(|error| format!("mend its JSON Schema: {error}"))?;
    Ok(tool)
}
