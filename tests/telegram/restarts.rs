//! Killing and stopping the gateway.

use rustix::process::Signal;

use super::{FIRST, Gateway, recounting, tags, text_of};
use crate::{
    assert_contains,
    support::{Reply, Server, eventually, signal},
};

const IN_DOUBT: &str = "you may have it twice";

#[test]
fn an_update_that_telegram_sends_again_runs_once() {
    let mut gateway = Gateway::new(recounting());
    gateway.api.world().is_deaf = true;
    gateway.start(&[]);
    gateway.write(FIRST, "<<a>>");
    gateway.hear(FIRST, "Heard a.");
    gateway.kill();
    gateway.start(&[]);
    gateway.write(FIRST, "<<b>>");
    gateway.hear(FIRST, "Heard a b.");
    assert_eq!(gateway.model.requests().len(), 2);
}

#[test]
fn ids_that_start_again_lower_are_not_discarded() {
    let mut gateway = Gateway::new(recounting());
    gateway.api.world().last_update = 5000;
    gateway.start(&[]);
    gateway.write(FIRST, "<<a>>");
    gateway.hear(FIRST, "Heard a.");
    eventually("it confirms", || gateway.api.world().updates.is_empty());
    gateway.kill();
    gateway.api.world().last_update = 10;
    gateway.write(FIRST, "<<b>>");
    gateway.start(&[]);
    gateway.hear(FIRST, "Heard a b.");
}

#[test]
fn a_turn_that_was_cut_short_goes_on_without_its_calls_running_again() {
    let model = Server::new([
        Reply::bash("echo ran >> runs"),
        Reply::text("This never ends.").hang(),
        Reply::text("Finished."),
        Reply::text("Next."),
    ]);
    let mut gateway = Gateway::started(model, &["-y"]);
    gateway.write(FIRST, "<<a>>");
    gateway.write(FIRST, "<<b>>");
    gateway.await_requests(2);
    eventually("it confirms", || gateway.api.world().updates.is_empty());
    gateway.kill();
    gateway.start(&["-y"]);
    gateway.hear(FIRST, "Next.");
    assert_eq!(gateway.texts(FIRST), ["Finished.", "Next."]);
    assert_eq!(tags(&gateway.model.last_request()), ["a", "b"]);
    assert_eq!(gateway.project.read("runs"), "ran\n");
}

#[test]
fn a_button_from_before_a_restart_approves_nothing() {
    let model = Server::new([Reply::bash("touch old"), Reply::bash("touch new")]);
    let mut gateway = Gateway::started(model, &[]);
    gateway.write(FIRST, "Go.");
    let old = gateway.hear(FIRST, "touch old");
    gateway.kill();
    gateway.start(&[]);
    gateway.hear(FIRST, "touch new");
    assert_contains!(gateway.press(FIRST, &old, "Allow"), "no longer open");
    assert!(!gateway.project.exists("old") && !gateway.project.exists("new"));
}

#[test]
fn a_reply_whose_arrival_is_unknown_is_sent_again_and_says_so() {
    let mut gateway = Gateway::started(recounting(), &[]);
    gateway.api.world().failures.push_back(0);
    gateway.write(FIRST, "<<a>>");
    gateway.hear(FIRST, "Heard a.");
    gateway.kill();
    gateway.start(&[]);
    assert_contains!(text_of(&gateway.hear(FIRST, IN_DOUBT)), "Heard a.");
    assert_eq!(gateway.model.requests().len(), 1);
}

#[test]
fn a_signal_ends_it_cleanly_and_the_next_start_takes_up_the_turn() {
    let replies = [Reply::text("Never ends.").hang(), Reply::text("Finished.")];
    let mut gateway = Gateway::started(Server::new(replies), &[]);
    gateway.write(FIRST, "Go.");
    gateway.await_requests(1);
    for is_last in [false, true] {
        let process = gateway.process.as_mut().unwrap();
        signal(process, Signal::TERM);
        assert_eq!(process.wait().unwrap().code(), Some(0));
        if !is_last {
            gateway.start(&[]);
            gateway.hear(FIRST, "Finished.");
        }
    }
    assert_eq!(gateway.texts(FIRST), ["Finished."]);
}

#[test]
fn killed_after_any_step_it_answers_each_message_once_and_in_order() {
    let model = Server::scripted(|request| Reply::text(tags(request).pop().unwrap() + "!"));
    let mut gateway = Gateway::new(model);
    let state = gateway
        .project
        .home
        .join("gateways/telegram-4242/state.json");
    let saved = || std::fs::read(&state).unwrap_or_default();
    let names = Vec::from_iter((0..24).map(|number| format!("m{number}")));
    for (round, name) in names.iter().enumerate() {
        gateway.write(FIRST, &format!("<<{name}>>"));
        let mut last = saved();
        gateway.start(&[]);
        // Each round lets it save a different number of times.
        for _ in 0..=round % 8 {
            eventually("it takes a step", || {
                let is_done = gateway.texts(FIRST).concat().contains(&format!("{name}!"));
                std::mem::replace(&mut last, saved()) != last || is_done
            });
        }
        gateway.kill();
    }
    gateway.start(&[]);
    gateway.hear(FIRST, "m23!");
    assert_eq!(tags(&gateway.model.last_request()), names);

    let mut answers = Vec::new();
    for text in gateway.texts(FIRST) {
        let name = text.split('!').next().unwrap().to_owned();
        if !(text.contains(IN_DOUBT) && answers.last() == Some(&name)) {
            answers.push(name);
        }
    }
    assert_eq!(answers, names);
}
