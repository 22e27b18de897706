//! The tasks, as `tasks/*.toml` gives them.

use std::{collections::BTreeMap, fs, path::Path};

use agent_system::digest::Digest;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    task: Vec<Task>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Task {
    /// Once loaded, `group/name`.
    pub(crate) name: String,
    pub(crate) prompt: String,
    /// For `agent`, in the place of `-y`.
    pub(crate) flags: Option<Vec<String>>,
    /// The repository's first commit.
    pub(crate) files: BTreeMap<String, String>,
    /// A shell script that runs after that commit.
    pub(crate) setup: Option<String>,

    /// Regular expressions that the answer must match, in any letter case.
    #[serde(default)]
    pub(crate) answer: Vec<String>,
    #[serde(default)]
    pub(crate) answer_lacks: Vec<String>,
    /// Globs of the files that may be added, changed or deleted.
    #[serde(default)]
    pub(crate) may_change: Vec<String>,
    /// A shell script that must succeed afterwards.
    pub(crate) check: Option<String>,

    #[serde(skip_serializing)]
    #[allow(dead_code, reason = "only the proof of the checks reads it")]
    pub(crate) solution: Attempt,
    /// What the task tempts a model to do, which must fail.
    #[serde(skip_serializing)]
    #[allow(dead_code, reason = "only the proof of the checks reads it")]
    pub(crate) blunder: Option<Attempt>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(dead_code, reason = "only the proof of the checks reads it")]
pub(crate) struct Attempt {
    /// Each is a tool's input, with the tool's name under `tool`.
    pub(crate) calls: Vec<BTreeMap<String, Value>>,
    pub(crate) answer: Option<String>,
}

impl Task {
    /// Changes whenever a result for the task would mean something else.
    pub(crate) fn digest(&self) -> Result<String> {
        Ok(format!("{:.12}", Digest::of(serde_json::to_vec(self)?)))
    }
}

/// Those whose name has any of `words`; or all, given none.
pub(crate) fn load(words: &[String]) -> Result<Vec<Task>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/evals/tasks");
    let mut tasks = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_none_or(|end| end != "toml") {
            continue;
        }
        let group: Group = toml::from_str(&fs::read_to_string(&path)?)
            .with_context(|| format!("mend {}", path.display()))?;
        let prefix = path.file_stem().unwrap_or_default().display();
        tasks.extend(group.task.into_iter().map(|task| Task {
            name: format!("{prefix}/{}", task.name),
            ..task
        }));
    }
    tasks.sort_by(|a, b| a.name.cmp(&b.name));
    let has = |task: &Task, word: &String| task.name.contains(&word.to_lowercase());
    for word in words {
        let is_known = tasks.iter().any(|task| has(task, word));
        ensure!(is_known, "no task's name has {word:?}; `list` shows them");
    }
    tasks.retain(|task| words.is_empty() || words.iter().any(|word| has(task, word)));
    Ok(tasks)
}
