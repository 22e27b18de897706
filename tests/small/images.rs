//! Images and models that read only text.

use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server},
};

const TEXT_ONLY: [&str; 2] = ["--set", "providers.openai.images=false"];
const DATA: &str = "iVBORw0KGgo=";

#[test]
fn a_text_only_model_gets_a_placeholder_and_the_history_keeps_the_image() {
    let (project, server) = (Project::new(), Server::scripted(|_| Reply::text("Ok.")));
    project.write("dot.png", b"\x89PNG\r\n\x1a\n");
    let turn = |flags: &[&[&str]]| {
        let run = project.turn(&server, &flags.concat()).success();
        (run.stderr, server.last_request().text())
    };
    let (stderr, request) = turn(&[&TEXT_ONLY, &["--image", "dot.png"]]);
    assert_contains!(stderr, "warning: openai:test reads only text");
    assert_lacks!(request, DATA);

    let (_, request) = turn(&[&["-c"]]);
    assert_contains!(request, DATA);

    let (stderr, request) = turn(&[&TEXT_ONLY, &["-c"]]);
    assert_lacks!(stderr, "reads only text");
    assert_contains!(request, "[An image is left out here");
    assert_lacks!(request, DATA);
}
