//! `agent models`, with each kind of server.

use super::*;
use crate::{assert_contains, support::Run};

#[test]
fn every_page_of_a_list_is_shown() {
    let (project, server) = (Project::new(), Server::new([]));
    let mut pages = vec![
        json!({ "data": [{ "id": "b", "max_input_tokens": 1_000_000 }], "has_more": false }),
        json!({ "data": [{ "id": "a" }, { "id": "embed-1" }], "has_more": true, "last_id": "a" }),
    ];
    server.route("/v1/models", move |_| Reply::json(pages.pop().unwrap()));
    let run = Run::of(&mut project.command_for(&server, &["models", "Anthropic"])).success();
    assert_eq!(run.stdout, "anthropic:a\nanthropic:b  1M window\n");
}

#[test]
fn geminis_list_may_end_with_an_empty_page() {
    let (project, server) = (Project::new(), Server::new([]));
    let model = json!({ "name": "models/a", "inputTokenLimit": 1_000_000 });
    let mut pages = vec![
        json!({}),
        json!({ "models": [model], "nextPageToken": "z" }),
    ];
    server.route("/v1/models", move |_| Reply::json(pages.pop().unwrap()));
    let mut command = project.command(&["models", "gemini"]);
    let run = Run::of(command.env("GOOGLE_GEMINI_BASE_URL", server.url()));
    assert_eq!(run.success().stdout, "gemini:a  1M window\n");
}

#[test]
fn a_low_price_is_not_shown_as_nothing() {
    let server = Server::new([]);
    let model = |id, it| json!({ "id": id, "pricing": { "prompt": it, "completion": it } });
    let list = json!({ "data": [model("a", "0"), model("b", "0.000000002")] });
    server.route("/v1/models", move |_| Reply::json(list.clone()));
    let run = with_lab(&server).run(&["models"]).success();
    assert_eq!(run.stdout, "lab:a  free\nlab:b  $0.0020 in, $0.0020 out\n");
}

#[test]
fn lm_studio_is_found_at_a_bare_address_and_lists_its_models_windows() {
    let server = Server::new([]);
    pose_as_lm_studio(&server, || false);
    let run = with_lab(&server).run(&["models"]).success();
    assert_contains!(run.stdout, "lab:tiny  32k window · images");

    let (project, address) = (Project::new(), server.url().replace("http://", ""));
    let mut command = project.command(&["models"]);
    let run = Run::of(command.env("AGENT_LOCAL_SERVERS", &address));
    run.failure(1, &format!("LM Studio runs at {address}"));
}
