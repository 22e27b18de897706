//! Runs: streaming, questions, stopping, reloading, images and commands.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{ALLOW, Console, TITLE, serve};
use crate::{assert_contains, support::Reply};

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGA\
                     WjR9awAAAABJRU5ErkJggg==";

#[test]
fn a_conversation_has_an_approval_a_reload_in_mid_run_and_a_stop() {
    let edit = json!({ "path": "a.txt", "old_text": "old", "new_text": "new" });
    let Some(mut console) = Console::open([
        Reply::call("read", json!({ "path": "a.txt" })),
        Reply::text("I will **edit** it.").and_call("edit", edit),
        Reply::text("Counting one two three four five six seven eight nine ten").hang(),
        Reply::text("Still here."),
    ]) else {
        return;
    };
    console.project.write("a.txt", "first\nthe old line\n");
    console.say("Change it.");
    console.see("#threads a:has-text('Change it.')");
    assert_eq!(
        console.evaluate("document.querySelector('#title').value"),
        "Change it."
    );
    console.see(".question:has-text('Allow edit?') .added:has-text('the new line')");

    console.step(json!(["reload"]));
    console.see(".call[data-state=asking]");
    assert_eq!(console.project.read("a.txt"), "first\nthe old line\n");
    console.click(ALLOW);
    console.see(".call[data-state=done] .diff");
    assert_eq!(console.texts(".call mark"), ["old", "new"]);
    assert_eq!(console.project.read("a.txt"), "first\nthe new line\n");

    console.see(".reply:has-text('Counting')");
    console.step(json!(["reload"]));
    console.see(".reply:has-text('Counting')");
    assert_eq!(console.texts(".user"), ["Change it."]);
    assert_eq!(console.texts(".call b"), ["read", "edit"]);
    assert_eq!(console.texts(".reply strong"), ["edit"]);
    assert_eq!(
        console.texts(".reply").concat().matches("Counting").count(),
        1
    );
    assert!(console.texts(".question").is_empty());

    console.click("#stop");
    console.see(".notice:text-is('Stopped.')");
    console.say("And now?");
    console.see_answer("Still here.");
    console.see("#context:has-text('%')");

    console.step(json!(["reload"]));
    console.see_answer("Still here.");
    assert_eq!(console.texts(".user"), ["Change it.", "And now?"]);
    assert_eq!(console.texts(".call .added"), ["2+the new line"]);
}

#[test]
fn the_keyboard_alone_approves_denies_and_stops() {
    let replies = [
        Reply::bash("touch one"),
        Reply::bash("touch two"),
        Reply::text("On and on").hang(),
    ];
    let Some(mut console) = Console::open(replies) else {
        return;
    };
    console.step(json!(["write", "Go."]));
    console.press("Enter");
    console.see(".question:focus:has-text('touch one')");
    // Meant for the prompt, it must approve nothing.
    console.press("Enter");
    console.press("Tab");
    console.see(&format!("{ALLOW}:focus"));
    assert!(!console.project.exists("one"));
    console.press("Enter");

    console.see(".question:focus:has-text('touch two')");
    for _ in ["Allow", "Always allow", "Deny", "the reason"] {
        console.press("Tab");
    }
    console.step(json!(["write", "One is enough."]));
    console.press("Enter");
    console.see(".call[data-state=failed]");
    console.see(".reply:has-text('On')");
    console.see("#prompt:focus");
    console.press("Escape");
    console.see(".notice:text-is('Stopped.')");

    assert!(console.project.exists("one") && !console.project.exists("two"));
    assert_contains!(
        console.model.last_request().tool_results()[1],
        "One is enough."
    );
}

#[test]
fn a_message_typed_during_a_run_is_sent_at_the_next_step_or_given_back() {
    let replies = [Reply::bash("touch one"), Reply::text("On and on").hang()];
    let Some(mut console) = Console::open(replies) else {
        return;
    };
    console.say("Go.");
    console.see(ALLOW);
    console.say("Mind the tests.");
    console.see("#queue :text('Mind the tests.')");
    console.click(ALLOW);
    console.see(".reply:has-text('On')");
    assert_eq!(console.texts(".user"), ["Go.", "Mind the tests."]);
    assert_contains!(console.model.last_request().body, "Mind the tests.");

    console.say("Too late.");
    console.see("#queue :text('Too late.')");
    console.click("#stop");
    console.lose("#queue p");
    assert_eq!(console.prompt(), "Too late.");
}

#[test]
fn the_model_gets_an_image_and_the_answer_to_its_question() {
    let question = json!({ "question": "Which colour?", "options": ["Red", "Green"] });
    let replies = [Reply::call("ask_user", question), Reply::text("Noted.")];
    let Some(mut console) = Console::open(replies) else {
        return;
    };
    let fake = console.project.write("notes.png", "no image");
    console.step(json!(["attach", fake]));
    console.see("#problem:has-text('notes.png is not an image')");
    let pixel = BASE64_STANDARD.decode(PIXEL).unwrap();
    let padded = [pixel.clone(), vec![0; 4_000_000]].concat();
    console.step(json!(["attach", console.project.write("big.png", padded)]));
    console.see("#attachments img[src^='data:image/jpeg']");
    console.step(json!(["attach", console.project.write("dot.png", pixel)]));
    console.see("#attachments img[src^='data:image/png']");
    console.say("Look.");
    console.see(".user img");
    console.click(".question:has-text('The model asks') button:has-text('Green')");
    console.see_answer("Noted.");

    let request = &console.model.requests()[1];
    assert_contains!(request.body, PIXEL);
    assert_contains!(request.body, "data:image/jpeg");
    assert_contains!(request.tool_results()[0], "Green");
}

#[test]
fn commands_complete_and_may_rewind_or_leave_the_thread() {
    let Some(mut console) = Console::open([Reply::text("First."), Reply::text("Second.")]) else {
        return;
    };
    for (prompt, answer) in [("One.", "First."), ("Two.", "Second.")] {
        console.say(prompt);
        console.see_answer(answer);
    }
    console.step(json!(["write", "/stat"]));
    console.see("#commands [aria-selected=true]:has-text('/status')");
    console.press("Tab");
    console.press("Enter");
    console.see(".output:has-text('openai:test')");
    console.lose("#stop");

    console.say("/nonsense");
    console.see(".notice.error:has-text('nonsense')");
    console.lose("#stop");
    assert_eq!(console.texts(".notice.error").len(), 1);

    console.say("/undo");
    console.click(".question button:text-is('Yes')");
    console.lose(".reply:has-text('Second.')");
    assert_eq!(console.texts(".user"), ["One."]);
    assert_eq!(console.prompt(), "Two.");

    console.say("/fork");
    console.see("#threads li:nth-child(2)");
    console.lose(".user:has-text('/fork')");
    console.see_answer("First.");
}

#[test]
fn the_page_outlasts_its_server_and_keeps_what_it_could_not_send() {
    let Some(mut console) = Console::open([Reply::text("Before."), Reply::text("After.")]) else {
        return;
    };
    console.say("One.");
    console.see_answer("Before.");
    console.kill_server();
    console.see("#problem:has-text('The connection is lost')");
    console.say("Two.");
    console.see("#send:enabled");

    let address = console.url.trim_start_matches("http://");
    console.agent = serve(&console.project, &console.model, address).0;
    console.lose("#problem");
    console.click("#send");
    console.see_answer("After.");
    assert_eq!(console.texts(".user"), ["One.", "Two."]);
}

#[test]
fn a_hidden_tab_catches_up_with_what_the_terminal_added() {
    let Some(mut console) = Console::open([Reply::text("First."), Reply::text("Second.")]) else {
        return;
    };
    console.say("One.");
    console.see_answer("First.");
    // Asking for the title holds the session.
    console.see(&format!("#threads a:has-text('{TITLE}')"));
    let set_hidden = |hidden: bool| {
        format!(
            "Object.defineProperty(document, 'hidden', {{ value: {hidden}, configurable: true }})
                .dispatchEvent(new Event('visibilitychange'))"
        )
    };
    // Falling asleep, the page reads the thread once more.
    console.evaluate(&format!(
        "new Promise((done) => {{
            const isThread = (entry) => /threads.\\w+$/.test(entry.name);
            new PerformanceObserver((seen) => seen.getEntries().some(isThread) && done())
                .observe({{ type: 'resource' }});
            {};
        }})",
        set_hidden(true)
    ));
    console.project.turn(&console.model, &["-c"]).success();
    console.evaluate(&set_hidden(false));
    console.see_answer("Second.");
    assert_eq!(console.texts(".user"), ["One.", "Go."]);
}

#[test]
fn new_output_is_followed_unless_the_user_has_scrolled_up() {
    let long = "A paragraph.\n\n".repeat(100);
    let call = json!({ "path": "a.txt", "content": "a" });
    let replies = [
        Reply::text(&long).and_call("write", call),
        Reply::text(long + "The end."),
    ];
    let Some(mut console) = Console::open(replies) else {
        return;
    };
    console.say("Go.");
    console.see(ALLOW);
    let on_next_frame = |expression: &str| {
        format!(
            "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))
                .then(() => document.querySelector('#scroller')).then((it) => {expression})"
        )
    };
    let is_at_end = on_next_frame("it.scrollHeight - it.scrollTop - it.clientHeight < 2");
    assert_eq!(console.evaluate(&is_at_end), true);

    console.evaluate(&on_next_frame("it.scrollTop = 0"));
    console.see("#latest");
    console.click(ALLOW);
    console.see_answer("The end.");
    assert_eq!(console.evaluate(&on_next_frame("it.scrollTop")), 0);
    console.click("#latest");
    assert_eq!(console.evaluate(&is_at_end), true);
}

#[test]
fn code_is_copied_and_a_compaction_says_once_how_it_went() {
    let Some(mut console) = Console::open([Reply::text("```c\n\tputs(\"<b>\");\n```")]) else {
        return;
    };
    console.click("#more");
    console.click("#compact");
    console.see(".notice.error:has-text('nothing to shorten')");
    console.lose("#stop");
    assert_eq!(console.texts(".notice.error").len(), 1);

    console.say("Go.");
    console.see_answer("puts");
    console.click("button:text-is('Copy')");
    console.see("button:text-is('Copied')");
    assert_eq!(
        console.evaluate("navigator.clipboard.readText()"),
        "\tputs(\"<b>\");"
    );
    console.click("#more");
    console.click("#compact");
    console.see(".notice:has-text('Compacted from')");
}

#[test]
fn a_subagent_shows_its_step_and_is_named_in_its_approval() {
    let Some(mut console) = Console::open([
        Reply::call("subagent", json!({ "task": "Mark it." })),
        Reply::bash("touch one"),
        Reply::text("Marked."),
        Reply::text("All done."),
    ]) else {
        return;
    };
    console.say("Go.");
    console.see(".question:has-text('For the subagent general')");
    console.see(".notes :text-is('general: bash touch one')");
    console.click(ALLOW);
    console.see_answer("All done.");
    assert_eq!(console.texts(".notes"), [""]);
}

#[test]
fn the_field_for_a_secret_has_the_focus_and_a_stopped_command_says_so_once() {
    let Some(mut console) = Console::open([]) else {
        return;
    };
    console.say("/setup");
    console.click(".options button:has-text('Gemini')");
    console.see(".question input[type=password]:focus");
    console.press("Escape");
    console.lose("#stop");
    assert_eq!(console.texts(".notice"), ["Interrupted."]);
}
