//! Cancelling a turn, and telling one turn's events from another's.

use agent_runtime::{
    Turn,
    protocol::{Event, StopReason},
};

use super::{builder, open};
use crate::support::{Project, Reply, Server};

async fn until_text(turn: &mut Turn<'_>) {
    while !matches!(turn.next_event().await.unwrap(), Event::TextDelta { .. }) {}
}

#[tokio::test]
async fn a_cancelled_turn_ends_and_the_session_goes_on() {
    let project = Project::new();
    let server = Server::new([Reply::text("First").hang(), Reply::text("Second.")]);
    let mut session = open(builder(&project, &server)).await;
    let mut turn = session.prompt("One.");
    until_text(&mut turn).await;
    turn.cancel();
    assert_eq!(turn.outcome().await.stop_reason, StopReason::Cancelled);
    assert_eq!(session.prompt("Two.").outcome().await.text, "Second.");
}

#[tokio::test]
async fn a_dropped_turn_is_cancelled_and_none_of_its_events_reach_the_next() {
    let project = Project::new();
    let server = Server::new([Reply::text("First of many").hang(), Reply::text("Second.")]);
    let mut session = open(builder(&project, &server)).await;
    until_text(&mut session.prompt("One.")).await;
    drop(session.prompt("Never sent."));

    let (mut turn, mut streamed) = (session.prompt("Two."), String::new());
    while let Some(event) = turn.next_event().await {
        if let Event::TextDelta { text } = event {
            streamed += &text;
        }
    }
    assert_eq!(streamed, "Second.");
    assert_eq!(turn.outcome().await.stop_reason, StopReason::EndTurn);
}

#[tokio::test]
async fn cancelling_drops_an_approval_that_is_being_decided() {
    let project = Project::new();
    let server = Server::new([Reply::bash("touch made")]);
    let (asked, mut questions) = tokio::sync::mpsc::unbounded_channel();
    let agent = builder(&project, &server).approve(move |_| {
        let (answer, answered) = tokio::sync::oneshot::channel();
        asked.send(answer).unwrap();
        async { answered.await.unwrap() }
    });
    let mut session = open(agent).await;
    let turn = session.prompt("Go.");
    let mut answer = questions.recv().await.unwrap();
    turn.cancel();
    assert_eq!(turn.outcome().await.stop_reason, StopReason::Cancelled);
    answer.closed().await;
    assert!(!project.exists("made"));
}
