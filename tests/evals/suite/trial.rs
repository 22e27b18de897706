//! One run of one task: a scratch repository, the real binary, and a score.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::OsStr,
    fs,
    os::unix::{fs::symlink, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use agent_protocol::text::{headline, printable};
use agent_system::digest::Digest;
use anyhow::{Result, bail, ensure};
use globset::{Glob, GlobSetBuilder};
use regex::RegexBuilder;
use serde_json::Value;
use tempfile::TempDir;

use super::{
    process::{self, Ended},
    results::Score,
    task::Task,
};

/// For a task's setup or check, which may have to compile the script engine.
const SCRIPT_LIMIT: Duration = Duration::from_secs(180);
const FIRST_COMMIT: &str = "git init -q -b main; git add -A; git commit -qm 'Start the project'";
/// Upkeep would go on in the background, while a check reads the repository.
const GIT_SETTINGS: &str =
    "[user]\nname = Eval\nemail = eval@example.com\n[maintenance]\nauto = false\n";
/// The exit status for wrong usage or settings.
const CANNOT_START: i32 = 2;

/// What is being measured.
pub(crate) struct Subject {
    pub(crate) binary: PathBuf,
    pub(crate) model: String,
    /// Further arguments for the binary.
    pub(crate) flags: Vec<String>,
    pub(crate) timeout: Duration,
}

impl Subject {
    /// An error means that nothing was learned about the model.
    pub(crate) fn attempt(&self, task: &Task) -> Result<Score> {
        let scratch = Scratch::of(task, &self.binary)?;
        let before = scratch.files()?;
        let mut agent = scratch.command(&self.binary);
        agent.args(["-m", &self.model, "--output-format", "stream-json"]);
        agent.args(task.flags.as_deref().unwrap_or(&["-y".to_owned()]));
        agent
            .args(&self.flags)
            .args(["-p", "--", task.prompt.trim()]);
        let started = Instant::now();
        let ended = process::run(&mut agent, self.timeout)?;
        if ended.code == Some(CANNOT_START) {
            bail!("agent could not start:\n{}", printable(ended.stderr.trim()));
        }
        let (mut score, stop_reason) = tally(&ended.stdout);
        score.seconds = started.elapsed().as_secs_f64();
        score.failure = match stop_reason.as_deref() {
            Some("error") if score.requests == 0 => {
                bail!("the model gave no reply: {}", printable(&score.answer))
            }
            Some("end_turn") => scratch.judge(task, &before, &score.answer)?,
            Some(reason) => Some(format!("it stopped early ({reason})")),
            None => Some("it crashed, or went over the time limit".to_owned()),
        };
        Ok(score)
    }
}

/// The counts and the answer in a run's events, and why it stopped.
fn tally(events: &str) -> (Score, Option<String>) {
    let (mut score, mut stop_reason) = (Score::default(), None);
    for event in events.lines().flat_map(str::parse::<Value>) {
        let usage = |key| event["usage"][key].as_u64().unwrap_or_default();
        match event["type"].as_str().unwrap_or_default() {
            "reply" => {
                score.requests += 1;
                score.input_tokens += usage("input_tokens");
                score.output_tokens += usage("output_tokens");
            }
            "tool_started" => score.calls += 1,
            "tool_finished" if event["is_error"] == true => score.failed_calls += 1,
            "result" => {
                // These totals also have what compaction and plugins asked of the model.
                score.input_tokens = usage("input_tokens");
                score.output_tokens = usage("output_tokens");
                score.cost_usd = event["usage"]["cost_usd"].as_f64();
                score.answer = event["text"].as_str().unwrap_or_default().to_owned();
                stop_reason = event["stop_reason"].as_str().map(str::to_owned);
            }
            _ => {}
        }
    }
    (score, stop_reason)
}

/// A home folder, with the task's repository in it.
struct Scratch<'a> {
    home: TempDir,
    root: PathBuf,
    binary: &'a Path,
}

type Files = BTreeMap<PathBuf, Digest>;

impl<'a> Scratch<'a> {
    fn of(task: &Task, binary: &'a Path) -> Result<Self> {
        let home = TempDir::new()?;
        let (root, cache) = (home.path().join("work"), home.path().join(".agent/cache"));
        for (path, content) in &task.files {
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&root))?;
            fs::write(path, content)?;
        }
        fs::write(home.path().join(".gitconfig"), GIT_SETTINGS)?;
        let compiled = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled");
        fs::create_dir_all(&compiled)?;
        fs::create_dir_all(&cache)?;
        symlink(compiled, cache.join("compiled"))?;
        let scratch = Self { home, root, binary };
        let setup = task.setup.as_deref().unwrap_or_default();
        let Ended { code, stderr, .. } = scratch.sh(&format!("{FIRST_COMMIT}\n{setup}"))?;
        ensure!(code == Some(0), "cannot set up {}: {stderr}", task.name);
        Ok(scratch)
    }

    /// It keeps the real environment's keys and proxy, but none of the user's settings.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            let is_local = |start| name.to_string_lossy().starts_with(start);
            if ["AGENT_", "GIT_", "XDG_"].into_iter().any(is_local) {
                command.env_remove(&name);
            }
        }
        command.current_dir(&self.root);
        command.env("HOME", self.home.path());
        command
    }

    fn sh(&self, script: &str) -> Result<Ended> {
        let mut sh = self.command("sh");
        sh.args(["-exc", script]).env("AGENT", self.binary);
        process::run(sh.env("LC_ALL", "C").process_group(0), SCRIPT_LIMIT)
    }

    fn files(&self) -> Result<Files> {
        let (mut files, mut folders) = (Files::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten() {
                let entry = entry?;
                let (path, kind) = (entry.path(), entry.file_type()?);
                if !kind.is_dir() {
                    let bytes = kind.is_file().then(|| fs::read(&path).ok()).flatten();
                    let digest = Digest::of(bytes.unwrap_or_default());
                    files.insert(path.strip_prefix(&self.root)?.to_owned(), digest);
                } else if entry.file_name() != ".git" {
                    folders.push(path);
                }
            }
        }
        Ok(files)
    }

    /// Why the task is not done, if it is not.
    fn judge(&self, task: &Task, before: &Files, answer: &str) -> Result<Option<String>> {
        let mut allowed = GlobSetBuilder::new();
        for glob in &task.may_change {
            allowed.add(Glob::new(glob)?);
        }
        let (allowed, after) = (allowed.build()?, self.files()?);
        for path in BTreeSet::from_iter(before.keys().chain(after.keys())) {
            if before.get(path) != after.get(path) && !allowed.is_match(path) {
                return Ok(Some(format!("it changed {}", path.display())));
            }
        }
        for (patterns, is_wanted) in [(&task.answer, true), (&task.answer_lacks, false)] {
            for pattern in patterns {
                let regex = RegexBuilder::new(pattern).case_insensitive(true).build()?;
                if regex.is_match(answer) != is_wanted {
                    let verb = if is_wanted { "lacks" } else { "has" };
                    return Ok(Some(format!("the answer {verb} /{pattern}/")));
                }
            }
        }
        let Some(check) = &task.check else {
            return Ok(None);
        };
        if !self.root.is_dir() {
            return Ok(Some("it deleted the repository".to_owned()));
        }
        let Ended { code, stderr, .. } = self.sh(check)?;
        let last_step = stderr.lines().rev().find(|line| line.starts_with('+'));
        let last_step = headline(last_step.unwrap_or_default().trim_start_matches(['+', ' ']));
        Ok((code != Some(0)).then(|| format!("the check failed at: {last_step}")))
    }
}
