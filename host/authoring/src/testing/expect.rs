//! What a case expects, and how a result differs from that.

use std::{collections::BTreeMap, fmt, fs, io::ErrorKind, path::Path};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

#[derive(Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "an object such as {\"output\": \"…\"}"
)]
pub(super) struct Expect {
    output: Option<String>,
    contains: Option<Pieces>,
    error: Option<String>,
    reply: Option<Map<String, Value>>,
    /// None is a file that must not exist.
    pub(super) files: BTreeMap<String, Option<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`contains` takes a string, or a list of them")]
enum Pieces {
    One(String),
    Many(Vec<String>),
}

/// One way in which a case failed.
pub(super) struct Mismatch {
    expected: String,
    actual: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected: {}\nactual:   {}", self.expected, self.actual)
    }
}

impl Expect {
    /// Rules out a case that cannot fail, and one that cannot pass.
    pub(super) fn check(&self, is_hook: bool) -> Result<()> {
        let wants_success =
            self.output.is_some() || self.reply.is_some() || self.pieces().next().is_some();
        ensure!(
            wants_success || self.error.is_some() || !self.files.is_empty(),
            "it expects nothing. Under `expect`, give `output`, `contains`, `error`, `reply` or \
             `files`"
        );
        ensure!(
            !wants_success || self.error.is_none(),
            "it expects both an error and a result. Keep one of them"
        );
        ensure!(
            is_hook || self.reply.is_none(),
            "only a hook has a `reply`. Expect `output` instead"
        );
        ensure!(
            !is_hook || self.output.is_none(),
            "a hook has no `output`. Expect `reply` instead"
        );
        Ok(())
    }

    pub(super) fn compare(
        &self,
        result: &Result<String, String>,
        workspace: &Path,
    ) -> Vec<Mismatch> {
        let actual = match result {
            Ok(output) => match self.reply {
                Some(_) => format!("the reply {output}"),
                None => format!("the output {}", json!(output)),
            },
            Err(error) => format!("the error {}", json!(error)),
        };
        let unmet = self.unmet(result).into_iter().map(|expected| Mismatch {
            expected,
            actual: actual.clone(),
        });
        let files = (self.files.iter())
            .filter_map(|(path, text)| compare_file(workspace, path, text.as_deref()));
        unmet.chain(files).collect()
    }

    /// Each expectation of the result that does not hold, in words.
    fn unmet(&self, result: &Result<String, String>) -> Vec<String> {
        if let Some(piece) = &self.error {
            let holds = result.as_ref().is_err_and(|error| error.contains(piece));
            return Vec::from_iter((!holds).then(|| format!("an error with {}", json!(piece))));
        }
        let output = result.as_deref().ok();
        let mut unmet = Vec::new();
        if let Some(whole) = self.output.as_deref().filter(|&it| output != Some(it)) {
            unmet.push(format!("the output {}", json!(whole)));
        }
        let reply = output.and_then(|output| serde_json::from_str(output).ok());
        if self.reply.is_some() && self.reply != reply {
            unmet.push(format!("the reply {}", json!(self.reply)));
        }
        let missing = (self.pieces()).filter(|&it| !output.is_some_and(|text| text.contains(it)));
        unmet.extend(missing.map(|piece| format!("an output with {}", json!(piece))));
        if unmet.is_empty() && output.is_none() {
            unmet.push("no error".to_owned());
        }
        unmet
    }

    fn pieces(&self) -> impl Iterator<Item = &String> {
        let pieces = match &self.contains {
            Some(Pieces::One(piece)) => std::slice::from_ref(piece),
            Some(Pieces::Many(pieces)) => pieces,
            None => &[],
        };
        pieces.iter().filter(|piece| !piece.is_empty())
    }
}

fn compare_file(workspace: &Path, path: &str, expected: Option<&str>) -> Option<Mismatch> {
    let describe = |text: Option<&str>| match text {
        Some(text) => format!("{path} with {}", json!(text)),
        None => format!("no file {path}"),
    };
    let actual = match fs::read_to_string(workspace.join(path)) {
        Ok(text) => describe(Some(&text)),
        Err(error) if error.kind() == ErrorKind::NotFound => describe(None),
        Err(error) => format!("{path}, which cannot be read: {error}"),
    };
    let expected = describe(expected);
    (expected != actual).then_some(Mismatch { expected, actual })
}
