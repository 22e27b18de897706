//! The scores of a set of runs, and the file that keeps them.

use std::{collections::BTreeMap, path::Path};

use agent_system::{files, jsonc};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::task::Task;

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256_000_000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Results {
    version: u32,
    pub(crate) model: String,
    pub(crate) tasks: BTreeMap<String, Runs>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Runs {
    /// Of the task as it was.
    pub(crate) digest: String,
    pub(crate) scores: Vec<Score>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Score {
    /// None if it passed.
    pub(crate) failure: Option<String>,
    pub(crate) answer: String,
    pub(crate) requests: u64,
    pub(crate) calls: u64,
    pub(crate) failed_calls: u64,
    pub(crate) input_tokens: u64,
    pub(crate) output_tokens: u64,
    pub(crate) cost_usd: Option<f64>,
    pub(crate) seconds: f64,
}

impl Results {
    pub(crate) fn new(model: &str) -> Self {
        Self {
            version: VERSION,
            model: model.to_owned(),
            tasks: BTreeMap::new(),
        }
    }

    pub(crate) fn add(&mut self, task: &Task, score: Score) -> Result<()> {
        let (digest, scores) = (task.digest()?, Vec::new());
        let runs = self.tasks.entry(task.name.clone());
        runs.or_insert(Runs { digest, scores }).scores.push(score);
        Ok(())
    }

    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        files::write_path(path, &serde_json::to_vec_pretty(self)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub(crate) fn load(path: &Path) -> Result<Self> {
        let name = path.display();
        let advice = || format!("cannot use {name}; name a file that `run --out` wrote");
        let bytes = files::read_path(path, MAX_BYTES).with_context(advice)?;
        let results: Self = jsonc::parse(path, &bytes).with_context(advice)?;
        let is_known = results.version <= VERSION;
        ensure!(
            is_known,
            "{name} is from a newer checkout; compare it there"
        );
        Ok(results)
    }
}

impl Runs {
    pub(crate) fn passes(&self) -> usize {
        let passed = self.scores.iter().filter(|it| it.failure.is_none());
        passed.count()
    }

    /// The mean of one figure over the runs.
    pub(crate) fn mean(&self, figure: impl Fn(&Score) -> f64) -> f64 {
        self.scores.iter().map(figure).sum::<f64>() / self.scores.len().max(1) as f64
    }

    pub(crate) fn rate(&self) -> f64 {
        self.mean(|score| score.failure.is_none().into())
    }
}
