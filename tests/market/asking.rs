//! Marketplaces in the terminal interface, and for the model.

use serde_json::json;

use super::{
    Hub, greeting, listed, lock,
    publishing::{author, bare_path, branch},
    teams::{lead_of, teammate},
    write_skill,
};
use crate::{
    assert_contains, assert_lacks,
    support::{Project, Reply, Server, Terminal},
};

fn open(user: &Project, server: &Server, args: &[&str]) -> Terminal {
    let mut command = user.command_for(server, args);
    Terminal::sized(command.env("PATH", bare_path(user)), 110, 45)
}

/// Waits until the question that has `words` takes keys, and says yes.
fn agree(terminal: &mut Terminal, words: &str) -> String {
    let screen = terminal.wait_for_all(&[words, "› Yes"]);
    terminal.send("\r");
    screen
}

/// Waits for the list with this title, and sends the keys.
fn choose(terminal: &mut Terminal, title: &str, keys: &str) -> String {
    let screen = terminal.wait_for_all(&[title, "Enter"]);
    terminal.send(keys);
    screen
}

#[test]
fn plugins_are_browsed_by_kind_and_ticked_to_install_update_and_remove() {
    let hub = Hub::with_hello();
    write_skill(&hub.owner, "plugins/notes", json!({}));
    write_skill(&hub.owner, "plugins/tips", json!({}));
    hub.push();
    let (user, server) = (hub.user(), Server::new([]));
    super::plugin(&user, "install hello -y").success();
    hub.release(
        "two",
        json!({ "version": "2.0.0", "settings": { "team": null } }),
    );
    let mut terminal = open(&user, &server, &["/plugins"]);
    choose(&mut terminal, "Browse…", "\r");
    choose(&mut terminal, "What kind", "skills\r");
    let list = choose(&mut terminal, "Tick the plugins to install", "\t\t\r");
    assert_lacks!(list, "hello@hub");
    choose(&mut terminal, "For whom?", "\r");
    agree(&mut terminal, "Install and trust `notes`");
    agree(&mut terminal, "Install and trust `tips`");
    terminal.wait_for("Installed `tips`");
    terminal.wait_for("Loaded the plugin `notes`");

    terminal.send("/plugins\r");
    choose(&mut terminal, "Browse…", "Update…\r");
    choose(&mut terminal, "to 2.0.0", "\t\r");
    agree(&mut terminal, "Update `hello` to 2.0.0?");
    choose(&mut terminal, "needs the setting `team`", "core");
    terminal.wait_for("Esc declines");
    terminal.send("\r");
    terminal.wait_for("Loaded the plugin `hello` 2.0.0");
    terminal.wait_for("Updated `hello`");

    terminal.send("/plugins\r");
    choose(&mut terminal, "Browse…", "Remove…\r");
    choose(&mut terminal, "[ ] notes", "notes\t\r");
    agree(&mut terminal, "Remove notes, with any saved secrets?");
    terminal.wait_for("Unloaded the plugin `notes`");
    assert_eq!(listed(&user, "tips")["state"], "trusted");
    assert_eq!(greeting(&user), "two");
}

#[test]
fn a_lock_that_differs_is_offered_for_sync_at_the_start() {
    let hub = Hub::with_hello();
    let teammate = teammate(&lock(&lead_of(&hub)));
    let mut terminal = open(&teammate, &Server::new([]), &[]);
    agree(&mut terminal, "Sync them now?");
    agree(&mut terminal, "Install and trust `hello`");
    terminal.wait_for("Installed `hello`");
    assert_eq!(greeting(&teammate), "one");
}

#[test]
fn the_model_can_search_but_no_flag_or_rule_lets_it_install_or_publish() {
    let hub = Hub::with_hello();
    let user = author(&hub);
    let calls = [
        ("plugin_search", json!({ "query": "greet" })),
        ("plugin_install", json!({ "name": "hello" })),
        ("plugin_publish", json!({ "path": "mine" })),
    ];
    let results = user.calls(&["-y", "--allow", "plugin_*"], &calls);
    assert_contains!(results[0], "hello@hub | 1.0.0 | tools");
    for refusal in &results[1..] {
        assert_contains!(refusal, "nobody is here to approve");
    }
    assert_eq!(
        (listed(&user, "hello"), branch(&hub)),
        (json!(null), String::new())
    );
}

#[test]
fn the_model_installs_and_publishes_once_a_person_agrees() {
    let hub = Hub::with_hello();
    let user = author(&hub);
    let server = Server::new([
        Reply::call("plugin_install", json!({ "name": hub.url })),
        Reply::call("plugin_install", json!({ "name": "hello@hub" })),
        Reply::call("hello", json!({})),
        Reply::call("plugin_publish", json!({ "path": "mine" })),
        Reply::text("All done."),
    ]);
    let mut terminal = open(&user, &server, &["-y", "Go."]);
    assert_contains!(
        agree(&mut terminal, "hello 1.0.0: Greets."),
        "can instruct the agent"
    );
    agree(&mut terminal, "skills/tidy/SKILL.md");
    terminal.wait_for("All done.");
    let results = server.last_request().tool_results();
    assert_contains!(results[0], "no marketplace offers");
    assert_eq!(results[2], "one");
    assert_contains!(results[3], format!("Pushed the branch {}", branch(&hub)));
}
