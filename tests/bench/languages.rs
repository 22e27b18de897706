//! What the template's `greet` costs in each language: `cargo bench --bench languages`. It needs
//! the toolchains from `.ci/toolchains`.

#![expect(clippy::unwrap_used, reason = "a benchmark may panic anywhere")]

mod measure;
mod programs;

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use agent_core::Call;
use agent_protocol::Part;
use agent_runtime::{Agent, SessionChoice};
use serde_json::json;
use tempfile::TempDir;

use self::{
    measure::{in_turns, median, timed},
    programs::{binary, output},
};

const LANGUAGES: [&str; 5] = ["js", "rust", "c", "go", "python"];
const COMPILES: usize = 3;
const CALLS: usize = 5000;
const EDITS: usize = 50;

fn main() {
    let scratch = TempDir::new().unwrap();
    let scratch = scratch.path();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    println!("| Language | Size of `main` | Compile | Warm call |\n|---|---|---|---|");
    for language in LANGUAGES {
        plugin(scratch, &["new", language, "--lang", language]);
        plugin(scratch, &["build", language]);
        let main = if language == "js" {
            "plugin.js"
        } else {
            "plugin.wasm"
        };
        let kilobytes = fs::metadata(scratch.join(language).join(main))
            .unwrap()
            .len() as f64
            / 1e3;
        let compile = compile_time(scratch, language);
        let call = runtime.block_on(warm_call(scratch, language));
        println!("| {language} | {kilobytes:.1} KB | {compile:.2?} | {call:.1?} |");
    }
    edited_script(scratch);
}

/// Times `agent plugin ARGS`.
fn plugin(scratch: &Path, args: &[&str]) -> Duration {
    let mut command = binary();
    command.arg("plugin").args(args).current_dir(scratch);
    command.env("AGENT_HOME", scratch.join("home"));
    command.env(
        "CARGO_TARGET_DIR",
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo"),
    );
    timed(|| output(&mut command)).0
}

fn greet(scratch: &Path, folder: &str) -> Duration {
    plugin(scratch, &["call", folder, "greet", r#"{"name":"Ada"}"#])
}

/// How much longer `plugin call` takes with no compiled code than with it.
fn compile_time(scratch: &Path, folder: &str) -> Duration {
    median((0..COMPILES).map(|_| {
        _ = fs::remove_dir_all(scratch.join("home/cache/compiled"));
        let cold = greet(scratch, folder);
        cold.saturating_sub(greet(scratch, folder))
    }))
}

async fn warm_call(scratch: &Path, folder: &str) -> Duration {
    let agent = Agent::builder(scratch).home(scratch.join("home"));
    let agent = agent.plugin(scratch.join(folder)).build().unwrap();
    let agent = agent.driver(SessionChoice::Unsaved).await.unwrap();
    let setup = agent.session().setup();
    let mut tools = setup.tools.iter().map(|offered| offered.tool());
    let tool = tools.find(|tool| tool.spec().name == "greet").unwrap();
    let input = json!({ "name": "Ada" });
    let call = Call::new("bench".to_owned(), agent.session().clone());
    let mut times = Vec::new();
    for _ in 0..CALLS {
        let start = Instant::now();
        let output = tool.plan(&input).unwrap().run(&call).await.unwrap();
        times.push(start.elapsed());
        assert_eq!(Part::join(&output.content), "Hello, Ada!");
    }
    median(times)
}

fn edited_script(scratch: &Path) {
    let path = scratch.join("js/plugin.js");
    let source = fs::read_to_string(&path).unwrap();
    greet(scratch, "js");
    let [edited, unedited] = in_turns(EDITS, |edit| {
        fs::write(&path, source.replace("Hello", &format!("Hello {edit}"))).unwrap();
        [greet(scratch, "js"), greet(scratch, "js")]
    });
    println!(
        "\n`plugin call` on an edited script: {edited:.1?}; unedited: {unedited:.1?}: {:.2} times",
        edited.div_duration_f64(unedited)
    );
}
