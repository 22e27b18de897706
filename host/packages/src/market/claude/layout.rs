//! Moves the parts of a Claude Code plugin to where one of ours has them.
//!
//! Lock files hold digests of the result, so the same input must give the same bytes for good.

use serde_json::{Value, json};

use super::{Entry, Fields, MARKETPLACE, parse};
use crate::{
    MANIFEST, documents,
    market::tree::{Files, as_folder, inside},
    native::{self, Native},
};

const SKILL: &str = "SKILL.md";
/// In words, by its key in a manifest, and by its usual path.
const UNSUPPORTED: [(&str, &str, Option<&str>); 10] = [
    ("language servers", "lspServers", Some(".lsp.json")),
    ("output styles", "outputStyles", Some("output-styles/")),
    ("Claude Code's themes", "themes", Some("themes/")),
    ("monitors", "monitors", Some("monitors/")),
    ("workflows", "workflows", Some("workflows/")),
    ("programs for PATH", "bin", Some("bin/")),
    ("Claude Code's settings", "settings", Some("settings.json")),
    ("options that it asks for", "userConfig", None),
    ("channels", "channels", None),
    ("plugins that it depends on", "dependencies", None),
];

pub(super) struct Layout<'a> {
    entry: &'a Entry,
    /// The plugin's own manifest.
    own: Fields,
    skills: Vec<String>,
    commands: Vec<String>,
    agents: Vec<String>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(entry: &'a Entry, own: Fields) -> Result<Self, String> {
        let paths = |key: &str| -> Result<Vec<_>, _> {
            let given = items([&own, &entry.fields], key);
            given.filter_map(Value::as_str).map(inside).collect()
        };
        Ok(Self {
            skills: paths("skills")?,
            commands: paths("commands")?,
            agents: paths("agents")?,
            entry,
            own,
        })
    }

    /// Listed commands and agents take the place of the usual folder's. So do the skills of entries
    /// that share a repository's root.
    pub(super) fn takes(&self, path: &str) -> bool {
        let shares_root = self.entry.folder.is_empty() && self.entry.fields.contains_key("skills");
        let listed = match path.split_once('/') {
            Some(("skills", _)) if shares_root => &self.skills,
            Some(("commands", _)) => &self.commands,
            Some(("agents", _)) => &self.agents,
            _ => return path != MARKETPLACE,
        };
        let covers = |it: &String| it == path || path.starts_with(&as_folder(it));
        listed.is_empty() || listed.iter().any(covers)
    }

    pub(super) fn arrange(
        &self,
        mut files: Files,
        unsupported: &mut Vec<String>,
    ) -> Result<Files, String> {
        unsupported.extend(self.unsupported(&files));
        files.retain(|path, _| !path.starts_with("themes/"));
        let mut copies = self.skill_copies(&files);
        copies.extend(copies_of(&self.commands, "commands", &files));
        copies.extend(copies_of(&self.agents, "agents", &files));
        files.extend(copies);
        for path in [&self.skills, &self.commands, &self.agents]
            .into_iter()
            .flatten()
        {
            let is_there = |file: &String| file == path || file.starts_with(&as_folder(path));
            if !files.keys().any(is_there) {
                unsupported.push(format!("{path}, which it lists but does not have"));
            }
        }
        self.gather(&mut files, Native::HOOKS, unsupported)?;
        self.gather(&mut files, Native::SERVERS, unsupported)?;
        let is_of_use = |path: &String| {
            documents::classify(path).is_some()
                || [Native::HOOKS.file, Native::SERVERS.file].contains(&&**path)
        };
        if !files.keys().any(is_of_use) {
            return Err(nothing_but(unsupported));
        }
        files.insert(MANIFEST.to_owned(), to_bytes(&self.manifest()));
        Ok(files)
    }

    fn given(&self, key: &'static str) -> impl Iterator<Item = &Value> {
        items([&self.own, &self.entry.fields], key)
    }

    fn unsupported(&self, files: &Files) -> Vec<String> {
        let has = |usual: &str| files.keys().any(|path| path.starts_with(usual));
        let found = UNSUPPORTED
            .iter()
            .filter(|(_, key, usual)| self.given(key).next().is_some() || usual.is_some_and(has));
        let mut found = Vec::from_iter(found.map(|(words, ..)| (*words).to_owned()));
        if self.given("commands").any(Value::is_object) {
            found.push("commands that its manifest defines".to_owned());
        }
        found
    }

    fn skill_copies(&self, files: &Files) -> Files {
        let is_only_a_skill = self.skills.is_empty()
            && files.contains_key(SKILL)
            && !files.keys().any(|path| path.starts_with("skills/"));
        let root = is_only_a_skill.then(String::new);
        let mut copies = Files::new();
        for path in self.skills.iter().chain(&root) {
            let folder = as_folder(path);
            let name = path.rsplit('/').next().filter(|name| !name.is_empty());
            let home = match files.contains_key(&format!("{folder}{SKILL}")) {
                true => format!("skills/{}/", name.unwrap_or(&self.entry.name)),
                false => "skills/".to_owned(),
            };
            copies.extend(files.iter().filter_map(|(file, bytes)| {
                let rest = file.strip_prefix(&folder)?;
                Some((format!("{home}{rest}"), bytes.clone()))
            }));
        }
        copies
    }

    /// Merges what the manifests give under `key`, in place or by path, into the usual file.
    fn gather(
        &self,
        files: &mut Files,
        Native { file: usual, key }: Native,
        unsupported: &mut Vec<String>,
    ) -> Result<(), String> {
        let mut parts = Vec::new();
        for given in self.given(key) {
            let Some(path) = given.as_str() else {
                parts.push(given.clone());
                continue;
            };
            let path = inside(path)?;
            match files.get(&path).filter(|_| path.ends_with(".json")) {
                Some(_) if path == usual => {}
                Some(bytes) => parts.push(parse(&path, bytes)?),
                None => unsupported.push(format!("{path}, which is not a JSON file that it has")),
            }
        }
        if parts.is_empty() {
            return Ok(());
        }
        let first = files.get(usual).map(|bytes| parse(usual, bytes));
        let mut merged = Fields::new();
        for part in first.transpose()?.iter().chain(&parts) {
            for (name, value) in native::members(part, key) {
                match (merged.get_mut(name), value) {
                    (Some(Value::Array(old)), Value::Array(new)) => old.extend(new.clone()),
                    _ => _ = merged.insert(name.clone(), value.clone()),
                }
            }
        }
        files.insert(usual.to_owned(), to_bytes(&json!({ key: merged })));
        Ok(())
    }

    fn manifest(&self) -> Value {
        let texts = |key| self.given(key).filter_map(Value::as_str);
        let version = texts("version").find(|it| semver::Version::parse(it).is_ok());
        json!({
            "name": self.entry.name,
            "version": version.unwrap_or("0.0.0"),
            "description": texts("description").last().unwrap_or_default(),
        })
    }
}

/// What the manifests have under `key`, whether that is one value or a list.
fn items<'a>(manifests: [&'a Fields; 2], key: &'a str) -> impl Iterator<Item = &'a Value> {
    let values = manifests
        .into_iter()
        .filter_map(move |fields| fields.get(key));
    values.flat_map(|value| match value {
        Value::Array(items) => &items[..],
        Value::Null => &[],
        one => std::slice::from_ref(one),
    })
}

/// The Markdown files that are listed outside `home`, under the paths that they would have in it.
fn copies_of(listed: &[String], home: &str, files: &Files) -> Files {
    let mut copies = Files::new();
    for path in listed
        .iter()
        .filter(|it| it.split('/').next() != Some(home))
    {
        for (file, bytes) in files.iter().filter(|(file, _)| file.ends_with(".md")) {
            let alone = file.rsplit('/').next().filter(|_| file == path);
            if let Some(name) = alone.or(file.strip_prefix(&as_folder(path))) {
                copies.insert(format!("{home}/{name}"), bytes.clone());
            }
        }
    }
    copies
}

pub(super) fn nothing_but(unsupported: &[String]) -> String {
    match unsupported {
        [] => "it has no skill, command, agent, hook or MCP server".to_owned(),
        parts => format!("it has only what is not supported: {}", parts.join(", ")),
    }
}

fn to_bytes(value: &Value) -> Vec<u8> {
    format!("{value:#}\n").into_bytes()
}
