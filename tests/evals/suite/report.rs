//! Puts results in words: one set, or two side by side.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::results::{Results, Runs, Score};

type Figure = (&'static str, fn(&Score) -> f64);

const FIGURES: [Figure; 6] = [
    ("passed %", |it| f64::from(it.failure.is_none()) * 100.0),
    ("calls", |it| it.calls as f64),
    ("bad calls", |it| it.failed_calls as f64),
    ("tokens in", |it| it.input_tokens as f64),
    ("tokens out", |it| it.output_tokens as f64),
    ("seconds", |it| it.seconds),
];

/// A row for each group of tasks, and one for all. Each figure is the mean for one run.
pub(crate) fn summary(results: &Results) -> String {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (name, runs) in &results.tasks {
        let group = name.split('/').next().unwrap_or_default();
        groups.entry(group).or_default().push(runs);
    }
    let all = Vec::from_iter(results.tasks.values());
    let mut lines = vec![results.model.clone(), heading()];
    lines.extend(groups.iter().map(|(group, tasks)| row(group, tasks)));
    lines.push(row("all", &all));
    let scores = all.iter().flat_map(|runs| &runs.scores);
    let cost = scores.filter_map(|it| it.cost_usd).reduce(|a, b| a + b);
    lines.extend(cost.map(|cost| format!("The runs cost ${cost:.2}.")));
    lines.join("\n")
}

/// Goes by the tasks that both have in the same form.
pub(crate) fn comparison(before: &Results, after: &Results) -> Result<String> {
    let pairs = Vec::from_iter(before.tasks.iter().filter_map(|(name, old)| {
        let new = after.tasks.get(name)?;
        (new.digest == old.digest).then_some((name, old, new))
    }));
    ensure!(
        !pairs.is_empty(),
        "they have no task in common; run both again"
    );
    let mut lines = vec![
        format!("before: {}\nafter:  {}", before.model, after.model),
        heading(),
        row("before", &Vec::from_iter(pairs.iter().map(|it| it.1))),
        row("after", &Vec::from_iter(pairs.iter().map(|it| it.2))),
    ];
    let (mut better, mut worse) = (0, 0);
    for (name, old, new) in pairs.iter().filter(|it| it.1.rate() != it.2.rate()) {
        let (word, count) = match new.rate() > old.rate() {
            true => ("better", &mut better),
            false => ("worse", &mut worse),
        };
        *count += 1;
        let passes = |runs: &Runs| format!("{}/{}", runs.passes(), runs.scores.len());
        lines.push(format!(
            "{word:8}{name:32}{} → {}",
            passes(old),
            passes(new)
        ));
    }
    lines.push(format!(
        "{better} better and {worse} worse. Chance alone gives a split this uneven with p = {:.3}.",
        sign_test(better, worse)
    ));
    let (had, has, shared) = (before.tasks.len(), after.tasks.len(), pairs.len());
    if had.max(has) > shared {
        lines.push(format!(
            "Of {had} and {has} tasks, only {shared} are in both and unchanged."
        ));
    }
    Ok(lines.join("\n"))
}

fn heading() -> String {
    let titles = FIGURES.map(|(title, _)| format!("{title:>12}"));
    format!("{:12}{:>6}{}", "", "tasks", titles.concat())
}

/// Every task weighs the same, however often it ran.
fn row(label: &str, tasks: &[&Runs]) -> String {
    let cells = FIGURES.map(|(_, figure)| {
        let sum: f64 = tasks.iter().map(|runs| runs.mean(figure)).sum();
        format!("{:12.1}", sum / tasks.len().max(1) as f64)
    });
    format!("{label:12}{:6}{}", tasks.len(), cells.concat())
}

/// The two-sided probability of a split at least this uneven, from a fair coin.
fn sign_test(better: u32, worse: u32) -> f64 {
    let tosses = f64::from(better + worse);
    let (mut term, mut tail) = (0.5_f64.powf(tosses), 0.0);
    for heads in (0..=better.min(worse)).map(f64::from) {
        tail += term;
        term *= (tosses - heads) / (heads + 1.0);
    }
    (2.0 * tail).min(1.0)
}
