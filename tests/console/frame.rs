//! What surrounds a conversation: the token, the threads, the plugins, themes and small screens.

use std::fs;

use serde_json::json;

use super::{Console, TITLE, TOKEN};
use crate::{assert_contains, assert_lacks, support::Reply};

#[test]
fn the_token_is_asked_for_and_stays_out_of_every_address() {
    let Some(mut console) = Console::start([]) else {
        return;
    };
    console.step(json!(["open", console.url]));
    console.step(json!(["fill", "#token", "wrong"]));
    console.press("Enter");
    console.see("#refusal:has-text('did not accept the token')");
    console.step(json!(["fill", "#token", format!(" {TOKEN} ")]));
    console.press("Enter");
    console.see("#model:has-text('openai:test')");
    assert_lacks!(console.step(json!(["requests"])), "s3cret");

    console.evaluate("sessionStorage.clear()");
    console.step(json!([
        "open",
        format!("{}/?again#token={TOKEN}", console.url)
    ]));
    console.see("#model:has-text('openai:test')");
    assert_lacks!(console.evaluate("location.href"), "s3cret");
}

#[test]
fn an_empty_thread_is_not_listed_and_serves_one_tab_at_a_time() {
    let Some(mut console) = Console::open([Reply::text("Apples.")]) else {
        return;
    };
    let first = console.evaluate("location.hash");
    let address = format!("{}/#token={TOKEN}", console.url);
    console.step(json!(["reload"]));
    console.see("#model:has-text('openai:test')");
    console.step(json!(["openTab", address]));
    console.see("#model:has-text('openai:test')");
    assert_ne!(console.evaluate("location.hash"), first);
    console.say("One.");
    console.see(&format!("#threads a:has-text('{TITLE}')"));
    assert_eq!(console.texts("#threads .name"), [TITLE]);

    console.press("Alt+n");
    console.see("#welcome");
    let second = console.evaluate("location.hash");
    console.step(json!(["open", "about:blank"]));
    console.step(json!(["openTab", address]));
    console.see("#model:has-text('openai:test')");
    assert_eq!(console.evaluate("location.hash"), second);
}

#[test]
fn threads_are_named_switched_exported_and_deleted() {
    let Some(mut console) = Console::open([Reply::text("Apples."), Reply::text("Pears.")]) else {
        return;
    };
    console.say("One.");
    console.see_answer("Apples.");
    console.see(&format!("#threads a:has-text('{TITLE}')"));
    console.step(json!(["fill", "#title", "Fruit"]));
    console.press("Enter");
    console.see("#threads a:has-text('Fruit')");
    console.step(json!(["write", "A draft"]));

    console.press("Alt+n");
    console.see("#welcome");
    console.say("Two.");
    console.see_answer("Pears.");
    console.click("#threads a:has-text('Fruit')");
    console.see_answer("Apples.");
    assert_eq!(console.texts(".user"), ["One."]);
    assert_eq!(console.prompt(), "A draft");

    console.click("#more");
    let saved = console.step(json!(["download", "#export"]));
    assert_contains!(
        fs::read_to_string(saved.as_str().unwrap()).unwrap(),
        "Apples."
    );
    console.click("#more");
    console.click("#delete");
    console.see("#welcome");
    console.lose("#threads a:has-text('Fruit')");
}

#[test]
fn the_mode_is_chosen_and_the_plugins_show_their_capabilities() {
    let write = Reply::call("write", json!({ "path": "a.txt", "content": "a" }));
    let Some(mut console) = Console::open([write, Reply::text("Written.")]) else {
        return;
    };
    let fields = json!({ "capabilities": { "http": ["api.example.com"] } });
    console.project.probe("weather", fields, json!({}));
    console.click("#show-plugins");
    console.see("#plugins section:has-text('weather') li:has-text('api.example.com')");
    console.see("#plugins section:has-text('todo') .fine");
    console.press("Escape");

    console.step(json!(["select", "#mode", "edit"]));
    console.say("Write.");
    console.see_answer("Written.");
    assert!(console.project.exists("a.txt"));
}

#[test]
fn it_fits_a_phone_in_light_and_dark() {
    let long = "x".repeat(300);
    let text = format!("{long}\n\n```\n{long}\n```\n\n| {long} | b |\n|--|--|\n| c | d |");
    let replies = [Reply::text(text), Reply::bash(&format!("touch {long}"))];
    let Some(mut console) = Console::open(replies) else {
        return;
    };
    console.step(json!(["resize", 360, 640]));
    console.say(&long);
    console.see_answer("xxx");
    console.say("More.");
    console.see(".question");
    let fits = "['html', '#scroller', '#dock'].map((name) => document.querySelector(name))
        .map((it) => it.scrollWidth <= it.clientWidth && it.offsetHeight <= innerHeight)";
    assert_eq!(console.evaluate(fits), json!([true, true, true]));

    let background = "getComputedStyle(document.body).backgroundColor";
    let light = console.evaluate(background);
    console.step(json!(["prefer", "dark"]));
    assert_ne!(console.evaluate(background), light);
    console.lose("#sidebar");
    console.click("#show-threads");
    console.click("#theme");
    assert_eq!(console.evaluate(background), light);
    console.press("Escape");
    console.lose("#sidebar");
    console.see(".question");
}

#[test]
fn older_threads_come_a_page_at_a_time() {
    let Some(mut console) = Console::open([]) else {
        return;
    };
    console.evaluate(
        "import('/console/api.js').then(async ({ request }) => {
            const body = { title: 'Old' };
            for (let made = 0; made < 55; made++) await request('POST', 'threads', { body });
        })",
    );
    console.step(json!(["reload"]));
    console.see("#older");
    assert_eq!(console.texts("#threads li").len(), 50);
    console.click("#older");
    console.lose("#older");
    assert_eq!(console.texts("#threads li").len(), 55);
}
