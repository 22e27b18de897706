//! `agent doctor`.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use super::*;
use crate::assert_contains;

#[test]
fn the_doctor_passes_a_sound_setup_and_gives_a_fix_for_a_rejected_key() {
    let server = llama_cpp([Reply::text("Hello."), Reply::error(401, "bad key")]);
    let project = with_lab(&server);
    let report = project.run(&["doctor"]).success().stdout;
    for finding in ["small tier", "16k tokens, by the server", "ok    sandbox"] {
        assert_contains!(report, finding);
    }
    let report = project.run(&["doctor"]).failure(1, "").stdout;
    assert_contains!(report, "FAIL  credentials");
    assert_contains!(report, "providers.lab.apiKeyEnv");
}

#[test]
fn a_plugins_provider_is_tried_like_any_other() {
    let project = Project::new();
    let source = "export const providers = {
        own: { description: 'Ours.', async *run() { yield 'Hello.'; } },
    };";
    project.script_at(
        "own",
        json!({ "capabilities": { "providers": ["own"] } }),
        source,
    );
    let run = project.run(&["--plugin", "own", "-m", "own:m", "doctor"]);
    assert_contains!(run.success().stdout, "own:m answers.");
}

#[test]
fn the_window_is_the_one_that_lm_studio_loads_the_model_with() {
    let is_loaded = Arc::new(AtomicBool::new(false));
    let load = is_loaded.clone();
    let server = Server::scripted(move |_| {
        load.store(true, Ordering::SeqCst);
        Reply::text("Hello.")
    });
    pose_as_lm_studio(&server, move || is_loaded.load(Ordering::SeqCst));
    let report = with_lab(&server).run(&["doctor"]).success().stdout;
    assert_contains!(report, "4k tokens, which few tasks fit");
}

#[test]
fn a_model_that_refuses_tools_is_told_apart_from_a_bad_request() {
    let server = Server::new([Reply::error(400, "tiny does not support tools")]);
    let report = with_lab(&server).run(&["doctor"]).failure(1, "").stdout;
    assert_contains!(report, "needs a model that can call tools");
}
