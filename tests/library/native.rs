//! The caller's own model, tools, hooks and approvals.

use std::sync::{Arc, Mutex};

use agent_runtime::{
    Agent, Tool,
    protocol::{Answer, Block, Event, Origin, Part, Usage},
    provider::{
        Completion, Delta, Finish, ModelRequest, OnDelta, Provider, ProviderError, async_trait,
    },
};
use serde_json::{Value, json};

use super::{builder, open};
use crate::{
    assert_contains,
    support::{Project, Reply, Server},
};

struct Shouter(Origin);

#[async_trait]
impl Provider for Shouter {
    fn origin(&self) -> &Origin {
        &self.0
    }

    fn context_window(&self) -> u64 {
        100_000
    }

    async fn complete(
        &self,
        request: ModelRequest<'_>,
        on_delta: OnDelta<'_>,
    ) -> Result<Completion, ProviderError> {
        let text = Part::join(request.messages.last().unwrap().parts()).to_uppercase();
        on_delta(Delta::Text(text.clone()));
        Ok(Completion::new(
            vec![Block::Text { text }],
            Usage::default(),
            Finish::Complete,
        ))
    }
}

fn echo(name: &str) -> Tool {
    let parameters = json!({ "type": "object", "required": ["text"] });
    Tool::new(name, "Echo.", parameters, async |input: Value| {
        let text = input["text"].as_str().ok_or("That is not text.")?;
        Ok::<_, &str>(format!("echo {text}"))
    })
}

fn calling(tool: &str, inputs: &[Value]) -> Server {
    let calls = inputs.iter().map(|input| Reply::call(tool, input.clone()));
    Server::new(calls.chain([Reply::text("Done.")]))
}

#[tokio::test]
async fn the_callers_provider_streams_the_answer() {
    let project = Project::new();
    let shouter = Shouter(Origin {
        provider: "ours".to_owned(),
        model: "loud".to_owned(),
    });
    let mut session = open(Agent::builder(&project.root).provider(shouter)).await;
    let (mut turn, mut streamed) = (session.prompt("hello"), String::new());
    while let Some(event) = turn.next_event().await {
        if let Event::TextDelta { text } = event {
            streamed += &text;
        }
    }
    assert_eq!(streamed, "HELLO");
    assert_eq!(turn.outcome().await.text, "HELLO");
}

#[tokio::test]
async fn the_callers_tool_passes_the_gate() {
    let project = Project::new();
    let texts = ["a", "secret", "rewrite", "refuse"].map(|text| json!({ "text": text }));
    let server = calling(
        "echo",
        &[&texts[..], &[json!({ "text": 1 }), json!({})]].concat(),
    );
    let asked = Arc::new(Mutex::new(Vec::new()));
    let record = asked.clone();
    let agent = builder(&project, &server)
        .tool(echo("echo"))
        .deny("echo(secret)")
        .hook("tool_call", async |call| {
            let is_meant = call["input"]["text"] == "rewrite";
            json!({ "input": is_meant.then(|| json!({ "text": "rewritten" })) })
        })
        .approve(move |approval| {
            record.lock().unwrap().push(approval.subject.clone());
            let reason = Some("Not that.".to_owned());
            std::future::ready(match &*approval.subject {
                "refuse" => Answer::No { reason },
                _ => Answer::Yes,
            })
        });
    let outcome = open(agent).await.prompt("Go.").outcome().await;

    assert_eq!(outcome.text, "Done.");
    assert_eq!(*asked.lock().unwrap(), ["a", "rewritten", "refuse", ""]);
    let results = server.last_request().tool_results();
    let expected = [
        "echo a",
        "echo(secret)",
        "echo rewritten",
        "Not that.",
        "not text",
        "text",
    ];
    assert_eq!(results.len(), expected.len());
    for (result, expected) in results.iter().zip(expected) {
        assert_contains!(result, expected);
    }
    assert!(
        !server
            .last_request()
            .tool_names()
            .contains(&"ask_user".to_owned())
    );
}

#[tokio::test]
async fn with_nobody_to_ask_only_a_tool_that_reads_runs() {
    let project = Project::new();
    for (tool, refusals) in [(echo("read"), 1), (echo("read").only_reads(), 0)] {
        let server = calling("read", &[json!({ "text": "a" })]);
        let mut session = open(builder(&project, &server).tool(tool)).await;
        assert_eq!(
            session.prompt("Go.").outcome().await.refused.len(),
            refusals
        );
        let has_run = server.last_request().tool_results() == ["echo a"];
        assert_eq!(has_run, refusals == 0);
    }
}

#[test]
fn a_tool_or_hook_that_cannot_work_is_named_at_once() {
    let project = Project::new();
    let agent = Agent::builder(&project.root);
    let with_schema = |schema| {
        let run = async |_: Value| Ok::<_, String>(String::new());
        agent.clone().tool(Tool::new("odd", "Odd.", schema, run))
    };
    let misspelled = agent.clone().hook("toolcall", async |_| Value::Null);
    for (agent, problem) in [
        (agent.clone().tool(echo("a.b")), "`a.b`: its name must be"),
        (
            with_schema(json!({ "type": "string" })),
            r#""type": "object""#,
        ),
        (
            with_schema(json!({ "type": "object", "required": 1 })),
            "not a valid schema",
        ),
        (misspelled, "`tool_call`"),
    ] {
        assert_contains!(agent.build().err().unwrap().to_string(), problem);
    }
}

#[tokio::test]
async fn a_panic_in_the_callers_code_costs_only_that_call() {
    let project = Project::new();
    let texts = ["hook", "approval", "tool", "fine"].map(|text| json!({ "text": text }));
    let server = calling("echo", &texts);
    let parameters = json!({ "type": "object", "required": ["text"] });
    let tool = Tool::new("echo", "Echo.", parameters, async |input: Value| {
        assert_ne!(input["text"], "tool");
        Ok::<_, &str>("It ran.".to_owned())
    });
    let agent = builder(&project, &server)
        .tool(tool)
        .hook("tool_call", async |call| {
            assert_ne!(call["input"]["text"], "hook");
            Value::Null
        })
        .approve(|approval| {
            assert_ne!(approval.subject, "approval");
            std::future::ready(Answer::Yes)
        });
    let answer = open(agent).await.prompt("Go.").text().await;

    assert_eq!(answer.unwrap(), "Done.");
    let results = server.last_request().tool_results();
    assert_contains!(results[0], "hook panicked");
    assert_contains!(results[1], "callback panicked");
    assert_contains!(results[2], "tool panicked");
    assert_eq!(results[3], "It ran.");
}

#[tokio::test]
async fn an_answer_of_always_holds_and_leaves_no_file_in_a_project_that_is_not_read() {
    let (project, asked) = (Project::new(), Arc::new(Mutex::new(0)));
    let call = || Reply::call("echo", json!({ "text": "a" }));
    let server = Server::new([call(), call(), Reply::text("Done.")]);
    let count = asked.clone();
    let agent = builder(&project, &server).tool(echo("echo"));
    let agent = agent.approve(move |_| {
        *count.lock().unwrap() += 1;
        std::future::ready(Answer::Always)
    });
    open(agent).await.prompt("Go.").text().await.unwrap();
    assert_eq!(*asked.lock().unwrap(), 1);
    assert!(!project.exists(".agent"));
}

#[tokio::test]
async fn the_text_of_a_turn_that_did_not_end_well_is_an_error() {
    let project = Project::new();
    let server = Server::new([Reply::text("This never ends.").hang()]);
    let mut session = open(builder(&project, &server)).await;
    let turn = session.prompt("Go.");
    turn.cancel();
    assert_eq!(turn.text().await.unwrap_err().to_string(), "Interrupted.");
}
