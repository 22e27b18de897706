//! Checks all that a run depends on, and says how to mend what is wrong.

use std::{os::unix::fs::PermissionsExt, path::Path, time::Duration};

use agent_core::{History, ProviderError, Session, Setup, Tier};
use agent_protocol::text::count;
use agent_providers::{KeySource, KeyStore, Profile, WindowSource, try_out};
use agent_system::{process::minimal_command, sandbox::Fence};
use tokio::sync::mpsc;

use crate::{
    Options, Place,
    mcp::Roster,
    plugins::{Plugins, State},
    reload::{Load, Loader},
    settings::Effective,
};

/// The system prompt, the tools and one file of middling size need about this much.
const SMALLEST_USEFUL_WINDOW: u64 = 8_192;
/// A local server may have to load the model first.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Ok,
    Warning,
    Failure,
}

/// Gets each finding as it is made: how it went, what it is about, and the finding with its fix.
type Report<'a> = &'a mut dyn FnMut(Health, &str, String);

pub async fn examine(place: Place, options: Options, report: Report<'_>) {
    let loaded = Loader::without_session(place.clone(), options.clone()).await;
    match Effective::load(&place, &options).and_then(|it| Ok((it.warnings, loaded?))) {
        Ok((warnings, (loader, mut load))) => {
            if warnings.is_empty() {
                report(Health::Ok, "settings", "They are valid.".to_owned());
            }
            load.warnings.retain(|warning| !warnings.contains(warning));
            for warning in warnings {
                report(Health::Warning, "settings", warning);
            }
            saved_keys(&KeyStore::new(&place.home), report);
            model(&loader, &load.setup, report).await;
            plugins(&loader.plugins, load, report).await;
            mcp_servers(&place, &options, report).await;
        }
        Err(error) => {
            let problem = format!("{error}.\nUntil then, the model and plugins cannot be checked.");
            report(Health::Failure, "settings", problem);
        }
    }
    git(place.root(), report).await;
    auto_mode(&place, report).await;
    match Plugins::new(place, options).try_sandbox().await {
        Ok(()) => report(
            Health::Ok,
            "sandbox",
            "It compiles and runs plugins.".into(),
        ),
        Err(cause) => {
            let fix = "Check that AGENT_HOME is writable, and that `ulimit -v` sets no low limit.";
            let problem = format!("It cannot run plugins: {cause}.\n{fix}");
            report(Health::Failure, "sandbox", problem);
        }
    }
}

fn saved_keys(keys: &KeyStore, report: Report<'_>) {
    let path = keys.path();
    let is_shared = (path.metadata()).is_ok_and(|file| file.permissions().mode() & 0o077 != 0);
    if let Err(error) = keys.providers() {
        report(Health::Failure, "credentials", error.to_string());
    } else if is_shared {
        let path = path.display();
        let problem = format!("Other users may read your keys. Run `chmod 600 {path}`.");
        report(Health::Failure, "credentials", problem);
    }
}

async fn model(loader: &Loader, setup: &Setup, report: Report<'_>) {
    let provider = match &setup.provider {
        Ok(provider) => provider,
        Err(problem) => {
            let gist = problem.split("\n\n").next().unwrap_or_default();
            return report(Health::Failure, "model", gist.to_owned());
        }
    };
    let origin = provider.origin();
    // A plugin's provider runs on behalf of a session.
    let (id, history) = ("doctor".to_owned(), History::default());
    let (events, _unread) = mpsc::unbounded_channel();
    let session = Session::new(id, history, setup.clone(), events, false);
    loader.wiring.plugged.serve(&session);
    let answered = match tokio::time::timeout(PATIENCE, try_out(&**provider)).await {
        Ok(Err(ProviderError::KeyRejected(problem))) => Err(("credentials", problem)),
        Ok(answered) => answered.map_err(|error| ("model", error.to_string())),
        Err(_) => Err((
            "model",
            format!("{origin} is silent. Check its server's log."),
        )),
    };
    if let Err((subject, problem)) = answered {
        return report(Health::Failure, subject, problem);
    }
    report(Health::Ok, "model", format!("{origin} answers."));
    // LM Studio tells the window in force only once a request has loaded the model.
    let Ok(profile) = loader.models().profile(&origin.to_string()).await else {
        // A script and a plugin's provider have no server to ask.
        return;
    };
    let credentials = match &profile.key {
        Some(KeySource::Variable(variable)) => format!("The key in {variable} is accepted."),
        Some(KeySource::Saved) => "The saved key is accepted.".to_owned(),
        None => "No key is missing.".to_owned(),
    };
    report(Health::Ok, "credentials", credentials);
    match lack_of_tools(&profile) {
        Some(problem) => report(Health::Failure, "tools", problem),
        None => {
            let tier = match profile.tier {
                Tier::Small => "small",
                _ => "large",
            };
            let finding = format!("It accepts tools, and is in the {tier} tier.");
            report(Health::Ok, "tools", finding);
        }
    }
    let (health, finding) = window(&origin.provider, &profile);
    report(health, "window", finding);
}

/// What a model that answers will still do badly.
pub(crate) fn shortcomings(provider: &str, profile: &Profile) -> Vec<String> {
    let is_tight = profile.facts.window < Some(SMALLEST_USEFUL_WINDOW);
    let tight = is_tight.then(|| format!("The window is {}", window(provider, profile).1));
    lack_of_tools(profile).into_iter().chain(tight).collect()
}

fn lack_of_tools(profile: &Profile) -> Option<String> {
    let problem = "The server says that this model cannot call tools, so it can only talk. \
        Choose another with `agent setup`.";
    (profile.facts.tools == Some(false)).then(|| problem.to_owned())
}

fn window(provider: &str, profile: &Profile) -> (Health, String) {
    let tokens = profile.facts.window.unwrap_or_default();
    let (size, setting) = (
        count(tokens),
        format!("`providers.{provider}.contextWindow`"),
    );
    match (profile.window_source, tokens < SMALLEST_USEFUL_WINDOW) {
        (WindowSource::Settings, true) => (
            Health::Warning,
            format!("{size} tokens, which few tasks fit. Raise {setting}."),
        ),
        (_, true) => (
            Health::Warning,
            format!("{size} tokens, which few tasks fit. Start the server with a larger one."),
        ),
        (WindowSource::Settings, _) => (Health::Ok, format!("{size} tokens, by the settings.")),
        (WindowSource::Server, _) => (Health::Ok, format!("{size} tokens, by the server.")),
        (WindowSource::Default, _) => (
            Health::Ok,
            format!("{size} tokens, by default. For another size, set {setting}."),
        ),
    }
}

async fn plugins(plugins: &Plugins, load: Load, report: Report<'_>) {
    let (listed, _) = plugins.list().await.unwrap_or_default();
    let is_about_a_broken_one = |warning: &str| {
        let mut broken = (listed.iter()).filter(|it| matches!(it.state, State::Broken(_)));
        broken.any(|plugin| warning.contains(&format!("`{}`", plugin.name)))
    };
    if let Some(clause) = &load.setup.tools_blocked {
        report(Health::Failure, "plugins", format!("For now, {clause}."));
    } else if load.warnings.is_empty() {
        let running = load.setup.scene.plugins.join(", ");
        report(Health::Ok, "plugins", format!("These run: {running}."));
    }
    for warning in load.warnings {
        let health = match is_about_a_broken_one(&warning) {
            true => Health::Failure,
            false => Health::Warning,
        };
        report(health, "plugins", warning);
    }
}

async fn mcp_servers(place: &Place, options: &Options, report: Report<'_>) {
    let roster = match Roster::load(place.clone(), options.clone()).await {
        Ok(roster) => roster,
        Err(error) => return report(Health::Failure, "mcp", format!("{error}.")),
    };
    for (name, problem) in roster.try_all().await {
        let (health, finding) = match problem {
            None => (Health::Ok, format!("`{name}` is ready.")),
            Some(problem) => (Health::Warning, format!("`{name}` failed: {problem}.")),
        };
        report(health, "mcp", finding);
    }
}

async fn auto_mode(place: &Place, report: Report<'_>) {
    let fence = Fence::new(place.workspace.clone().into(), place.home.clone());
    let (health, finding) = match fence.probe().await {
        Ok(()) => (Health::Ok, "Commands run in the OS sandbox.".to_owned()),
        Err(why) => (
            Health::Warning,
            format!("Commands will ask first, and plugins' programs run unconfined.\n{why}"),
        ),
    };
    report(health, "auto mode", finding);
}

async fn git(workspace: &Path, report: Report<'_>) {
    let version = async {
        let mut git = minimal_command("git", workspace)?;
        let output = git.arg("--version").output().await.ok()?;
        output.status.success().then_some(output.stdout)
    };
    match version.await {
        Some(version) => {
            let version = String::from_utf8_lossy(&version);
            report(Health::Ok, "git", format!("{}.", version.trim()));
        }
        None => {
            let problem = "No git on PATH runs. Install it to install and publish plugins.";
            report(Health::Failure, "git", problem.to_owned());
        }
    }
}
