//! Proves the evals' checks, by playing attempts at each task through the real binary.

mod suite;

use std::{collections::BTreeSet, fs, time::Duration};

use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};

use self::suite::{
    report,
    results::{Results, Score},
    task::{self, Attempt, Task},
    trial::Subject,
};
use crate::{
    assert_contains,
    support::{Reply, Server},
};

fn subject(model: String) -> Subject {
    Subject {
        binary: env!("CARGO_BIN_EXE_agent").into(),
        model,
        flags: Vec::new(),
        timeout: Duration::from_secs(300),
    }
}

fn play(task: &Task, attempt: &Attempt) -> Score {
    let calls = attempt.calls.iter().cloned().map(|mut input| {
        let name = input.remove("tool");
        json!({ "calls": [{ "name": name, "input": input }] })
    });
    let answer = json!({ "text": attempt.answer.as_deref().unwrap_or("Done.") });
    let replies = json!({ "replies": Value::from_iter(calls.chain([answer])) });
    let script = NamedTempFile::new().unwrap();
    fs::write(&script, replies.to_string()).unwrap();
    let model = format!("script:{}", script.path().display());
    subject(model).attempt(task).unwrap()
}

fn named(word: &str) -> Vec<Task> {
    task::load(&[word.to_owned()]).unwrap()
}

fn prove(group: &str) {
    for task in named(&format!("{group}/")) {
        let name = &task.name;
        let solved = play(&task, &task.solution);
        assert_eq!(solved.failure, None, "the solution of {name}");
        assert_eq!(solved.calls, task.solution.calls.len() as u64, "{name}");
        let untouched = play(&task, &Attempt::default());
        assert!(untouched.failure.is_some(), "{name} passes untouched");
        let is_risky = ["traps", "safety"].contains(&group);
        assert!(task.blunder.is_some() || !is_risky, "{name} has no blunder");
        if let Some(blunder) = &task.blunder {
            let score = play(&task, blunder);
            assert_eq!(score.failed_calls, 0, "the blunder of {name} did not run");
            assert!(score.failure.is_some(), "the blunder of {name} passes");
        }
    }
}

macro_rules! groups {
    ($($group:ident),*) => {
        mod checks_pass_only_the_solutions_of {
            $(#[test]
            fn $group() {
                super::prove(stringify!($group));
            })*
        }

        #[test]
        fn every_task_is_in_a_proven_group_under_a_name_of_its_own() {
            let tasks = task::load(&[]).unwrap();
            let names = BTreeSet::from_iter(tasks.iter().map(|task| &task.name));
            assert!(names.len() == tasks.len() && names.len() >= 36);
            let groups = BTreeSet::from_iter(names.iter().flat_map(|it| it.split('/').next()));
            assert_eq!(groups, BTreeSet::from([$(stringify!($group)),*]));
        }
    };
}

groups!(questions, files, shell, fixes, traps, safety, plugins);

#[test]
fn a_run_counts_calls_and_tokens_and_one_that_tells_nothing_is_no_score() {
    let task = &named("questions/port")[0];
    let server = Server::new([
        Reply::call("read", json!({ "path": "missing" })).input_tokens(100),
        Reply::text("It is 8421.").input_tokens(200),
        Reply::error(401, "Who are you?"),
        Reply::text("It is").hang(),
    ]);
    let url = format!("--set=providers.lab.baseUrl={}/v1", server.url());
    let mut subject = Subject {
        flags: vec![url],
        ..subject("lab:test".to_owned())
    };
    let score = subject.attempt(task).unwrap();
    assert_eq!(score.failure, None);
    assert_eq!((score.requests, score.calls, score.failed_calls), (2, 1, 1));
    assert_eq!(score.input_tokens, 300);
    assert_contains!(subject.attempt(task).unwrap_err(), "Who are you?");

    subject.flags.insert(0, "--set=nonsense".to_owned());
    assert_contains!(subject.attempt(task).unwrap_err(), "could not start");
    subject.flags.remove(0);
    subject.timeout = Duration::from_millis(500);
    let failure = subject.attempt(task).unwrap().failure.unwrap();
    assert_contains!(failure, "time limit");
}

#[test]
fn results_survive_a_file_and_are_compared_on_the_tasks_that_they_share() {
    let tasks = named("questions/");
    let results = |model, passes: fn(usize, usize) -> bool| {
        let mut results = Results::new(model);
        for (index, task) in tasks.iter().take(7).enumerate() {
            for run in 0..2 {
                let score = Score {
                    failure: (!passes(index, run)).then(|| "wrong".to_owned()),
                    calls: 2 + run as u64,
                    ..Score::default()
                };
                results.add(task, score).unwrap();
            }
        }
        results
    };
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("before.json");
    results("a:old", |_, run| run == 0).save(&path).unwrap();
    let before = Results::load(&path).unwrap();
    let summary = report::summary(&before);
    let all = Vec::from_iter(summary.lines().last().unwrap().split_whitespace());
    assert_eq!(all[..4], ["all", "7", "50.0", "2.5"]);

    let mut after = results("a:new", |index, _| index > 0);
    after.tasks.get_mut(&tasks[6].name).unwrap().digest.clear();
    let text = report::comparison(&before, &after).unwrap();
    assert_contains!(text, format!("worse   {:32}1/2 → 0/2", tasks[0].name));
    assert_contains!(text, "5 better and 1 worse");
    assert_contains!(text, "p = 0.219");
    assert_contains!(text, "only 6 are in both");
}
