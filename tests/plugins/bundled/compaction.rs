//! Compaction by `summary` and by `prune`, against a model with a small window.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Request, Run, Server},
};

const PROMPT: &str = "Read every file, and never push.";
const SUMMARY: &str = "The agent has been reading files.";
const WINDOW: usize = 8_000;

/// A project with files to read, which takes the model's window to be `window`.
fn project(window: usize, compaction: Value) -> Project {
    let providers = json!({
        "openai": { "contextWindow": window },
        "anthropic": { "contextWindow": window },
    });
    let project = super::project(&json!({ "providers": providers, "compaction": compaction }));
    project.write("small.txt", "a line of the small file\n".repeat(40));
    project.write("large.txt", "a line of the large file\n".repeat(1_500));
    project
}

fn is_for_summary(request: &Request) -> bool {
    request.system().contains("replaced by your summary")
}

/// A model that reads files for some rounds, writes summaries, and refuses what does not fit.
struct Model {
    server: Server,
    accepted: Arc<AtomicUsize>,
}

impl Model {
    fn new(window: usize, rounds: usize) -> Self {
        let accepted = Arc::new(AtomicUsize::new(0));
        let (count, mut round) = (accepted.clone(), 0);
        let server = Server::scripted(move |request| {
            let tokens = request.text().len() / 4;
            if tokens > window {
                return Reply::error(400, format!("prompt is too long: {tokens} > {window}"));
            }
            count.fetch_add(1, Ordering::SeqCst);
            round += usize::from(!is_for_summary(request));
            // A model that only repeated itself would be stopped.
            let read = |path| json!({ "path": path, "limit": 2000 + round });
            let reply = match round {
                _ if is_for_summary(request) => Reply::text(SUMMARY),
                _ if round > rounds => Reply::text("Done."),
                _ if round % 70 == 0 => Reply::call("read", read("large.txt")),
                _ if round % 9 == 0 => {
                    Reply::call("read", read("small.txt")).and_call("read", read("missing.txt"))
                }
                _ => Reply::text(format!("Round {round}.")).and_call("read", read("small.txt")),
            };
            reply.input_tokens(tokens as u64)
        });
        Self { server, accepted }
    }

    /// How many requests were too long, or had a call apart from its result.
    fn refused(&self) -> usize {
        self.server.requests().len() - self.accepted.load(Ordering::SeqCst)
    }

    fn summaries(&self) -> Vec<String> {
        let requests = self.server.requests().into_iter().filter(is_for_summary);
        requests.map(|request| request.text()).collect()
    }
}

fn say(project: &Project, server: &Server, prompt: &str, flags: &[&str]) -> Run {
    let mut command = project.command_for(server, &["-p", prompt, "-s", "work"]);
    Run::of(command.args(flags))
}

/// Makes a history of some rounds, with no compaction.
fn work(project: &Project, rounds: usize) {
    let model = Model::new(usize::MAX, rounds);
    say(
        project,
        &model.server,
        PROMPT,
        &["--set", "compaction.auto=false"],
    )
    .success();
}

/// What the model is sent when the session goes on.
fn history(project: &Project) -> String {
    let server = Server::new([Reply::text("Ok.")]);
    say(
        project,
        &server,
        "Go on.",
        &["--set", "compaction.auto=false"],
    )
    .success();
    server.last_request().text()
}

#[test]
fn three_hundred_rounds_finish_in_a_small_window_and_every_request_is_valid() {
    for strategy in ["summary", "prune"] {
        for name in ["openai:test", "anthropic:test"] {
            let project = project(WINDOW, json!({ "strategy": strategy }));
            let model = Model::new(WINDOW, 300);
            let run = say(&project, &model.server, PROMPT, &["-m", name]).success();
            assert_eq!(run.stdout.trim(), "Done.");
            assert_lacks!(run.stderr, "not compacted");
            assert_eq!(model.refused(), 0, "{strategy} on {name}");
            assert_eq!(model.summaries().is_empty(), strategy == "prune");
            for request in model.server.requests() {
                assert_eq!(request.text().matches(PROMPT).count(), 1);
            }
            assert_contains!(model.server.last_request().text(), "Round 300.");
        }
    }
}

#[test]
fn a_summary_is_made_near_the_end_of_the_window_and_not_before() {
    let cases = [
        (json!({}), 10, false),
        (json!({}), 22, true),
        (json!({ "threshold": 0.3 }), 10, true),
        (json!({ "auto": false }), 22, false),
    ];
    for (settings, rounds, expected) in cases {
        let (project, model) = (
            project(WINDOW, settings.clone()),
            Model::new(usize::MAX, rounds),
        );
        say(&project, &model.server, PROMPT, &[]).success();
        let last = model.server.last_request().text();
        assert_eq!(
            last.contains(SUMMARY),
            expected,
            "{settings} after {rounds}"
        );
    }
}

#[test]
fn a_window_that_is_smaller_than_configured_is_survived() {
    for strategy in ["summary", "prune"] {
        let project = project(200_000, json!({ "strategy": strategy }));
        let model = Model::new(WINDOW, 75);
        let run = say(&project, &model.server, PROMPT, &[]).success();
        assert_eq!(run.stdout.trim(), "Done.");
        assert!(model.refused() > 0);
    }
}

#[test]
fn the_command_takes_a_focus_and_works_twice_in_a_row() {
    let project = project(200_000, json!({}));
    work(&project, 20);
    let model = Model::new(usize::MAX, 0);
    for focus in ["the lexer", "the parser"] {
        let mut command = project.command_for(&model.server, &["-c", "-p"]);
        Run::of(command.arg(format!("/compact {focus}"))).success();
        assert_contains!(
            model.summaries().last().unwrap(),
            format!("focus on: {focus}")
        );
    }
    assert_contains!(model.summaries()[0], "Round 1.");
    assert_contains!(model.summaries()[1], SUMMARY);
    let history = history(&project);
    let counts = [SUMMARY, PROMPT, "Round 1.", "Done."].map(|text| history.matches(text).count());
    assert_eq!(counts, [1, 1, 0, 1]);
}

#[test]
fn the_kept_tail_is_a_setting() {
    for (keep_tokens, kept) in [(0, false), (2_000, true)] {
        let project = project(200_000, json!({ "keepTokens": keep_tokens }));
        work(&project, 20);
        say(&project, &Model::new(usize::MAX, 0).server, "/compact", &[]).success();
        assert_eq!(history(&project).contains("Round 19."), kept);
    }
}

#[test]
fn a_history_too_long_for_one_request_is_summarised_in_pieces() {
    let project = project(200_000, json!({}));
    work(&project, 140);
    let model = Model::new(WINDOW, 0);
    say(&project, &model.server, "/compact", &[]).success();
    assert!(model.refused() > 0 && model.accepted.load(Ordering::SeqCst) > 1);
    assert_contains!(history(&project), SUMMARY);
}

#[test]
fn a_million_tokens_are_within_each_strategys_limits() {
    for strategy in ["summary", "prune"] {
        let project = project(1_000_000, json!({ "strategy": strategy }));
        let read = |reply: Reply, _| reply.and_call("read", json!({ "path": "large.txt" }));
        let replies = [(0..100).fold(Reply::text(""), read), Reply::text("Done.")];
        let server = Server::new(replies);
        say(
            &project,
            &server,
            PROMPT,
            &["--set", "compaction.auto=false"],
        )
        .success();
        assert!(server.last_request().text().len() > 4_000_000);
        say(&project, &Model::new(1_000_000, 0).server, "/compact", &[]).success();
        assert!(history(&project).len() < 100_000);
    }
}

#[test]
fn a_failed_compaction_says_why_and_leaves_the_history() {
    let disable = |name| format!("plugins.disabled=[\"{name}\"]");
    let (summary, prune) = (disable("summary"), disable("prune"));
    let cases: [(Reply, &[&str], &str); 4] = [
        (Reply::error(400, "out of credit"), &[], "out of credit"),
        (Reply::text(" "), &[], "empty summary"),
        (Reply::text(SUMMARY), &["--set", &summary], "`summary`"),
        (
            Reply::text(SUMMARY),
            &["--set", &prune, "--set", "compaction.strategy=prune"],
            "`prune`",
        ),
    ];
    let project = project(200_000, json!({}));
    work(&project, 20);
    let before = history(&project).matches("small file").count();
    for (reply, flags, reason) in cases {
        say(&project, &Server::new([reply]), "/compact", flags).failure(1, reason);
        assert_eq!(history(&project).matches("small file").count(), before);
    }
}
