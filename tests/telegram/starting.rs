//! What the gateway needs before it serves.

use serde_json::json;

use super::{FIRST, Gateway, SECOND, TOKEN, recounting};
use crate::{
    assert_contains, assert_lacks,
    support::{Run, eventually},
};

#[test]
fn wrong_or_missing_settings_stop_it_with_their_cause() {
    let gateway = Gateway::new(recounting());
    for (variable, value, message) in [
        ("TELEGRAM_ALLOWED_USERS", " , ", "has no allow-list"),
        ("TELEGRAM_ALLOWED_USERS", "@name", "`@name` is not"),
        ("TELEGRAM_ALLOWED_USERS", "-100", "groups cannot"),
        ("TELEGRAM_BOT_TOKEN", "", "holds no bot's token"),
        ("TELEGRAM_BOT_TOKEN", "1:a/../b", "holds no bot's token"),
        ("TELEGRAM_BOT_TOKEN", "1:revoked", "401: Unauthorized"),
        ("TELEGRAM_API_URL", "nonsense", "is not the address"),
        ("AGENT_MODEL", "", "agent setup"),
    ] {
        let run = Run::of(gateway.command(&[]).env(variable, value));
        assert_lacks!(run.failure(2, message).stderr, "revoked");
    }
    assert_eq!(gateway.api.world().polls, 0);
}

#[test]
fn an_error_about_the_server_does_not_quote_the_token() {
    let gateway = Gateway::new(recounting());
    let elsewhere = format!("{}/no/api/here", gateway.api.url);
    let run = Run::of(&mut gateway.command(&["--api-url", &elsewhere]));
    assert_lacks!(run.failure(1, "the API's address").stderr, TOKEN);
}

#[test]
fn the_users_settings_can_allow_users_and_a_projects_cannot() {
    let mut gateway = Gateway::new(recounting());
    let allowing = |user| json!({ "telegram": { "allowedUsers": [user] } });
    let project = &gateway.project;
    project.write(".agent/settings.json", allowing(SECOND).to_string());
    let mut command = gateway.command(&["--trust-project"]);
    Run::of(command.env_remove("TELEGRAM_ALLOWED_USERS")).failure(2, "has no allow-list");

    project.settings(&allowing(FIRST));
    gateway.spawn(command);
    gateway.write(SECOND, "<<a>>");
    gateway.write(FIRST, "<<b>>");
    gateway.hear(FIRST, "Heard b.");
    assert_contains!(
        gateway.stderr(),
        "the user 22, who is not on the allow-list"
    );
}

#[test]
fn one_gateway_at_a_time_serves_a_bot() {
    let mut gateway = Gateway::started(recounting(), &[]);
    eventually("it polls", || gateway.api.world().polls > 0);
    Run::of(&mut gateway.command(&[])).failure(1, "another gateway serves this bot");

    // As a program on another machine does.
    gateway.api.world().polls += 1;
    let ended = gateway.process.as_mut().unwrap().wait().unwrap();
    assert_eq!(ended.code(), Some(1));
    assert_contains!(gateway.stderr(), "Stop the other program");
}

#[test]
fn a_state_that_cannot_be_read_is_left_as_it_is() {
    let gateway = Gateway::new(recounting());
    let path = gateway
        .project
        .home
        .join("gateways/telegram-4242/state.json");
    for (state, message) in [("{", "Mend it"), (r#"{"version":9}"#, "a newer agent")] {
        gateway.project.write(&path, state);
        Run::of(&mut gateway.command(&[])).failure(1, message);
        assert_eq!(gateway.project.read(&path), state);
    }
}
